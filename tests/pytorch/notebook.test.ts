import { join } from "node:path";
import { load } from "normlab";
import { expect, test } from "vitest";
import { root } from "../../tools/run/paths.ts";
import { python } from "./support.ts";

// The one file that reads values, since this Python has PyTorch and not anywidget.
const PROGRAM = `
import runpy, sys, torch
option = runpy.run_path(sys.argv[1])["Option"]("text", "a matrix", "", [])
columns = torch.tensor([[1, 0.5], [-2, 3], [4, 0.25]], requires_grad=True)
for tensor in [columns.T, columns.T.bfloat16(), columns.T[None].double()]:
    print(option.text_of("input", tensor))
`;

test("the Python package takes a tensor that has a gradient, is bf16 or is a batch of one", async () => {
  const lab = await load();
  const { stdout } = await python(["-c", PROGRAM, join(root, "bindings/python/normlab/_option.py")]);
  const tensors = stdout
    .trim()
    .split("\n")
    .map((text) => lab.readMatrix(text).tensor);
  expect(tensors).toEqual(Array(3).fill({ shape: [2, 3], data: Float64Array.of(1, -2, 4, 0.5, 3, 0.25) }));
});
