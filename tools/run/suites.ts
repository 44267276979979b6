import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type Environment, run } from "./commands.ts";
import { root } from "./paths.ts";
import type { Tally } from "./stages.ts";

/** Runs a test runner that writes a report. A runner that fails outside any test still counts as a failure. */
async function tallied(runTests: (report: string) => Promise<void>, read: (report: string) => Tally): Promise<Tally> {
  mkdirSync(join(root, "build"), { recursive: true });
  const report = join(root, "build", `report-${process.pid}`);
  try {
    await runTests(report);
    return read(readFileSync(report, "utf8"));
  } catch (error) {
    if (!existsSync(report)) throw error;
    const { passed, failed } = read(readFileSync(report, "utf8"));
    return { passed, failed: Math.max(failed, 1) };
  } finally {
    rmSync(report, { force: true });
  }
}

export function vitest(args: string[], env: Environment = {}, node = process.execPath): Promise<Tally> {
  const command = ["node_modules/vitest/vitest.mjs", "run", "--reporter=default", "--reporter=json"];
  return tallied(
    (report) => run(node, [...command, `--outputFile.json=${report}`, ...args], { env }),
    (report) => {
      const { numPassedTests, numFailedTests } = JSON.parse(report);
      return { passed: numPassedTests, failed: numFailedTests };
    },
  );
}

export function ctest(env: Environment, preset = "native"): Promise<Tally> {
  const args = ["--test-dir", `build/${preset}`, "--parallel", "2", "--output-on-failure", "--no-tests=error"];
  return tallied(
    (report) => run("ctest", [...args, "--output-junit", report], { env }),
    (report) => ({
      passed: report.match(/<testcase [^>]*status="run"/g)?.length ?? 0,
      failed: report.match(/<testcase [^>]*status="fail"/g)?.length ?? 0,
    }),
  );
}

export function typescript(args: string[], env: Environment = {}, node = process.execPath): Promise<void> {
  return run(node, ["node_modules/tsx/dist/cli.mjs", ...args], { env });
}

export function buildPackage(): Promise<void> {
  return typescript(["tools/build.ts"]);
}
