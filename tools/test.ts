// npm test: builds everything from source and tests it. With arguments, it only hands them to Vitest.
import { join } from "node:path";
import { compile, copyEngines } from "./engines/compile.ts";
import { checkDigest } from "./engines/digest.ts";
import { root } from "./run/paths.ts";
import { Stages } from "./run/stages.ts";
import { buildPackage, ctest, vitest } from "./run/suites.ts";
import { chromium } from "./setup/browsers.ts";
import { newestNode, type Toolchain, toolchain } from "./setup/toolchain.ts";

const stages = new Stages();

async function testSources(tools: Toolchain): Promise<void> {
  if (await stages.check("Compile the core natively", () => compile("native", tools))) {
    await stages.check("Core tests, under ASan and UBSan", () => ctest(tools.env));
  }
  if (await stages.check("Compile both engines", () => compile("wasm", tools, "plain-engines"))) {
    const engines = join(root, "build", "engines");
    copyEngines("plain", engines);
    const env = { NORMLAB_ENGINES: engines };
    await stages.check("Module tests, on both engines", () => vitest(["--project=api"], env, tools.node));
  }
}

/** What ships is built from bindings/prebuilt, and is tested on the Node that started this script. */
async function testPackage(): Promise<void> {
  await stages.check("Digest of the prebuilt engines", async () => checkDigest(root));
  if (!(await stages.check("Build the module and the site", buildPackage))) return;
  const browser = await stages.prepare("Get a browser", chromium);
  const projects = ["--project=browser", "--project=release"];
  if (browser) await stages.check("Browser and release tests", () => vitest(projects, browser, newestNode()));
  await stages.check(`Package and tool tests, on Node ${process.versions.node}`, () =>
    vitest(["--project=package", "--project=tools"]),
  );
}

async function testChosen(args: string[]): Promise<void> {
  const needsOnlySources =
    args.some((arg) => arg.includes("tests/")) && !args.some((arg) => /tests\/(?!api)/.test(arg));
  if (!needsOnlySources && !(await stages.check("Build the module and the site", buildPackage))) return;
  const browser = needsOnlySources ? {} : await stages.prepare("Get a browser", chromium);
  const projects = ["api", "browser", "journeys", "release", "package", "tools"].map((name) => `--project=${name}`);
  if (browser) await stages.check("Chosen tests", () => vitest([...projects, ...args], browser, newestNode()));
}

const args = process.argv.slice(2);
if (args.length > 0) {
  await testChosen(args);
} else {
  const tools = await stages.prepare("Get the toolchain", toolchain);
  if (tools) {
    await testSources(tools);
    await testPackage();
  }
}
stages.finish();
