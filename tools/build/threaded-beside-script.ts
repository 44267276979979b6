import type { ThreadedFile } from "../../bindings/js/engine/threaded/files.ts";
import type { Build } from "../../bindings/js/types/base-lab.ts";

/** The widget's build puts this in place of the module's own, since a worker made from a Blob has no folder. */
export async function threadedFile(build: Build): Promise<ThreadedFile> {
  return import(/* @vite-ignore */ new URL(`threaded-${build}.js`, normlabScriptUrl).href);
}
