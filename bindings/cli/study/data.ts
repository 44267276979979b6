// The text or the tokens that a study's file names.
import { readFile } from "node:fs/promises";
import { extname, resolve } from "node:path";
import { defaultText, type Lab, limits, NormlabError, type StudyOptions } from "normlab";
import { DEFAULT_TEXT_NAME, problemText, quoteText } from "../../../web/kit/index.ts";
import type { StudyFile } from "../../../web/views/stability/study/file.ts";
import { whyUnreadable } from "../files.ts";

function refuse(problem: string): never {
  throw new NormlabError("format", problem);
}

/** A .bin file is as nanoGPT prepares it, with 16 bits to an id. */
function idsIn(lab: Lab, bytes: Buffer, extension: string): ArrayLike<number> {
  if (extension === ".npy") return lab.readMatrix(bytes).tensor.data;
  if (extension === ".bin") {
    if (bytes.length % 2 === 1) refuse("a .bin file has two bytes for each id, and this has an odd number");
    if (bytes.length / 2 > limits.textLength) refuse(`it has over ${limits.textLength} ids; use a part of it`);
    return new Uint16Array(Uint8Array.from(bytes).buffer);
  }
  const words = lab.readText(bytes).text.match(/[^\s,;[\]"]+/g) ?? [];
  return words.map((word) => (/^\d+$/.test(word) ? Number(word) : refuse(`${quoteText(word)} is not a token's id`)));
}

/** `folder` is the study file's. */
export async function dataOf(
  lab: Lab,
  file: StudyFile,
  folder: string,
): Promise<Pick<StudyOptions, "text" | "tokens">> {
  if (!file.data) return {};
  const { kind, name } = file.data;
  if (kind === "text" && name === DEFAULT_TEXT_NAME) return { text: defaultText };
  const path = resolve(folder, name);
  const bytes = await readFile(path).catch((error) => file.refuse(kind, whyUnreadable(error, path)));
  try {
    if (kind === "text") return { text: lab.readText(bytes).text };
    const ids = idsIn(lab, bytes, extname(path).toLowerCase());
    let highest = 0;
    for (let at = 0; at < ids.length; at++) highest = Math.max(highest, ids[at] as number);
    return { tokens: { ids, vocab: highest + 1 } };
  } catch (error) {
    if (!(error instanceof NormlabError)) throw error;
    return file.refuse(kind, `${name}: ${problemText(error)}`);
  }
}
