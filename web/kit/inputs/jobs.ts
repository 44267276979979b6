import type { ReadMatrixOptions, Tensor } from "normlab";
import { limits, NormlabError } from "normlab";
import type { JobContext } from "../work.ts";
import { bytesOf, LARGEST_FILE } from "./files.ts";

/** A larger file is kept as bare numbers. A smaller one keeps its text, which the reader can then edit. */
const KEPT_AS_WRITTEN = 1_000_000;

/** Nested lists can be read in only one way, so the setting needs no options beside it. */
function asLists({ shape: [rows = 0, width = 0], data }: Tensor): string {
  let length = 0;
  const lines = Array.from({ length: rows }, (_, row) => {
    const line = `[${data.subarray(row * width, (row + 1) * width).join(", ")}]`;
    length += line.length + 3;
    if (length > LARGEST_FILE) throw new NormlabError("limit", "the matrix is too large; keep fewer tokens");
    return line;
  });
  return `[${lines.join(",\n ")}]`;
}

/** The first rows as they were read. Of a long one it keeps both ends, where labels and totals would be. */
function cornerOf({ shape: [rows = 0, width = 0], data }: Tensor): string[][] {
  return Array.from({ length: Math.min(rows, 3) }, (_, row) => {
    const cell = (column: number) => String(Number(data[row * width + column]?.toPrecision(6)));
    return width > 5
      ? [...[0, 1, 2].map(cell), "…", cell(width - 1)]
      : Array.from({ length: width }, (_, at) => cell(at));
  });
}

export async function matrix(input: { source: string | Blob; hints: ReadMatrixOptions }, { lab }: JobContext) {
  const { source, hints } = input;
  const content = typeof source === "string" ? source : await bytesOf(source);
  const { tensor, description, encoding } = lab.readMatrix(content, hints);
  const about = { description, shape: tensor.shape, corner: cornerOf(tensor) };
  const needsNoHints = Object.values(hints).every((hint) => hint === undefined);
  if (needsNoHints && typeof content === "string") return { value: content, ...about };
  if (needsNoHints && typeof content !== "string" && encoding && content.byteLength <= KEPT_AS_WRITTEN)
    return { value: lab.readText(content, { encoding }).text, ...about };
  return { value: asLists(tensor), ...about };
}

export async function text(source: string | Blob, { lab }: JobContext) {
  const { text: value, encoding } =
    typeof source === "string"
      ? { text: source.replace(/\r\n?/g, "\n"), encoding: undefined }
      : lab.readText(await bytesOf(source));
  if (value.length > limits.textLength)
    throw new NormlabError("limit", `the text has more than ${limits.textLength} characters; use a part of it`);
  if ([...value.slice(0, 4)].length < 2)
    throw new NormlabError("invalid-argument", "a text needs at least two characters: one to read, one to predict");
  const { length, distinctCharacters } = lab.describeText(value);
  return { value, encoding, length, distinctCharacters };
}
