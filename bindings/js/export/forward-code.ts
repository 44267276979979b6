// The program as the two `forward` methods of script/model.py.
import type { ParsedProgram } from "../engine/core.ts";
import type { LanguageFunction } from "../types/placement.ts";
import { flowOf } from "./flow.ts";
import { Printer } from "./program-code.ts";
import { type Code, commaSeparated, suite } from "./python.ts";

/** These need the stage's parameters or its device, so they are methods of script/stage.py's Calls. */
const isOfCalls = (row: LanguageFunction) =>
  ["norm", "sublayer", "matrix", "numbers"].includes(row.class) || row.name === "shared";

const definition = ({ name, class: kind, pytorch }: LanguageFunction) =>
  pytorch !== "" && `${name} = ${kind === "curve" ? `elementwise(${pytorch})` : pytorch}`;

/** Gives the language's own names their values, where `reads` has them. */
function opening(functions: LanguageFunction[], reads: Set<string>, sizes: Record<string, string>): Code {
  const assign = (pairs: string[][]) =>
    pairs.length > 0 && [0, 1].map((side) => commaSeparated(pairs.map((pair) => pair[side]))).join(" = ");
  const words = functions.filter((row) => isOfCalls(row) && reads.has(row.name)).map(({ name }) => name);
  return [
    words.length > 0 && "calls = Calls(self, x)",
    assign(words.map((word) => [word, `calls.${word}`])),
    assign(Object.entries(sizes).filter(([name]) => reads.has(name))),
  ];
}

export function forwardCode(
  program: ParsedProgram,
  table: LanguageFunction[],
): Record<"functions" | "block" | "model", Code> {
  const [before, block, after] = [flowOf(program.before), flowOf(program.block), flowOf(program.after)];
  // A name that the program assigns to anywhere is a variable everywhere.
  const functions = table.filter(({ name }) => ![before, block, after].some(({ maySet }) => maySet.has(name)));
  const printer = new Printer();
  const results = [...new Set(["x", ...block.maySet])].filter(
    (name) => name === "x" || block.reads.has(name) || after.reads.has(name),
  );
  // A result that the block may leave as it is has to be handed in too.
  const inputs = [...new Set([...results, ...before.maySet, ...block.maySet])].filter(
    (name) => name === "x" || block.reads.has(name) || (results.includes(name) && !block.alwaysSets.has(name)),
  );
  const unset = inputs.filter((name) => name !== "x" && !before.alwaysSets.has(name));
  const names = (list: string[]) => commaSeparated(list.map((name) => printer.variable(name)));
  const parameters = [...inputs.filter((name) => !unset.includes(name)), ...unset];
  const signature = parameters.map((name) => printer.variable(name) + (unset.includes(name) ? "=None" : ""));

  const sizes = { L: "self.config.layers", d: "self.config.width" };
  const outside = new Set([...before.reads, ...after.reads, "L"]);
  return {
    functions: functions.filter(({ name }) => outside.has(name) || block.reads.has(name)).map(definition),
    block: suite(
      `def forward(${commaSeparated("self", signature)}):`,
      opening(functions, block.reads, { l: "self.l", ...sizes }),
      printer.statements(program.block),
      `return ${names(results)}`,
    ),
    model: [
      opening(functions, outside, sizes),
      unset.map((name) => `${printer.variable(name)} = None`),
      printer.statements(program.before),
      suite("for l in range(L):", `${names(results)} = self.blocks[l](${names(parameters)})`),
      printer.statements(program.after),
    ],
  };
}
