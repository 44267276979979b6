import { randomProgram } from "../api/random-programs.ts";

/** Wirings that a block which is a module makes hard: values that pass between blocks, and parameters that do. */
export const HARD_WIRINGS = {
  "a learned value that later blocks read": "if l == 0: a = learned(0.5, d)\nx = x + a * F(norm(x))",
  "parameters that nothing reads": "unused = ffn(x)\nx = x + F(norm(x)) + detach(linear(x))",
  "parts before and after the blocks":
    "y = attention(x)\nfor l in range(L):\n  if l: x = x + ffn(norm(x)) * y\nx = learned(2) * ffn(x) * l",
  "weights shared from outside, from a later block and after the blocks": `
early, late, last = shared(norm), shared(attention), shared(linear)
x = early(x, gain=2)
for l in range(L):
    if l == 0:
        wide = shared(ffn)
    if l > 0:
        x = x + late(early(x), sliding=False, gate=sigmoid(last(x, 1))) * vector([1 / sqrt(l)])
    x = x + wide(norm(x, affine=False))
x = x * last(x)`,
};

/** The first few random programs, by name. */
export const randomWirings = (count: number) =>
  Object.fromEntries(Array.from({ length: count }, (_, seed) => [`random program ${seed}`, randomProgram(seed)]));
