import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { ISOLATED } from "../browser/harness.browser.ts";
import { installInto, pack, runIn, snapshotRepository, startIn, temporaryFolder } from "./projects.ts";

const folder = temporaryFolder();
afterAll(() => rmSync(folder, { recursive: true }));

const sources = {
  "npm pack": () => pack(join(folder, "tarball")),
  "a git URL": async () => `git+${pathToFileURL(await snapshotRepository(join(folder, "repository")))}`,
};

describe.each(Object.keys(sources))("installed from %s, with no Emscripten", (name) => {
  let project: string;
  beforeAll(async () => {
    project = await installInto(join(folder, `project from ${name}`), await sources[name]());
  });

  const evaluate = async (code: string) =>
    JSON.parse(await runIn(project, process.execPath, "--input-type=module", "--eval", code));

  test("the module gives the textbook's 19.48, and picks an engine that this Node can run", async () => {
    const { last, build } = await evaluate(`
      import { load } from "normlab";
      const lab = await load();
      console.log(JSON.stringify({ last: lab.activationGrowth().magnitudes.at(-1), build: lab.build }));`);
    expect(last.toFixed(2)).toBe("19.48");
    expect(build).toBe(process.versions.node.startsWith("20.") ? "simd" : "relaxed-simd");
  });

  test("a model learns, and a bad setting is a NormlabError", async () => {
    const { losses, refusal } = await evaluate(`
      import { load, NormlabError } from "normlab";
      const lab = await load();
      const config = { vocab: 5, context: 4, layers: 2, width: 16, heads: 2 };
      const model = lab.createModel(config);
      const batch = { inputs: [[0, 1, 2, 3]], targets: [[1, 2, 3, 4]] };
      const losses = Array.from({ length: 50 }, () => model.step(batch, { learningRate: 0.01 }).loss);
      let refusal;
      try { lab.createModel({ ...config, heads: 5 }); } catch (error) { refusal = error instanceof NormlabError && error.code; }
      console.log(JSON.stringify({ losses, refusal }));`);
    expect(losses.at(-1)).toBeLessThan(losses[0] / 10);
    expect(refusal).toBe("invalid-argument");
  });

  test("npx normlab runs a link", async () => {
    const csv = await runIn(project, "npx", "--no", "normlab", "run", "embed.html?layers=24&placements=pre", "--csv");
    expect(csv).toContain("\n24,19.48");
  });

  test("normlab serve serves the site, and nothing beside it", async () => {
    const address = await startIn(project, ["node_modules/.bin/normlab", "serve", "--port=0"], /is at (\S+) /);
    expect(await (await fetch(`${address}embed.html?view=growth`)).text()).toContain("<norm-lab");
    expect(Object.fromEntries((await fetch(address)).headers)).toMatchObject(ISOLATED);
    expect((await fetch(`${address}..%2fmodule/index.js`)).status).toBe(404);
  });

  test("normlab/widget imports where there is no DOM", async () => {
    expect(await evaluate('import "normlab/widget"; console.log(JSON.stringify(typeof document));')).toBe("undefined");
  });

  test.each(["index.html", "embed.html", "normlab-widget.js", "normlab-lesson.js", "normlab-models.js"])(
    "normlab/site/%s is shipped",
    async (file) => {
      const size = await evaluate(`
      import { statSync } from "node:fs";
      console.log(statSync(new URL(import.meta.resolve("normlab/site/${file}"))).size);`);
      expect(size).toBeGreaterThan(100);
    },
  );

  test("it brings no other package along", () => {
    expect(readdirSync(join(project, "node_modules")).filter((entry) => !entry.startsWith("."))).toEqual(["normlab"]);
  });
});
