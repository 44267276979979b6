import { boolean, oneOf, optional, readOptions } from "../schema.ts";
import { findBrackets, readBrackets } from "./brackets.ts";
import { refuseOtherFiles, toBytes } from "./bytes.ts";
import { plainCharacters } from "./cell.ts";
import { decode, encodingOption, tidyText } from "./encoding.ts";
import { type Grid, MAX_SOURCE_LENGTH, noted, plural, refuseMatrix } from "./grid.ts";
import { isJsonWithObjects, readJson } from "./json.ts";
import { isNpy, readNpy } from "./npy.ts";
import { readTable } from "./table.ts";
import type { MatrixReading, ReaderApi, ReadMatrixOptions } from "./types.ts";

const OPTIONS = {
  delimiter: optional(oneOf([",", ";", "\t", "|", " "])),
  decimal: optional(oneOf([".", ","])),
  header: optional(boolean),
  index: optional(boolean),
  encoding: encodingOption,
};

/** The ``` lines around a matrix copied from a chat or a README. */
const CODE_FENCE = /^```\w{0,20}$/gm;
const FIRST_COMMENTS = /^(?:\n?(?:#|\/\/).*\n){1,100}/;

function toReading(format: MatrixReading["format"], { rows, columns, data, notes }: Grid): MatrixReading {
  const size = `${plural(rows, "token")} × ${plural(columns, "channel")}`;
  return { tensor: { shape: [rows, columns], data }, format, notes, description: [size, ...notes].join("; ") };
}

function readWritten(written: string, options: ReadMatrixOptions): MatrixReading {
  const text = plainCharacters(written).replace(CODE_FENCE, "");
  const json = text.replace(FIRST_COMMENTS, "");
  if (isJsonWithObjects(json)) return toReading("json", readJson(json, options.index));
  const span = findBrackets(text);
  if (!span) return toReading("table", readTable(text, options));

  const lists = text.slice(span.start, span.end);
  const grid = readBrackets(lists, options);
  if (lists.trim() !== text.trim()) return toReading("brackets", noted(grid, "text around the matrix skipped"));
  const isJson = lists[0] === "[" && lists.includes(",") && !/\(|;\s*[-+.\d]/.test(lists);
  return toReading(isJson ? "json" : "brackets", grid);
}

export const readMatrix: ReaderApi["readMatrix"] = (source, given) => {
  const options = readOptions("readMatrix", given, OPTIONS);
  const place = { operation: "readMatrix", name: "source" };
  const input = typeof source === "string" ? source : toBytes(source, place, "a string, ArrayBuffer or Uint8Array");
  if (input.length > MAX_SOURCE_LENGTH)
    refuseMatrix(`the source is over ${MAX_SOURCE_LENGTH / 2 ** 20} MB; keep fewer tokens, or use .npy`, "limit");
  if (typeof input === "string") {
    if (input.startsWith("NUMPY", 1)) refuseMatrix("this is a .npy file read as text; pass its bytes");
    return readWritten(tidyText(input), options);
  }
  if (isNpy(input)) return toReading("npy", readNpy(input));

  const file = { ...place, name: "the file" };
  refuseOtherFiles(input, file, "save the matrix as CSV in UTF-8, or with np.save");
  const { text, encoding } = decode(input, file, "numbers", options.encoding);
  const reading = { ...readWritten(text, options), encoding };
  // Unicode's encodings cannot be mistaken.
  if (encoding.startsWith("utf-")) return reading;
  const note = `read as ${encoding}`;
  return { ...reading, notes: [...reading.notes, note], description: `${reading.description}; ${note}` };
};
