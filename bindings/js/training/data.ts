import crc32 from "crc-32";
import { describeCorpus, openCorpus } from "../api/corpus.ts";
import type { Core, CoreData, CorpusHandle, Split } from "../engine/core.ts";
import { unwrap } from "../engine/handles.ts";
import { limits } from "../limits.ts";
import { type Place, refuse, size } from "../schema.ts";
import type { Task, TextDescription, TrainingData } from "../types/experiments.ts";
import { TASKS } from "./tasks.ts";

export interface GivenData {
  text?: string | undefined;
  tokens?: { ids: Int32Array; vocab: number } | undefined;
  task?: Task | undefined;
  chains?: number | undefined;
  split?: Split | undefined;
}

/** What a run learns from. */
export interface Data {
  kind: TrainingData;
  description: TextDescription;
  /** Its ids are below this. */
  vocab: number;
  /** Tells it from other data of its kind. */
  checksum: number;
  /** Undefined for a task, which makes its own sequences. The holder must delete it. */
  corpus: CorpusHandle | undefined;
  /** The corpus, or the task. */
  source: CoreData;
}

export function kindOf(operation: string, given: GivenData): TrainingData {
  const [first, second] = (["text", "tokens", "task"] as const).filter((key) => given[key] !== undefined);
  if (second)
    refuse({ operation, name: second }, `must be left out, since ${first} is given: a run has one kind of data`);
  if (!first)
    refuse(
      { operation, name: "text" },
      'must be a string, got undefined; or give tokens, or task: "induction" or "chains"',
    );
  if (given.chains !== undefined && given.task !== "chains")
    refuse({ operation, name: "chains" }, 'must be left out, since it is only for task: "chains"');
  return given.task ?? (first as TrainingData);
}

/** Chains has a token for each position, so a task's vocabulary may depend on the model's context. */
export function taskVocabulary(operation: string, task: Task, context: unknown): string[] {
  return TASKS[task].vocabulary(size(limits.context)(context, { operation, name: "model.context" }));
}

export function openData(core: Core, operation: string, given: GivenData, context: unknown): Data {
  const kind = kindOf(operation, given);
  if (given.tokens) {
    const { ids, vocab } = given.tokens;
    const corpus = unwrap(operation, core.createCorpus(ids, vocab));
    corpus.split(given.split);
    return {
      kind,
      description: describeCorpus(corpus),
      vocab,
      checksum: crc32.buf(new Uint8Array(ids.buffer)),
      corpus,
      source: corpus,
    };
  }
  if (given.text !== undefined) {
    const utf8 = new TextEncoder().encode(given.text);
    const corpus = openCorpus(core, operation, utf8);
    corpus.split(given.split);
    const description = describeCorpus(corpus);
    return {
      kind,
      description,
      vocab: description.vocabulary.length,
      checksum: crc32.buf(utf8),
      corpus,
      source: corpus,
    };
  }
  const task = kind as Task;
  const vocabulary = taskVocabulary(operation, task, context);
  const vocab = vocabulary.length;
  const letterFrequencyLoss = Math.log(TASKS[task].answers.length);
  const description = { length: 0, distinctCharacters: vocab, letterFrequencyLoss, vocabulary };
  return {
    kind,
    description,
    vocab,
    checksum: 0,
    corpus: undefined,
    source: { task, chains: given.chains, split: given.split },
  };
}

/** Runs `use`, and frees the data if that throws. */
export function holding<T>(data: Data, use: () => T): T {
  try {
    return use();
  } catch (error) {
    data.corpus?.delete();
    throw error;
  }
}

function requireCharacters({ kind }: Data, place: Place): void {
  if (kind === "tokens") refuse(place, "has no meaning for a run on tokens, whose tokeniser is yours", "unsupported");
}

const ALLOWED = {
  text: "characters of the training text",
  induction: "the letters A to P",
  chains: "the letters A to H and positions in the context, with spaces between them",
};

export function encode(data: Data, text: string, place: Place): number[] {
  requireCharacters(data, place);
  const { vocabulary, distinctCharacters } = data.description;
  const ids = new Map(vocabulary.map((character, id) => [character, id]));
  const sharedToken = distinctCharacters > vocabulary.length ? vocabulary.length - 1 : undefined;
  const allowed = ALLOWED[data.kind as keyof typeof ALLOWED];
  return Array.from(
    data.kind === "chains" ? (text.match(/\S+/g) ?? []) : text,
    (character) =>
      ids.get(character) ??
      sharedToken ??
      refuse(place, `must use only ${allowed}, got ${JSON.stringify(character)}`, {
        expected: allowed,
        got: character,
      }),
  );
}

export function decode(data: Data, ids: ArrayLike<number>, place: Place): string {
  requireCharacters(data, place);
  return Array.from(ids, (id) => data.description.vocabulary[id]).join(data.kind === "chains" ? " " : "");
}
