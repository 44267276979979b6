// The program as the two `forward` methods of script/model.py.
import type { ParsedProgram } from "../engine/core.ts";
import { flowOf } from "./flow.ts";
import { statements, variable } from "./program-code.ts";
import { type Code, commaSeparated, suite } from "./python.ts";

const WORDS_OF_CALLS = ["norm", "attention", "ffn", "linear", "learned"];
const SPELLINGS: Record<string, string> = {
  tanh: "torch.tanh",
  sigmoid: "torch.sigmoid",
  relu: "torch.relu",
  detach: "torch.detach",
  sqrt: "math.sqrt",
  log: "math.log",
};

/** Gives the language's own names their values, where `reads` has them. */
function opening(reads: Set<string>, sizes: Record<string, string>): Code {
  const assign = (pairs: string[][]) =>
    pairs.length > 0 && [0, 1].map((side) => commaSeparated(pairs.map((pair) => pair[side]))).join(" = ");
  const words = WORDS_OF_CALLS.filter((word) => reads.has(word));
  return [
    words.length > 0 && "calls = Calls(self, x)",
    assign(words.map((word) => [word, `calls.${word}`])),
    assign(Object.entries(sizes).filter(([name]) => reads.has(name))),
  ];
}

export function forwardCode(program: ParsedProgram): Record<"functions" | "block" | "model", Code> {
  const [before, block, after] = [flowOf(program.before), flowOf(program.block), flowOf(program.after)];
  const results = [...new Set(["x", ...block.maySet])].filter(
    (name) => name === "x" || block.reads.has(name) || after.reads.has(name),
  );
  // A result that the block may leave as it is has to be handed in too.
  const inputs = [...new Set([...results, ...before.maySet, ...block.maySet])].filter(
    (name) => name === "x" || block.reads.has(name) || (results.includes(name) && !block.alwaysSets.has(name)),
  );
  const unset = inputs.filter((name) => name !== "x" && !before.alwaysSets.has(name));
  const names = (list: string[]) => commaSeparated(list.map(variable));
  const parameters = [...inputs.filter((name) => !unset.includes(name)), ...unset];
  const signature = parameters.map((name) => variable(name) + (unset.includes(name) ? "=None" : ""));

  const sizes = { L: "self.config.layers", d: "self.config.width" };
  const outside = new Set([...before.reads, ...after.reads, "L"]);
  return {
    functions: Object.entries(SPELLINGS).map(
      ([name, spelling]) => (outside.has(name) || block.reads.has(name)) && `${name} = ${spelling}`,
    ),
    block: suite(
      `def forward(${commaSeparated("self", signature)}):`,
      opening(block.reads, { l: "self.l", ...sizes }),
      statements(program.block),
      `return ${names(results)}`,
    ),
    model: [
      opening(outside, sizes),
      unset.map((name) => `${variable(name)} = None`),
      statements(program.before),
      suite("for l in range(L):", `${names(results)} = self.blocks[l](${names(parameters)})`),
      statements(program.after),
    ],
  };
}
