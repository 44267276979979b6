import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Plugin } from "vite";
import { defineConfig, type TestProjectInlineConfiguration } from "vitest/config";
import { base64Plugin } from "./tools/build/base64-plugin.ts";
import { bundle } from "./tools/build/bundle.ts";

const minute = 60_000;

const alias = [{ find: /^normlab$/, replacement: fileURLToPath(new URL("bindings/js/index.ts", import.meta.url)) }];
// npm test points this at the engines that it has just compiled.
const engines = process.env.NORMLAB_ENGINES;
if (engines) alias.push({ find: /^(?:\.\.\/)+prebuilt\/(?!threaded)/, replacement: join(engines, "/") });

// Node 20 keeps relaxed SIMD behind a flag, which later versions have dropped.
const execArgv = process.versions.node.startsWith("20.") ? ["--experimental-wasm-relaxed-simd"] : [];

/** The build leaves out parts of the library that detects encodings, and the sources are tested with what is left. */
const detectorAsShipped: Plugin = {
  name: "normlab-detector-as-shipped",
  enforce: "pre",
  resolveId: (source) => (source === "jschardet" ? "\0jschardet" : null),
  load: (id) => (id === "\0jschardet" ? bundle("node_modules/jschardet/build/index.js", { format: "es" }) : null),
};

/** A folder of tests/. Its timeout only catches hangs: speed is measured by the benchmarks. */
function suite(name: string, timeout: number, files = {}): TestProjectInlineConfiguration {
  return {
    extends: true,
    test: { name, include: [`tests/${name}/**/*.test.{ts,js}`], testTimeout: timeout, hookTimeout: timeout, ...files },
  };
}

/** The long walks through a view in the browser, which `npm test` has no time for. */
const journeys = ["checkpoint", "designer", "kept-work-fuzz", "moodle", "train", "train-lab"]
  .concat("widget-faults", "widget-saved", "widget-sharing", "widget-views")
  .map((name) => `tests/browser/${name}.test.ts`);

export default defineConfig({
  cacheDir: "build/vitest",
  plugins: [base64Plugin(), detectorAsShipped],
  resolve: { alias },
  test: {
    execArgv,
    // The default leaves a core free, which on two cores doubles the time.
    maxWorkers: "100%",
    projects: [
      suite("api", 2 * minute),
      suite("claims", 5 * minute),
      suite("browser", 3 * minute, { exclude: journeys }),
      suite("journeys", 3 * minute, { include: journeys }),
      suite("release", 2 * minute),
      suite("tools", minute),
      suite("package", 5 * minute),
      suite("hosts", 5 * minute),
      suite("pytorch", 10 * minute),
      suite("models", 20 * minute),
    ],
  },
});
