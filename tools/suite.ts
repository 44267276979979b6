// npm run test:large, its four parts, test:journeys and fuzz: the suites that are too large for npm test.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { compile } from "./engines/compile.ts";
import { type Environment, outputOf, run, ToolError } from "./run/commands.ts";
import { cache, root } from "./run/paths.ts";
import { explain, main, Stages } from "./run/stages.ts";
import { buildPackage, ctest, vitest } from "./run/suites.ts";
import { chromium, otherBrowsers } from "./setup/browsers.ts";
import { torchPython, virtualEnvironment } from "./setup/python.ts";
import { newestNode, toolchain } from "./setup/toolchain.ts";

/** Installs something, and returns the variables that tell the tests where it is. */
type Need = () => Promise<Environment>;

interface Suite {
  title: string;
  vitestArgs: string[];
  /** It has a part in the core's tests too. */
  native?: true;
  needs: Need[];
}

async function hostTools(): Promise<Environment> {
  const folder = join(root, "tests", "hosts");
  if (outputOf("npm", ["ls", "--include=dev", "--prefix", folder]) === undefined) {
    await run("npm", ["ci", "--include=dev", "--no-audit", "--no-fund"], { cwd: folder });
  }
  const requirements = readFileSync(join(folder, "requirements.txt"), "utf8");
  return { NORMLAB_HOSTS_PYTHON: await virtualEnvironment("hosts-venv", requirements, "3.11") };
}

const torch: Need = async () => ({ NORMLAB_PYTHON: await torchPython() });

const largeSuites: Record<string, Suite> = {
  claims: {
    title: "Claims",
    vitestArgs: ["--project=claims"],
    needs: [chromium],
  },
  pytorch: {
    title: "PyTorch scripts",
    vitestArgs: ["--project=pytorch"],
    needs: [torch, chromium],
  },
  models: {
    title: "Pretrained models",
    vitestArgs: ["--project=models"],
    needs: [torch, chromium, async () => ({ NORMLAB_CACHE: cache })],
  },
  hosts: {
    title: "Hosts",
    vitestArgs: ["--project=hosts"],
    needs: [chromium, otherBrowsers, hostTools],
  },
};

const suites: Record<string, Suite> = {
  ...largeSuites,
  journeys: { title: "Journeys in the browser", vitestArgs: ["--project=journeys"], needs: [chromium] },
  fuzz: {
    title: "Fuzzing",
    native: true,
    vitestArgs: ["--project=api", "--project=browser", "--project=journeys", "--testTimeout=3600000", "fuzz"],
    needs: [chromium, async () => ({ NORMLAB_FUZZ: process.env.NORMLAB_FUZZ || "100000" })],
  },
};

function suitesNamed(name: string): Suite[] {
  if (name === "large") return Object.values(largeSuites);
  const suite = suites[name];
  if (!suite) throw new ToolError(`Name a suite: large, ${Object.keys(suites).join(", ")}.`);
  return [suite];
}

/** Meets all needs at once, each a single time. One that fails holds back only the suites that have it. */
async function setUp(chosen: Suite[], stages: Stages): Promise<{ ready: Suite[]; env: Environment }> {
  const env: Environment = {};
  const unmet = new Set(chosen.flatMap(({ needs }) => needs));
  const meet = async (need: Need) => {
    Object.assign(env, await need());
    unmet.delete(need);
  };
  await stages.check("Set up the suites", async () => {
    await buildPackage();
    await Promise.all([...unmet].map((need) => meet(need).catch(explain)));
    if (unmet.size > 0) throw new ToolError("The suites that need what is missing are not run.");
  });
  return { ready: chosen.filter(({ needs }) => !needs.some((need) => unmet.has(need))), env };
}

await main(async () => {
  const [name = "", ...args] = process.argv.slice(2);
  const stages = new Stages();
  const { ready, env } = await setUp(suitesNamed(name), stages);
  if (ready.length > 0) {
    // One run keeps every core busy, where each suite alone would end on a single long file.
    const vitestArgs = [...ready.flatMap((suite) => suite.vitestArgs), ...args];
    await stages.check(ready.map(({ title }) => title).join(", "), () => vitest(vitestArgs, env, newestNode()));
  }
  for (const { title } of ready.filter(({ native }) => native)) {
    await stages.check(`${title} of the core, under ASan and UBSan`, async () => {
      const tools = await toolchain();
      await compile("native", tools);
      // Each refusal leaves frames on ASan's fake stack, which slows to a crawl once thousands have.
      return ctest({ ...tools.env, ...env, ASAN_OPTIONS: "detect_stack_use_after_return=0" });
    });
  }
  stages.finish();
});
