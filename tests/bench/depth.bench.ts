// depthUse of GPT-2 beside the matrix products that it needs, and the memory that a rewiring adds.
import { openAsBlob, readFileSync } from "node:fs";
import { load } from "normlab";
import { download } from "../models/real-models.ts";
import type { Report } from "./support/report.ts";
import { cpuClock, interleave, quick } from "./support/timing.ts";

const TOKENS = quick ? 8 : 64;
const batch = { inputs: [Array.from({ length: TOKENS }, (_, position) => 1000 + 199 * position)] };

/** The flops of the products that no way of reusing values can spare. */
function flopsNeeded({ layers, width, hidden, vocab }): number {
  const block = 2 * TOKENS * (4 * width * width + 2 * width * hidden) + 2 * TOKENS ** 2 * width;
  const afterSilenced = (layers * (layers - 1)) / 2;
  const fromSwapped = (layers * (layers + 1)) / 2 - 1;
  const heads = layers + 1 + layers + layers - 1;
  return (layers + afterSilenced + fromSwapped) * block + heads * 2 * TOKENS * width * vocab;
}

export default async function (report: Report) {
  const folder = await download("openai-community/gpt2").catch((error) =>
    report.skip("GPT-2", `it could not be downloaded: ${error.message.trim().split("\n").at(-1)}`),
  );
  if (!folder) return;
  const lab = await load();
  const weights = await openAsBlob(`${folder}/model.safetensors`);
  using model = await lab.loadCheckpoint({ config: readFileSync(`${folder}/config.json`), weights });

  model.profile(batch);
  const before = lab.memory().used;
  using changed = model.rewire(model.program.replace("blocks[l]", "blocks[L - 1 - l]"));
  changed.profile(batch);
  report.target("memory that a rewiring adds", (100 * (lab.memory().used - before)) / before, { atMost: 5, unit: "%" });

  const { width, hidden } = model.config;
  const product = await (await import(`../../build/wasm/product-bench-${lab.build}.js`)).default();
  product._prepare(0, TOKENS, width, hidden);
  const ms = await interleave(
    { depthUse: () => model.depthUse(batch), product: product._runKernel },
    { rounds: 3, turnMs: 1000, clock: cpuClock },
  );
  const needed = (ms.product * flopsNeeded(model.config)) / (2 * TOKENS * width * hidden);
  report.table(`GPT-2 on ${TOKENS} tokens`, [{ "depthUse, s": ms.depthUse / 1000, "its products, s": needed / 1000 }]);
  report.target("depthUse against its products", ms.depthUse / needed, { atMost: 1.3 });
  report.note(
    "The products are those of one full pass, of the blocks after each silenced one and from each swapped pair on, and " +
      "of the head for each loss. They are timed at the rate of the kernel alone, on a feed-forward matrix.",
  );
}
