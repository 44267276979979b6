import type { Lab } from "normlab";
import { generator } from "./fuzz.ts";
import { RandomValues, STREAM, type ValueOptions } from "./random-values.ts";

const indented = (lines: string[]) => lines.map((line) => `    ${line}`);

/** A wiring program that the engine accepts at any even width, with any of the language's forms. */
export function randomProgram(seed: number, options: ValueOptions = {}): string {
  const below = generator(seed);
  const random = new RandomValues(below, options);
  const stream = (depth: number) => random.value(STREAM, depth);
  let names = 0;

  /** Bounded, so that no draw overflows or loses the loss's digits. */
  const update = (name = random.pick(random.named(STREAM)), depth = 2) =>
    random.either(
      () => `${name} ${random.pick(["+=", "-="])} tanh(${stream(depth)})`,
      () => `${name} = norm(${name} + ${stream(depth)})`,
      () => `${name} *= sigmoid(${random.value({ perToken: below(3) > 0, width: random.pick(["d", "1"]) }, depth)})`,
    );

  function newValue(): string[] {
    const [name, shape] = [`v${names++}`, below(2) ? STREAM : random.shape()];
    const line = `${name} = tanh(${random.value(shape, below(3))})`;
    random.values.set(name, shape);
    return [line];
  }

  function newList(): string[] {
    const name = `xs${names++}`;
    const list = random.either(
      () => "[x] * 2",
      () => `[x, ${stream(1)}]`,
      () => `split(${random.value({ perToken: true, width: "2 * d" }, 1)}, 2)`,
    );
    random.streamLists.add(name);
    return [`${name} = ${list}`, ...useOfList(name)];
  }

  function newShared(): string[] {
    const [name, word] = [`f${names++}`, random.pick(["norm", "linear", "attention", "ffn"])];
    const keywords = random.partKeywords(word, () => random.number());
    const call = (input: string) => `${name}(${input}${keywords})`;
    random.shared.push(call);
    return [`${name} = shared(${word})`, `x = x + tanh(${call(stream(0))} - ${call(`tanh(${stream(0)})`)})`];
  }

  /** A list that is made before the blocks may grow from each to the next. */
  function useOfList(list = random.pick([...random.streamLists])): string[] {
    const scores = () => random.pick([`learned(0.5, len(${list}))`, `cat([mean(s * x) for s in ${list}])`]);
    return random.either(
      () => [`${list} += [tanh(${stream(1)})]`, `x = blend(softmax(${scores()}), ${list})`],
      () => [`${list} = ${list}[1:] + [tanh(${stream(1)})]`, `x = x + sum(${list}) / len(${list})`],
      () => [`${list} = [s + tanh(x) / i for i, s in enumerate(${list}[::-1], 1)]`, `x = x - ${list}[0] / 2`],
      () => [`for i, s in enumerate(${list}[-2:]):`, `    x = x + s * sigmoid(${stream(1)}) / (i + 2)`],
      () => [`a, b = ${list}[:2]`, `x, ${list} = (x + a) / 2, [b, x]`],
      () => [
        `rows = split(sinkhorn(${random.value({ perToken: below(2) > 0, width: "4" }, 1)}, 3), 2)`,
        `${list} = [blend(row, [${list}[0], x]) for row in rows]`,
        `x = norm(${list}[0] + 2 * ${list}[1])`,
      ],
    );
  }

  function statement(): string[] {
    const branches = () => {
      const test = random.pick(["l == 0", "0 < l < L or not d", "l % 2", "l in (0, 2)"]);
      return [`if ${test}:`, `  ${update("x")}`, "else:", `  ${update("x")}`];
    };
    return random.either(
      () => [update()],
      () => [update()],
      () => [`for j in ${random.pick(["range(2)", "1, 2"])}:`, `    ${update("x", 1)}`],
      names < 5 && newValue,
      names < 5 && newList,
      names < 5 && newShared,
      random.streamLists.size > 0 && (() => useOfList()),
      random.inBlock && branches,
    );
  }

  const statements = (most: number) => Array.from({ length: below(most + 1) }, statement).flat();

  function sublayers(): string[] {
    random.inSublayer = true;
    const lines = [...statements(2), `x = x + F(${random.pick(["norm", "tanh"])}(${stream(below(3))}))`];
    random.inSublayer = false;
    return lines;
  }

  const block = () => [...statements(1), "for F in attention, ffn:", ...indented(sublayers()), ...statements(1)];

  const form = below(4);
  random.inBlock = form < 2;
  if (form < 2) return (form === 0 ? sublayers() : block()).join("\n");

  // Lists and shared functions from before the loop pass from block to block, which is the hard case for the export.
  const before = [...statements(1), ...random.either(newValue, newList, newShared)];
  random.inBlock = true;
  const carried = [
    ...[...random.streamLists].flatMap(useOfList),
    ...random.shared.map((call) => `x = x + tanh(${call("x")})`),
  ];
  return [...before, "for l in range(L):", ...indented([...carried, ...block()]), ...statements(1), update("x")].join(
    "\n",
  );
}

/** The language's functions and keywords that fewer than five of the programs use. */
export function rareWords(lab: Lab, programs: string[]): string[] {
  const callable = lab.functions().filter(({ usage }) => usage);
  const words = new Set(callable.flatMap(({ name, keywords }) => [`${name}(`, ...keywords.map((word) => `${word}=`)]));
  const uses = (word: string) => programs.filter((program) => program.match(/\w+[(=]/g).includes(word)).length;
  return [...words].filter((word) => uses(word) < 5);
}
