// From the tab to a cluster, and back.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { openAsBlob } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { defaultText, load } from "normlab";
import { beforeAll, expect, test } from "vitest";
import { cardAt, pickFiles } from "../browser/checkpoint-cards.ts";
import { download, press, ready, texts, useSite } from "../browser/harness.ts";
import { ENV, type Outcome, outcomeOf, PYTHON, python, temporaryFolder, torchrun, writeFolder } from "./support.ts";

const site = useSite();
const lab = await load();
const folder = temporaryFolder();
const saved = join(folder, "mhc.safetensors");

const [STEPS, EVERY, KILLED_AT] = [40, 5, 12];
// The designer has other sizes than these flags.
const LAUNCH = [...torchrun(2), ..."train.py text.txt --fsdp --layers 3 --width 16 --log-every 1".split(" ")];
const KEEPING = [...LAUNCH, "--checkpoint", "kept", "--checkpoint-every", String(EVERY), "--save", saved];

/** torchrun starts each worker in a session of its own, so they are killed one by one. */
async function killedRun(): Promise<Outcome> {
  const launcher = spawn(PYTHON, KEEPING, { cwd: folder, env: ENV, stdio: ["ignore", "pipe", "inherit"] });
  const closed = once(launcher, "close");
  let [output, workers] = ["", [] as string[]];
  for await (const line of createInterface({ input: launcher.stdout })) {
    output += `${line}\n`;
    if (line.endsWith("on 2 x cpu")) workers = String(execFileSync("pgrep", ["-P", `${launcher.pid}`])).match(/\d+/g);
    if (line.startsWith(`step ${KILLED_AT}:`))
      for (const id of [launcher.pid, ...workers]) process.kill(+id, "SIGKILL");
  }
  expect(await closed).toEqual([null, "SIGKILL"]);
  return outcomeOf(output);
}

let [killed, resumed, unbroken]: Outcome[] = [];

beforeAll(async () => {
  const page = await site.figure(`view=designer&design=mhc-dynamic&layers=2&width=8&context=16&seeds=1&steps=${STEPS}`);
  await ready(page);
  await press(page, "PyTorch script");
  for (const name of ["train.py", "text.txt"]) {
    const file = await download(page, () => press(page, `Save ${name}`));
    writeFolder(folder, { [file.name]: file.bytes });
  }
  killed = await killedRun();
  resumed = outcomeOf((await python(KEEPING, folder)).stdout);
  unbroken = outcomeOf((await python(LAUNCH, folder)).stdout);
});

test("a kill loses only the steps since the last checkpoint, and changes no loss", () => {
  const from = Number(resumed.output.match(/going on from step (\d+)/)[1]);
  expect(killed.losses.length).toBeLessThan(STEPS);
  expect(from).toBeGreaterThan(killed.losses.length - EVERY);
  expect(killed.losses).toEqual(unbroken.losses.slice(0, killed.losses.length));
  expect(resumed.losses).toEqual(unbroken.losses.slice(from));
  expect(unbroken.losses).toHaveLength(STEPS);
  expect(resumed.heldOutLoss).toBe(unbroken.heldOutLoss);
  expect(resumed.heldOutLoss).toBeLessThan(unbroken.losses[0] - 0.5);
});

test("the saved weights have the script's held-out loss in the module, held and streamed", async () => {
  const weights = await openAsBlob(saved);
  const { config, parameters } = await lab.loadWeights(weights);
  expect(config).toMatchObject({ placement: "mhc-dynamic", layers: 3, width: 16 });
  using run = lab.train({ model: config, parameters, text: defaultText });
  expect(run.evaluate()).toBeCloseTo(resumed.heldOutLoss, 5);

  // A streamed model takes whole windows, and guesses each token from those before it.
  const { inputs } = run.heldOut();
  const { depthUse } = await lab.inspectCheckpoint({ weights, inputs, depthUse: true, profile: false });
  const held = await run.depthUse({
    inputs: inputs.map((row) => row.slice(0, -1)),
    targets: inputs.map((row) => row.slice(1)),
  });
  expect([depthUse.loss, ...depthUse.silenced]).toEqual(
    [held.loss, ...held.silenced].map((loss) => expect.closeTo(loss, 5)),
  );
});

test("they have it in the depth view too", async () => {
  const page = await site.figure("view=depth&model-a=files&model-b=none");
  await pickFiles(page, "modelA", [saved]);
  await cardAt(page, "modelA", "loaded");
  const { result, caption } = await ready(page);
  expect(result.models).toMatchObject([{ heldOut: { data: "text" }, loss: expect.closeTo(resumed.heldOutLoss, 5) }]);
  expect(caption).toContain("held-out");
  expect((await texts(page, "figure")).join()).toContain(resumed.heldOutLoss.toFixed(2));
});

test("the checkpoint view opens them, with their wiring", async () => {
  const page = await site.figure("view=checkpoint&model-a=files&model-b=none&twin=false&text=Call me");
  await pickFiles(page, "modelA", [saved]);
  await cardAt(page, "modelA", "loaded");
  const model = { config: { placement: "mhc-dynamic" }, tokens: { labels: [..."Call␣me"] } };
  expect((await ready(page)).result.models).toMatchObject([model]);
});
