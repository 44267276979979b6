import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Plugin } from "vite";
import manifest from "../../package.json" with { type: "json" };
import { root } from "../run/paths.ts";
import { bundle, emit, externalModule, substitute } from "./bundle.ts";

/** It stands inside the script's function, and so also in the files that work offline. */
const BANNER = `/*! normlab ${manifest.version} | MIT licence | bundled packages: see licences.txt */`;

/** A page in another encoding would garble anything else, since a classic script inherits the page's. */
export function asciiOnly(code: string): string {
  return code.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

function packedEngines(): string {
  const read = (file: string) =>
    readFileSync(join(process.env.NORMLAB_ENGINES ?? join(root, "bindings/prebuilt"), file));
  const relaxedBytes = read("relaxed-simd.wasm").length;
  const bytes = relaxedBytes + read("simd.wasm").length;
  return JSON.stringify({ both: read("engines.xz").toString("base64"), bytes, relaxedBytes });
}

/** The page's half takes these from the runtime, so that the script holds them once. */
const FROM_RUNTIME = { normlab: "normlabModule", papaparse: "normlabPapa" };

const fromRuntime: Plugin = {
  ...externalModule("normlab"),
  options: (options) => ({ ...options, external: ["papaparse"] }),
  outputOptions: (options) => ({ ...options, globals: FROM_RUNTIME }),
};

/** The package makes all of its 40 colour schemes as it loads, and a bundler cannot tell that it may drop those. */
const usedSchemesOnly: Plugin = {
  name: "normlab-used-schemes-only",
  transform: {
    filter: { id: /d3-scale-chromatic/ },
    handler: (code) => code.replace(/^var (\S+) = ([^;]*);$/gm, "var $1 = /* @__PURE__ */ (() => $2)();"),
  },
};

/**
 * The runtime (the module and every job) is written once, as a function: the page can call it, and its text starts a
 * worker, neither of which needs eval.
 */
export async function buildWidget(): Promise<void> {
  const [oldBrowser, runtime, page] = await Promise.all([
    bundle("web/widget/old-browser.ts", { format: "iife" }),
    bundle("web/widget/runtime.ts", {
      format: "iife",
      plugins: [
        substitute("bindings/js/engine/binaries.ts", "tools/build/packed-engines.ts"),
        substitute("bindings/js/engine/threaded/files.ts", "tools/build/threaded-beside-script.ts"),
        substitute("bindings/js/pacing.ts", "web/kit/pacing.ts"),
      ],
    }),
    bundle("web/widget/main.ts", {
      format: "iife",
      plugins: [
        fromRuntime,
        usedSchemesOnly,
        substitute("web/views/guess/model-files.ts", "tools/build/fetched-models.ts"),
      ],
      define: { NORMLAB_BASE_URL: JSON.stringify(process.env.NORMLAB_BASE_URL ?? "") },
    }),
  ]);
  const runtimeFunction = `function normlabRuntime(normlabEngines, normlabScriptUrl) {\n"use strict";\n${runtime}\nreturn bundled;\n}`;
  // The engines are one string, which a minifier leaves alone. As an object they did not survive webpack's.
  const script = (workerSource: string) =>
    asciiOnly(`(function normlabScript() {
${BANNER}
"use strict";
if (typeof document === "undefined" || typeof customElements === "undefined") return;
if (customElements.get("norm-lab")) return;
${oldBrowser}
if (bundled.isTooOld()) return bundled.defineRefusal();
${runtimeFunction}
const enginesJson = ${JSON.stringify(packedEngines())};
const normlabScriptUrl = /.*\\/normlab-widget\\.js(?=[?#]|$)/.exec(document.currentScript?.src ?? "")?.[0] ?? "";
const { normlab: normlabModule, Papa: normlabPapa, jobs: normlabJobs } = normlabRuntime(JSON.parse(enginesJson), normlabScriptUrl);
function normlabWorkerSource() {
  return "const runtime = (" + ${workerSource} + ")(" + enginesJson + ", " + JSON.stringify(normlabScriptUrl) + "); runtime.serve(runtime.jobs);";
}
${page}
})();
`);
  await emit("site/normlab-widget.js", script("normlabRuntime"));
  // A user's bundler may rewrite the function to lean on helpers outside it, but it leaves a string alone.
  await emit("module/widget.js", `${script(JSON.stringify(runtimeFunction))}export {};\n`);
}
