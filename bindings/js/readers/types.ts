import type { Tensor } from "../types/tensor.ts";

/** A name of the Encoding Standard, as `TextDecoder` takes it. */
export type TextEncoding = "utf-8" | "utf-16le" | "utf-16be" | "windows-1252" | "windows-1250" | (string & {});

export interface ReadTextOptions {
  /** Detected unless given. */
  encoding?: TextEncoding;
}

export interface TextReading {
  /** Without a byte-order mark, and with "\n" for every line ending. */
  text: string;
  encoding: TextEncoding;
}

/** Each is detected unless given. Apart from `encoding`, they concern tables; `index` covers JSON records too. */
export interface ReadMatrixOptions extends ReadTextOptions {
  /** " " stands for any run of white space. */
  delimiter?: "," | ";" | "\t" | "|" | " ";
  decimal?: "." | ",";
  /** Whether the table's first row names the columns. */
  header?: boolean;
  /** Whether the table's first column labels the rows. */
  index?: boolean;
}

export interface MatrixReading {
  /** [tokens, channels], all finite, in f64. */
  tensor: Tensor<Float64Array>;
  /** "brackets" is NumPy's, PyTorch's or Python's printed form. */
  format: "table" | "json" | "brackets" | "npy";
  /** What was left out or interpreted, such as "header skipped". The wording may change. */
  notes: string[];
  /** The size and the notes: "4 tokens × 64 channels; header skipped". */
  description: string;
  /** How the bytes of a text were read. A string and a .npy file have none. */
  encoding?: TextEncoding;
}

export interface ReaderApi {
  readMatrix(source: string | ArrayBuffer | ArrayBufferView, options?: ReadMatrixOptions): MatrixReading;
  readText(bytes: ArrayBuffer | ArrayBufferView, options?: ReadTextOptions): TextReading;
}
