import { NormlabError } from "normlab";
import { fromBase64 } from "../../bindings/js/engine/from-base64.ts";
import { scriptFolder } from "../../web/widget/share/base-url.ts";

const SCRIPT = "normlab-models.js";

const unpacked = new Map<string, Promise<Uint8Array<ArrayBuffer>>>();
let arrival: Promise<unknown> | undefined;

async function unpack(base64: string): Promise<Uint8Array<ArrayBuffer>> {
  const stream = new Response(fromBase64(base64)).body?.pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** A script, since a page that was opened from disk can load nothing else. */
async function fetchModels(): Promise<void> {
  if (!scriptFolder) return;
  arrival ??= new Promise((resolve) => {
    const script = Object.assign(document.createElement("script"), { src: scriptFolder + SCRIPT });
    for (const type of ["load", "error"]) script.addEventListener(type, resolve);
    document.head.append(script);
  });
  await arrival;
  arrival = undefined;
}

/** The widget's build puts this in place of web/views/guess/model-files.ts, so that other views carry no weights. */
export async function modelFile(trained: "pre" | "post"): Promise<Uint8Array<ArrayBuffer>> {
  if (!globalThis.normlabModels) await fetchModels();
  const packed = globalThis.normlabModels?.[trained];
  if (!packed)
    throw new NormlabError(
      "unsupported",
      `This figure's models did not load. Put ${SCRIPT} beside normlab-widget.js, or add it to the page as a script.`,
    );
  const file = unpacked.get(trained) ?? unpack(packed);
  unpacked.set(trained, file);
  return file;
}
