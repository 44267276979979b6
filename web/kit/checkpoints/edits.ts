// The usual edits of a rewiring, as changes to its text, so that they add to each other and to what the reader typed.
// Blocks count from 0. An edit gives undefined where the program has no place for it.

const LOOP = /^for l in range\(L\):\s*(#.*)?$/;
const CHOICE = /^b = blocks\[(l|order\[l\])\]$/;
const ORDER = /^order = \[([\d, ]+)\]$/;
/** As in `x = x + b.ffn(b.norm2(x))`. */
const PRE_NORM = /^(\s*)x = x \+ (b\.\w+)\((b\.norm\d+)\(x\)\)$/;
const NORM = /\b(?:b\.norm\d+|outside\.norm\d+|final_norm)(?=\()/g;

interface Sections {
  before: string[];
  /** The line that names the block `b`, if the loop starts with one. */
  choice: string[];
  /** The rest of the loop, without its indent. */
  body: string[];
  after: string[];
}

const indented = (lines: readonly string[]) => lines.map((line) => line && `    ${line}`);

function split(program: string): Sections | undefined {
  const lines = program.trimEnd().split(/\r?\n/);
  const start = lines.findIndex((line) => LOOP.test(line));
  if (start < 0) return undefined;
  const next = lines.findIndex((line, index) => index > start && /^[^\s#]/.test(line));
  const end = next < 0 ? lines.length : next;
  const loop = lines.slice(start + 1, end);
  const indent = /^\s*/.exec(loop.find((line) => /^\s*[^\s#]/.test(line)) ?? "")?.[0] ?? "";
  const body = loop.map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line.trim()));
  const choice = CHOICE.test(body[0] ?? "") ? body.splice(0, 1) : [];
  return { before: lines.slice(0, start), choice, body, after: lines.slice(end) };
}

function edit(program: string, change: (sections: Sections) => Partial<Sections> | undefined): string | undefined {
  const sections = split(program);
  const changed = sections && change(sections);
  if (!changed) return undefined;
  const { before, choice, body, after } = { ...sections, ...changed };
  return [...before, "for l in range(L):", ...indented([...choice, ...body]), ...after].join("\n");
}

/** A name that the program does not use yet. */
function freshName(program: string, name: string): string {
  const used = new Set(program.match(/\w+/g));
  let number = 1;
  while (used.has(number > 1 ? name + number : name)) number++;
  return number > 1 ? name + number : name;
}

export const dropBlocks = (program: string, blocks: readonly number[]) =>
  edit(program, ({ body }) => ({ body: [`if l not in [${blocks.join(", ")}]:`, ...indented(body)] }));

export const repeatBlock = (program: string, block: number) =>
  edit(program, ({ body }) => ({
    body: [`for ${freshName(program, "turn")} in range(2 if l == ${block} else 1):`, ...indented(body)],
  }));

export const swapBlocks = (program: string, first: number, second: number, layers: number) =>
  edit(program, ({ before, choice }) => {
    const listed = before.flatMap((line) => ORDER.exec(line)?.[1] ?? []).at(-1);
    const isOrdered = choice[0]?.includes("order") === true;
    if (choice.length === 0 || (isOrdered ? !listed : /\border\b/.test(program))) return undefined;
    const order = listed?.split(",").map(Number) ?? Array.from({ length: layers }, (_, block) => block);
    const swapped = order.with(first, order[second] as number).with(second, order[first] as number);
    return {
      before: [...before.filter((line) => !ORDER.test(line)), `order = [${swapped.join(", ")}]`],
      choice: ["b = blocks[order[l]]"],
    };
  });

/** The block and the next both read the same stream, and their updates are added. */
export const runInParallel = (program: string, block: number) =>
  edit(program, ({ body }) => {
    const [start, first] = [freshName(program, "start"), freshName(program, "first")];
    return {
      body: [
        `if l == ${block}: ${start} = x`,
        `if l == ${block + 1}: ${first}, x = x, ${start}`,
        ...body,
        `if l == ${block + 1}: x = x + ${first} - ${start}`,
      ],
    };
  });

export const moveNorms = (program: string) =>
  edit(program, ({ body }) =>
    body.some((line) => PRE_NORM.test(line))
      ? { body: body.map((line) => line.replace(PRE_NORM, "$1x = $3(x + $2(x))")) }
      : undefined,
  );

export const normsIn = (program: string) => [...new Set(program.replace(/#.*/g, "").match(NORM))];

/** `norm` is one of `normsIn`. A block's norm goes from every block, or from the one that is given. */
export function removeNorm(program: string, norm: string, block?: number): string {
  const start = program.lastIndexOf(`${norm}(`);
  if (start < 0) return program;
  let [end, depth] = [start + norm.length, 0];
  do depth += Number(program[end] === "(") - Number(program[end++] === ")");
  while (depth > 0 && end < program.length);
  const call = program.slice(start, end);
  const argument = call.slice(norm.length + 1, -1);
  const bare = /^[\w.]+(\([^()]*\))?$/.test(argument) ? argument : `(${argument})`;
  const replaced = block === undefined ? bare : `(${argument} if l == ${block} else ${call})`;
  return removeNorm(program.slice(0, start), norm, block) + replaced + program.slice(end);
}

/** After every block, so that nothing can write it again. */
export const zeroChannel = (program: string, channel: number) =>
  edit(program, ({ before, body }) => {
    const keep = freshName(program, "keep");
    return {
      before: [...before, `${keep} = vector([i != ${channel} for i in range(d)])`],
      body: [...body, `x = x * ${keep}`],
    };
  });
