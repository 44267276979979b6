import { NormlabError, readText } from "normlab";

/** Bytes of a file, or characters of a matrix, that are held in memory whole. */
export const LARGEST_FILE = 2 ** 27;

export async function bytesOf(file: Blob): Promise<ArrayBuffer> {
  if (file.size > LARGEST_FILE) throw new NormlabError("limit", `the file is over ${LARGEST_FILE / 2 ** 20} MB`);
  return file.arrayBuffer().catch((cause) => {
    throw new NormlabError("format", "it could not be opened; it may be a folder, or have changed since", { cause });
  });
}

/** Every text file that people bring is read by the module's one reader. */
export const readFile = async (file: Blob) => readText(await bytesOf(file));

/** Only a code page can have been mistaken, so for Unicode this is "". */
export const encodingNote = (name: string, encoding = "utf-8") =>
  encoding.startsWith("utf-") ? "" : `${name} was read as ${encoding}. If its letters look wrong, save it as UTF-8.`;
