import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { NormlabError, readText } from "normlab";
import { problemText } from "../../web/kit/index.ts";
import { encodingNote } from "../../web/kit/inputs/files.ts";
import { UsageError } from "./command.ts";

export function whyUnreadable({ code, message }: NodeJS.ErrnoException, path: string): string {
  const name = JSON.stringify(path.length > 200 ? `${path.slice(0, 200)}…` : path);
  if (code === "EISDIR") return `${name} is a folder, and not a file`;
  return code === "ENOENT" || code === "ENAMETOOLONG"
    ? `there is no file ${name}`
    : `${name} could not be read: ${message}`;
}

/** "-" is stdin. */
export async function textAt(path: string): Promise<string> {
  const bytes = await (path === "-" ? buffer(process.stdin) : readFile(path)).catch((error) => {
    throw new UsageError(whyUnreadable(error, path));
  });
  try {
    const { text, encoding } = readText(bytes);
    const note = encodingNote(path, encoding);
    if (note) console.error(note);
    return text;
  } catch (cause) {
    throw new NormlabError("format", `${path}: ${problemText(cause)}`, { cause });
  }
}
