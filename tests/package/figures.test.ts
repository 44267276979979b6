import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { root } from "../../tools/run/paths.ts";
import { startHub } from "../api/checkpoint/local-hub.ts";
import { linkedProject, runModule } from "./examples.ts";

const folder = linkedProject();
afterAll(() => rmSync(folder, { recursive: true }));

const evaluate = async (code: string) =>
  JSON.parse(await runModule(folder, `import { runLink } from "normlab/figures";\n${code}`));

test("every view computes in plain Node, with no DOM and no test runner", async () => {
  const hub = await startHub();
  onTestFinished(hub.close);
  const links = JSON.parse(readFileSync(join(root, "tests/release/05ec6f6/links.json"), "utf8"));
  links.checkpoint = `view=checkpoint&hub=${hub.url}&model-a=tiny/gpt2&model-b=tiny/bert&text=the+tern`;
  links.depth = `view=depth&hub=${hub.url}&model-a=tiny/gpt2&model-b=train&steps=3&layers=2&passage=the+tern`;
  const views = readdirSync(join(root, "web/views"));
  const computed = await evaluate(`
    const computed = [];
    for (const link of ${JSON.stringify(views.map((view) => links[view] ?? `view=${view}`))}) {
      const figure = await runLink(link);
      if (figure.table().rows.length > 0 && figure.caption) computed.push(figure.view);
    }
    console.log(JSON.stringify(computed));`);
  expect(computed).toEqual(views);
});

test("pictures that stand in one page do not take one another's clip paths", async () => {
  const links = ["view=growth&y-max=5", "view=decomposition"];
  const pictures = await evaluate(
    `console.log(JSON.stringify(await Promise.all(${JSON.stringify(links)}.map(async (link) => (await runLink(link)).svg()))));`,
  );
  const ids = pictures.map((picture) => /<clipPath id="([^"]+)"/.exec(picture)[1]);
  expect(new Set(ids).size).toBe(2);
  for (const [index, id] of ids.entries()) expect(pictures[index]).toContain(`clip-path="url(#${id})"`);
});

test("a refusal is the module's own NormlabError, and an abort ends a race with its reason", async () => {
  const outcomes = await evaluate(`
    import { NormlabError } from "normlab";
    const outcome = (run) => run.then(() => "done", (error) => (error instanceof NormlabError ? error.code : error));
    const controller = new AbortController();
    const stopping = { signal: controller.signal, onProgress: () => controller.abort("stopped") };
    console.log(JSON.stringify([
      await outcome(runLink(new URL("https://example.org/embed.html?layers=2"))),
      await outcome(runLink("layers=many")),
      await outcome(runLink({ layers: 2 })),
      await outcome(runLink("layers=2", { files: { "model-a": [] } })),
      await outcome(runLink("view=train&layers=1&steps=100000", stopping)),
    ]));`);
  expect(outcomes).toEqual(["done", "invalid-argument", "invalid-argument", "invalid-argument", "stopped"]);
});
