import { limits } from "../limits.ts";
import { type Place, readOptions, refuse } from "../schema.ts";
import { refuseOtherFiles, toBytes } from "./bytes.ts";
import { decode, encodingOption } from "./encoding.ts";
import type { ReaderApi } from "./types.ts";

/** UTF-8 takes at most three bytes for a UTF-16 code unit, and three for its byte-order mark. */
const MAX_BYTES = 3 * (limits.textLength + 1);

const file: Place = { operation: "readText", name: "the file" };
const tooLong = `has more than ${limits.textLength} characters; use a part of it`;

const bytesIn = (source: unknown) => toBytes(source, { ...file, name: "bytes" }, "an ArrayBuffer or a Uint8Array");

/** As `lab.readText`, but of any length. */
export const readText: ReaderApi["readText"] = (source, options) => {
  const { encoding } = readOptions("readText", options, { encoding: encodingOption });
  const bytes = bytesIn(source);
  refuseOtherFiles(bytes, file, "save it as plain text in UTF-8");
  return decode(bytes, file, "words", encoding);
};

/** `lab.readText`, whose text is for a model. */
export const readCorpus: ReaderApi["readText"] = (source, options) => {
  if (bytesIn(source).length > MAX_BYTES) refuse(file, tooLong, "limit");
  const reading = readText(source, options);
  if (reading.text.length > limits.textLength) refuse(file, tooLong, "limit");
  return reading;
};
