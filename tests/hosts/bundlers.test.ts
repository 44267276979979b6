import { cpSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { ready, useSite } from "../browser/harness.ts";
import { apply } from "../browser/widget-support.ts";
import { installInto, pack, runIn, startIn, temporaryFolder, writeFiles } from "../package/projects.ts";
import { expectGrowth, expectSliderToWork, watchWorkers, workersOf } from "./support/figure.ts";
import { folderOf, hostPackages, serveFolder } from "./support/folders.ts";
import { recipe } from "./support/recipes.ts";

const site = useSite();
const application = recipe("Node and bundlers");
const installed = temporaryFolder();

beforeAll(async () => {
  await installInto(installed, await pack(join(installed, "tarball")));
});
afterAll(() => rmSync(installed, { recursive: true }));

/** A project with the packed module, the recipes' application, and the pinned tools where npx finds them. */
function projectWith(files: Record<string, string>) {
  const folder = folderOf();
  cpSync(installed, folder, { recursive: true, filter: (path) => !path.endsWith(".bin") });
  symlinkSync(join(hostPackages, ".bin"), join(folder, "node_modules/.bin"));
  return writeFiles(folder, { ...application.files, ...files });
}

async function expectApplication(address: string) {
  const page = await site.open(address, { before: watchWorkers, allow: [/favicon|404/] });
  await page.waitForFunction(() => document.querySelector("output")?.value);
  expect(await page.$eval("output", (output) => output.value)).toBe("19.48");
  await expectGrowth(page);
  await expectSliderToWork(page);
  expect((await workersOf(page)).answers).toBeGreaterThan(0);
}

test("Node", async () => {
  expect(await runIn(projectWith({}), "sh", "-c", application.sh)).toBe("19.48");
});

test.each(["Vite", "webpack", "esbuild"])("%s builds the application with no configuration", async (name) => {
  const { files, sh } = recipe(name);
  const folder = projectWith(files);
  await runIn(folder, "sh", "-c", sh);
  await expectApplication(await serveFolder(join(folder, "dist")));
});

test("Vite's development server serves it", async () => {
  await expectApplication(await startIn(projectWith(recipe("Vite").files), ["npx", "vite"], /Local:\s+(\S+)\n/));
});

test("a bare module script runs it", async () => {
  await expectApplication(await serveFolder(projectWith(recipe("No bundler").files)));
});

test("a server-rendering bundle imports both entries", async () => {
  const folder = projectWith({
    "server.js": `import "normlab/widget";\n${application.files["growth.mjs"]}`,
    "vite.config.js": "export default { ssr: { noExternal: true } };",
  });
  await runIn(folder, "npx", "vite", "build", "--ssr", "server.js");
  rmSync(join(folder, "node_modules/normlab"), { recursive: true });
  expect(await runIn(folder, "node", "dist/server.js")).toBe("19.48");
});

const wrongJsx = `
import type { NormLabElement } from "normlab/widget";
import { createRef } from "react";

export const right = <norm-lab ref={createRef<NormLabElement>()} key="a" className="wide" y-max={3} yMin="auto" />;
export const asks = <norm-lab-predict verdict="v" choice={1} onnormlab-predict={({ detail }) => detail.right} />;
export const offers = <norm-lab-try for="figure" />;
// @ts-expect-error
export const misspelt = <norm-lab-predict choice="first" />;
// @ts-expect-error
export const view = <norm-lab view="grwoth" />;
// @ts-expect-error
export const layers = <norm-lab layers={true} />;
// @ts-expect-error
export const name = <norm-lab layres={3} />;
`;

const lateJsx = `
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";

const root = createRoot(document.body.appendChild(document.createElement("div")));
flushSync(() => root.render(<norm-lab view="train" samples={false} runs={["pre", "post"]} yMax={5} />));
import("normlab/widget");
`;

test("React 19 sets false and lists, hears results, leaves the reader's changes alone, and has types", async () => {
  const compilerOptions = {
    module: "preserve",
    target: "es2022",
    jsx: "react-jsx",
    strict: true,
    noEmit: true,
    types: [],
  };
  const folder = projectWith({
    ...recipe("React").files,
    "src/wrong.tsx": wrongJsx,
    "src/late.tsx": lateJsx,
    "dist/late.html": '<!doctype html><script type="module" src="late.js"></script>',
    "tsconfig.json": JSON.stringify({ compilerOptions }),
    "dist/index.html": '<!doctype html><script type="module" src="app.js"></script>',
  });
  for (const name of ["react", "react-dom", "@types"])
    symlinkSync(join(hostPackages, name), join(folder, "node_modules", name));
  expect(await runIn(folder, "npx", "tsc")).toBe("");
  await runIn(folder, "npx", "esbuild", "src/app.tsx", "src/late.tsx", "--bundle", "--format=esm", "--outdir=dist");

  const page = await site.open(await serveFolder(join(folder, "dist")));
  expect((await ready(page)).settings).toMatchObject({ layers: "6", log: "false", placements: "pre,post" });
  await apply(page, { layers: 3, placements: "post" });
  await page.waitForFunction(() => document.querySelector("output").textContent === "3 layers");
  expect((await ready(page)).settings).toMatchObject({ layers: "3", placements: "post" });

  await page.goto(new URL("late.html", page.url()).href);
  expect((await ready(page)).settings).toMatchObject({ samples: "false", runs: "pre; post", "y-max": "5" });
});

// Were the types missing or `any`, the expected errors would not come, and that is itself an error.
const typedUse = `
import { type Lab, load, NormlabError } from "normlab";
import "normlab/widget";

const lab: Lab = await load({ build: "simd" });
export const last: number | undefined = lab.activationGrowth({ layers: 24 }).magnitudes[24];
using model = lab.createModel({ vocab: 5, context: 4, layers: 2, width: 16, heads: 2 });
export const codeOf = (error: NormlabError): string => error.code;
// @ts-expect-error
lab.activationGrowth({ layers: "24" });

const widget = document.createElement("norm-lab");
widget.addEventListener("normlab-result", (event) => event.detail.view.toUpperCase());
// @ts-expect-error
widget.state === "finished";
`;

test.each([
  ["nodenext", "nodenext"],
  ["bundler", "esnext"],
])("types resolve under moduleResolution %s", async (moduleResolution, module) => {
  const compilerOptions = { moduleResolution, module, target: "es2022", strict: true, noEmit: true, types: [] };
  const folder = projectWith({ "use.ts": typedUse, "tsconfig.json": JSON.stringify({ compilerOptions }) });
  expect(await runIn(folder, "npx", "tsc")).toBe("");
});
