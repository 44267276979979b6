// A reader edits, runs, cancels, resets, undoes, reloads and shares at random, on every view. A model of the history
// says what must then be on screen. NORMLAB_FUZZ lengthens the sequences, and NORMLAB_SEED picks others.
import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { checkpoints } from "../api/checkpoint/files.ts";
import { generator } from "../api/fuzz.ts";
import { cardAt, pickFolder } from "./checkpoint-cards.ts";
import { copied, useSite } from "./harness.ts";
import { installReader } from "./kept-work-reader.ts";

const site = useSite();
const SEED = Number(process.env.NORMLAB_SEED ?? 1);
const ROUNDS = process.env.NORMLAB_FUZZ ? 8 : 1;
/** Each round has all of these, in an order of its own. */
const ACTIONS = "edit edit edit edit mistype run run cancel reset undo undo undo redo reload share".split(" ");

const MODEL = "layers=2&width=8&context=4&batch-size=1";
const SIZES = { layers: ["1", "2", "3"], seed: ["0", "1"] };
/** A small figure of each view, and what the reader may type in its boxes. */
const FIGURES: Record<string, [query: string, edits: Record<string, string[]>]> = {
  attention: [`${MODEL}&steps=3`, SIZES],
  block: ["", { seed: ["0", "1", "2"] }],
  checkpoint: ["model-a=files&model-b=files&text=the", { text: ["the", "a tern", "the end"], seed: ["0", "1"] }],
  decomposition: ["layers=2&width=8", SIZES],
  depth: [`${MODEL}&steps=3`, SIZES],
  designer: [
    `${MODEL}&seeds=1&steps=3&rivals=pre`,
    { ...SIZES, "design-program": ["x = x + F(x)", "x = norm(x + F(x))"], "design-name": ["Mine", "Ours"] },
  ],
  geometry: ["", { vector: ["1,1,1", "1,2,3", "0,0,1"] }],
  gradients: [`${MODEL}&seeds=1`, SIZES],
  growth: ["layers=2", SIZES],
  guess: ["", { removed: ["1", "2,3", "none"] }],
  highway: [`${MODEL}&steps=3`, SIZES],
  init: ["layers=2&width=8&seeds=1&matrix-width=8", SIZES],
  precision: ["layers=2&width=8", SIZES],
  stability: ["width=8&context=4&steps=3&depths=1&rates=0.01", { steps: ["3", "4"], seed: ["0", "1"] }],
  "stability&mode=study": ["width=8&context=4&batch-size=1&steps=3&depths=1&seeds=2", { steps: ["3", "4"] }],
  train: [`${MODEL}&steps=3&runs=pre`, { ...SIZES, steps: ["3", "5"] }],
};

/** What is on screen. `results` has the figure's and its inner figure's, each as JSON, and null while there is none. */
interface Seen {
  /** A refusal or a question, of which there should be none. */
  notice?: string;
  settings: Record<string, string>;
  typed: Record<string, string>;
  results: ({ json: string; isFinished: boolean } | null)[];
  /** Whether a race on show can still be saved. */
  hasWeights: boolean;
}

const withoutResults = ({ settings, typed }: Seen) => ({ settings, typed });

/** A result may have been added or carried on since, but a finished one is just as it was. */
function expectKept(now: Seen, before: Seen): void {
  for (const [index, result] of before.results.entries()) {
    if (result) expect(now.results[index], "a result has gone").toBeTruthy();
    if (result?.isFinished) expect(now.results[index]).toEqual(result);
  }
}

// A view that has no row above fails here.
const views = new Set([...readdirSync(new URL("../../web/views", import.meta.url)), ...Object.keys(FIGURES)]);

test.each([...views])("nothing is lost in %s", async (view) => {
  const [query, edits] = FIGURES[view];
  const below = generator(SEED + [...view].reduce((sum, letter) => sum + letter.charCodeAt(0), 0));
  const pick = <T>(items: T[]) => items[below(items.length)];
  const page = await site.open(`embed.html?view=${view}&${query}&exact`, { before: installReader });
  const reader = (action: string, ...given: unknown[]) =>
    page.evaluate((name, rest) => window.reader[name](...rest), action, given);
  const look = (): Promise<Seen> => reader("look");

  const start = await look();
  let [past, now, future]: [Seen[], Seen, Seen[]] = [[], start, []];
  /** What has been on screen since the results were last discarded, by its settings. */
  let visited = new Map<string, Seen>();

  /** A change of the settings is always a step. */
  async function after(isStep = false): Promise<Seen> {
    const before = now;
    now = await look();
    const hasChanged = JSON.stringify(now.settings) !== JSON.stringify(before.settings);
    if (isStep || hasChanged) [past, future] = [[...past, before], []];
    return before;
  }

  async function move(direction: "Undo" | "Redo") {
    const [from, to] = direction === "Undo" ? [past, future] : [future, past];
    expect(await reader("choose", direction)).toBe(from.length > 0);
    const expected = from.pop() ?? now;
    if (expected !== now) to.push(now);
    now = await look();
    expect(withoutResults(now)).toEqual(withoutResults(expected));
    expectKept(now, expected);
    visited = new Map();
  }

  const actions = {
    async edit() {
      const [id, values] = pick(Object.entries(edits));
      const text = pick(values);
      await reader("type", id, text);
      // The reader has typed over what a box had refused. Only the designer's editor keeps each text.
      if (id !== "design-program") delete now.typed[id];
      const before = await after(id === "design-program" && "design-program" in now.typed);
      const earlier = visited.get(JSON.stringify(now.settings));
      if (earlier) expectKept(now, earlier);
      if (id === "design-name" && before.results[1]) expect(now.results[1], "naming lost the race").toBeTruthy();
      if (id === "steps" && before.hasWeights && Number(text) > Number(before.settings.steps))
        expect([now.hasWeights, now.results[0] !== null]).toEqual([true, true]);
    },
    async mistype() {
      const id = view === "designer" ? "design-program" : pick(Object.keys(edits).filter((each) => each !== "text"));
      const text = `x = ${below(1e9)} *`;
      await reader("type", id, text);
      expectKept(await look(), await after(view === "designer"));
      expect(now.typed[id]).toBe(text);
    },
    async run() {
      if (view === "checkpoint" && !now.results[0]) {
        await pickFolder(page, "modelA", `${checkpoints}gpt2`);
        await cardAt(page, "modelA", "loaded");
      }
      const pressed = await reader("press", "Play", "Replay", "Start", "Continue", "Run again", "Train", "Race it");
      const before = await after(pressed === "Replay");
      expect(now.results[pressed === "Race it" ? 1 : 0]?.isFinished).toBe(true);
      if (view === "train") expect(now.hasWeights).toBe(true);
      if (pressed === "Run again") expectKept(now, before);
    },
    async cancel() {
      const pressed = await reader("interrupt");
      const before = await after(pressed === "Replay");
      if (pressed === "Replay") visited = new Map();
      else expectKept(now, before);
    },
    async reset() {
      await reader("choose", "Reset");
      await after(true);
      expect(withoutResults(now)).toEqual(withoutResults(start));
      visited = new Map();
    },
    undo: () => move("Undo"),
    redo: () => move("Redo"),
    async reload() {
      await page.reload();
      const before = now;
      now = await look();
      expect(withoutResults(now)).toEqual(withoutResults(before));
      const isRestored = await reader("can", "Undo");
      expect(isRestored || JSON.stringify(withoutResults(now)) === JSON.stringify(withoutResults(start))).toBe(true);
      [past, future, visited] = [isRestored ? [{ ...start, results: [] }] : [], [], new Map()];
    },
    async share() {
      const inFile: Seen = await reader("lookAtFile");
      expect({ ...inFile, hasWeights: false }).toEqual({ ...now, hasWeights: false });

      const link = new URL(await copied(page, () => reader("choose", "Copy link"))).searchParams;
      const { "design-program": program, ...leftOut } = now.typed;
      const design = program ? { design: expect.stringContaining(`{${program}}`) } : {};
      expect(Object.fromEntries(link)).toMatchObject({ ...now.settings, ...design });
      expect(/leaves out text/.test(await reader("toast"))).toBe(Object.keys(leftOut).length > 0);
    },
  };

  const done: string[] = [];
  for (let round = 0; round < ROUNDS; round++)
    for (const waiting = [...ACTIONS]; waiting.length > 0; ) {
      done.push(...waiting.splice(below(waiting.length), 1));
      await actions[done.at(-1)]().catch((error) => {
        throw Object.assign(error, { message: `After ${done.join(", ")} (seed ${SEED}): ${error.message}` });
      });
      expect(now.notice, `after ${done.join(", ")}`).toBeUndefined();
      visited.set(JSON.stringify(now.settings), now);
    }
  while (past.length > 0) await move("Undo");
  expect(now.settings).toEqual(start.settings);
});
