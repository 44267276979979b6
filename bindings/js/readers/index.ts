import type { BaseLab } from "../types/base-lab.ts";
import { readMatrix } from "./matrix.ts";
import { readCorpus } from "./text.ts";
import type { ReaderApi } from "./types.ts";

export function readerApi(_lab: BaseLab): ReaderApi {
  return { readMatrix, readText: readCorpus };
}
