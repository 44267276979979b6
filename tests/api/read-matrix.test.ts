import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readMatrix } from "../../bindings/js/readers/matrix.ts";
import { fixtures, rowsOf } from "./matrix-samples.ts";

const CLEAN = "0.5,-1.25,3\n-0.004,12,6.5\n";
const ROWS = [
  [0.5, -1.25, 3],
  [-0.004, 12, 6.5],
];

describe("what NumPy, PyTorch and pandas write", () => {
  test.each(Object.entries(fixtures.written))("%s", (_name, text) => {
    expect(rowsOf(text)).toEqual(fixtures.matrix);
    expect(rowsOf(Buffer.from(text.replaceAll("\n", "\r\n")))).toEqual(fixtures.matrix);
  });

  test.each(Object.entries(fixtures.wholeWritten))("whole numbers from %s", (_name, text) => {
    expect(rowsOf(text)).toEqual(fixtures.whole);
  });

  test.each(Object.entries(fixtures.oneToken))("one token from %s", (_name, { text, values }) => {
    expect(rowsOf(text)).toEqual([values]);
  });

  test.each(fixtures.npy)(".npy $name", ({ base64, rows }) => {
    expect(rowsOf(Buffer.from(base64, "base64"))).toEqual(rows);
  });

  test(".npy at an odd offset of a larger buffer, and as an ArrayBuffer", () => {
    const bytes = Buffer.from(fixtures.npy[2].base64, "base64");
    expect(rowsOf(Buffer.concat([Buffer.alloc(3), bytes]).subarray(3))).toEqual(fixtures.matrix);
    expect(rowsOf(Uint8Array.from(bytes).buffer)).toEqual(fixtures.matrix);
  });
});

test.each(["Agnès", "Peña", "Søren", "Hélène"])(
  "a Windows-1252 table with %s among its labels is read as such",
  (name) => {
    const table = `name,x,y\n${name},0.412,17\nSmith,-1.083,52\nMüller,0.907,3\n`;
    expect(readMatrix(Buffer.from(table, "latin1")).encoding).toBe("windows-1252");
  },
);

describe("files as people save them", () => {
  const utf16 = (text: string) => Buffer.from(text, "utf16le");
  test.each(
    Object.entries({
      "a BOM": Buffer.from(`\ufeff${CLEAN}`),
      "a BOM in a string": `\ufeff${CLEAN}`,
      "UTF-16": utf16(`\ufeff${CLEAN}`),
      "UTF-16, big-endian": utf16(`\ufeff${CLEAN}`).swap16(),
      "Windows-1252 with en dashes": Buffer.from(`Gr\xf6\xdfe\n${CLEAN.replaceAll("-", "\x96")}`, "latin1"),
      CR: CLEAN.replaceAll("\n", "\r"),
      "CR CR LF": CLEAN.replaceAll("\n", "\r\r\n"),
      "blank rows": "\n0.5,-1.25,3\n,,\n  \n-0.004,12,6.5\n\n\n",
      "a title": `Layer 3 activations, 2024\n\n${CLEAN}`,
      "a padded title and a header": `My matrix,,\n,,\na,b,c\n${CLEAN}`,
      "a date as a title": `2024-05-01\n${CLEAN}`,
      "a title of as many words as columns": "My own matrix\n0.5 -1.25 3\n-0.004 12 6.5",
      "a title of as many words, one of them a number": "Layer 3 activations\n0.5 -1.25 3\n-0.004 12 6.5",
      "a padded footnote below labels": "x,0.5,-1.25,3\ny,-0.004,12,6.5\nFrom run 7,,,",
      "a title that is one word short": "My matrix\n0.5 -1.25 3\n-0.004 12 6.5",
      "a header with units": `x [0],x [1],x [2]\n${CLEAN}`,
      "a header with subscripts": `h[0],h[1],h[2]\n${CLEAN}`,
      "a header with a line break": `"first\nchannel",b,c\n${CLEAN}`,
      "special tokens as labels": "[CLS],0.5,-1.25,3\n[SEP],-0.004,12,6.5",
      "a footnote": `${CLEAN}\nSource: run 7\n`,
      "a table that starts at B2": ",,,\n,a,b,c\n,0.5,-1.25,3\n,-0.004,12,6.5",
      "a title of two cells over a table that starts at B2": ",My,matrix\n,0.5,-1.25,3\n,-0.004,12,6.5",
      "a column of remarks": "a,b,c,remark\n0.5,-1.25,3,checked\n-0.004,12,6.5,new",
      "a row of totals": "token,a,b,c\nx,0.5,-1.25,3\ny,-0.004,12,6.5\nTotal,0.496,10.75,9.5",
      "a last token that is the word total": "the,0.5,-1.25,3\ntotal,-0.004,12,6.5",
      "pandas' header in a number format": ",0.00,1.00,2.00\n0.00,0.5,-1.25,3\n1.00,-0.004,12,6.5",
      "a column without a name": ",,b,c\n0,0.5,-1.25,3\n1,-0.004,12,6.5",
      "a last column without a name": ",a,b,\nx,0.5,-1.25,3\ny,-0.004,12,6.5",
      "a stray NUL in a label": Buffer.from("one\0,0.5,-1.25,3\ntwo,-0.004,12,6.5"),
      "a shape as a title": `Shape: [2, 3]\n${CLEAN}`,
      "a channel that is named like an index": `pos,neg,other\n${CLEAN}`,
      "Python's prompts": ">>> x\narray([[0.5, -1.25, 3],\n       [-0.004, 12, 6.5]])\n>>> ",
      "trailing commas": "0.5,-1.25,3,\n-0.004,12,6.5,\n",
      "spaces after commas": '0.5, -1.25, "3"\n -0.004, 12, 6.5 ',
      "semicolons with decimal commas": "0,5;-1,25;3\n-0,004;12;6,5",
      "semicolons with decimal points": "0.5;-1.25;3\n-0.004;12;6.5",
      "tabs with decimal commas": "0,5\t-1,25\t3\n-0,004\t12\t6,5",
      "spaces with decimal commas": "0,5 -1,25 3\n-0,004 12 6,5",
      "tabs and spaces": "0.5\t-1.25  3\n-0.004 12\t\t6.5",
      "no-break spaces": "0.5\u00a0-1.25\u00a03\n-0.004\u00a012\u00a06.5",
      "Excel's sep line": "sep=;\n0,5;-1,25;3\n-0,004;12;6,5",
      "a Unicode minus": "5e−1,−1.25,3\n−0.004,12,6.5",
      "scientific notation": "5E-01,-1.25e+00,+3.\n-4e-3,1.2E1,.65e1",
      "scientific notation with commas": "5,0E-01;-1,25E+00;3\n-4E-03;12;6,5",
      "full-width digits": "０．５，－１．２５，３\n-0.004,12,6.5",
      Markdown: "| a | b | c |\n|---|:--:|--:|\n| 0.5 | -1.25 | 3 |\n| -0.004 | 12 | 6.5 |",
      "R's write.table": '"V1" "V2" "V3"\n"1" 0.500 -1.250 3.000\n"2" -0.004 12.000 6.500',
      "R's print": "       [,1]  [,2] [,3]\n[1,]  0.500 -1.25  3.0\n[2,] -0.004 12.00  6.5",
      "R's write.table of short numbers": '"V1" "V2" "V3"\n"1" 0.5 -1.25 3\n"2" -4e-3 12 6.5',
      "MATLAB's literal": "[0.5 -1.25 3; -0.004 12 6.5]",
      "MATLAB's literal with commas, over lines": "A = [0.5, -1.25, 3;\n     -0.004, 12, 6.5];",
      "MATLAB's display": "A =\n\n    0.5000   -1.2500    3.0000\n   -0.0040   12.0000    6.5000\n",
      "quotation marks as tokens, without quoting": '"\t0.5\t-1.25\t3\n"\t-0.004\t12\t6.5',
      "one such mark, in the last row": 'so,0.5,-1.25,3\n",-0.004,12,6.5',
      "a line break as a quoted token": 'token,a,b,c\n"\n",0.5,-1.25,3\nso,-0.004,12,6.5',
      "remarks on some rows": "a,b,c,remark\n0.5,-1.25,3,\n-0.004,12,6.5,new",
      "a code fence": "```python\nx = np.array([[0.5, -1.25, 3],  # first\n [-0.004, 12, 6.5],])\n```",
      "numbers as JSON strings": '[["0.5","-1.25","3"],["-0.004","12","6.5"]]',
      "a comment above JSON": `// layer 3\n${JSON.stringify({ rows: ROWS })}`,
      "pandas' header with exponents": ",0.0E+00,1.0E+00,2.0E+00\n0,0.5,-1.25,3\n1,-0.004,12,6.5",
      "JSON lines": "[0.5,-1.25,3]\n[-0.004,12,6.5]\n",
      "a tensor of normlab's": JSON.stringify({ shape: [2, 3], data: Float64Array.from(ROWS.flat()) }),
    }),
  )("%s", (_name, source) => {
    expect(rowsOf(source)).toEqual(ROWS);
  });

  test("grouped thousands, where they can mean only one thing", () => {
    expect(rowsOf("1.234,5;2 000,25")).toEqual([[1234.5, 2000.25]]);
    expect(rowsOf('"1,234.5","1,000,000"')).toEqual([[1234.5, 1e6]]);
  });

  test.each(["1,2,3\n4,5,6", "0,1,2\n3,4,5", "1 2 3\n2 4 6\n3 6 9", "0,1\n1,0", "1,2", "7", "0\n1\n2", "0 1 2"])(
    "whole numbers typed by hand lose no row or column: %j",
    (text) => {
      expect(rowsOf(text)).toEqual(text.split("\n").map((line) => line.split(/[ ,]/).map(Number)));
    },
  );

  test.each(["d0,d1,d2", "age,height,weight"])("a channel of whole numbers stays, under %s", (names) => {
    expect(rowsOf(`${names}\n7,0.125,1.5\n3,0.375,2.5\n9,0.625,3.5`).map(([first]) => first)).toEqual([7, 3, 9]);
  });

  test("any finite matrix survives every delimiter exactly", () => {
    const matrices = fc.integer({ min: 2, max: 5 }).chain((width) =>
      fc.array(fc.array(fc.double({ noNaN: true, noDefaultInfinity: true }), { minLength: width, maxLength: width }), {
        minLength: 1,
        maxLength: 5,
      }),
    );
    const forms = fc.constantFrom([",", "."], ["\t", "."], [" ", "."], [";", ","], ["\t", ","]);
    fc.assert(
      fc.property(matrices, forms, (rows, [delimiter, decimal]) => {
        const write = (value: number) => (Object.is(value, -0) ? "-0" : value.toExponential().replace(".", decimal));
        expect(rowsOf(rows.map((row) => row.map(write).join(delimiter)).join("\n"))).toEqual(rows);
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});

describe("what was read is stated", () => {
  test.each([
    [CLEAN, "table", "2 tokens × 3 channels"],
    [`a,b,c\n${CLEAN}`, "table", "2 tokens × 3 channels; header skipped"],
    [`My matrix\n${CLEAN}`, "table", "2 tokens × 3 channels; title skipped"],
    [
      fixtures.written["to_csv, decimal commas"],
      "table",
      "4 tokens × 6 channels; header skipped; index column skipped; decimal commas",
    ],
    ["1,2,\n3,4,", "table", "2 tokens × 2 channels; empty last column skipped"],
    ["[[1, 2]]\nShape: (1, 2)", "brackets", "1 token × 2 channels; text around the matrix skipped"],
    ["[1, 2]", "json", "1 token × 2 channels; a vector, read as one token"],
    [fixtures.written["tensor with a grad_fn"], "brackets", "4 tokens × 6 channels; batch of one unwrapped"],
    [Buffer.from(fixtures.npy[0].base64, "base64"), "npy", "4 tokens × 6 channels; float16 .npy"],
  ])("case %#", (source, format, description) => {
    expect(readMatrix(source)).toMatchObject({ format, description });
  });
});
