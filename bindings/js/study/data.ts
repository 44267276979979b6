import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import { modelPaths } from "../api/corpus.ts";
import type { Core } from "../engine/core.ts";
import { unwrap } from "../engine/handles.ts";
import { refuse } from "../schema.ts";
import { type GivenData, openData } from "../training/data.ts";
import type { StudiedWiring, StudyDesign, StudyTrainer } from "./types.ts";

const operation = "study";

export const digestOf = (bytes: Uint8Array) => bytesToHex(sha256(bytes)).slice(0, 24);

/** What planning needs of a study's data, whether the module holds that or the trainer does. */
export interface StudyData {
  vocab: number;
  description: StudyDesign["data"];
  /** Refuses a context that the data cannot fill. */
  testPart(context: number): Pick<StudiedWiring, "testSequences" | "letterPairLoss">;
  close(): void;
}

export function ownData(
  core: Core,
  given: GivenData & { heldOut: number },
  chains: number | undefined,
  context: number,
): StudyData {
  const split = { part: "test", sequences: given.heldOut } as const;
  const { kind, vocab, description, source, corpus } = openData(core, operation, { ...given, chains, split }, context);
  const digest = given.task
    ? ""
    : digestOf(given.tokens ? new Uint8Array(given.tokens.ids.buffer) : utf8ToBytes(given.text ?? ""));
  return {
    vocab,
    description: { kind, length: description.length, digest },
    testPart(context) {
      unwrap(operation, core.requireContext(source, context), modelPaths(operation));
      return {
        testSequences: corpus?.heldOutCount(context) ?? given.heldOut,
        letterPairLoss: corpus ? unwrap(operation, corpus.letterPairLoss(context)) : Number.NaN,
      };
    },
    close: () => corpus?.delete(),
  };
}

export function trainersData(
  given: GivenData & { heldOut: number },
  { length, vocab, digest }: NonNullable<StudyTrainer["tokens"]>,
): StudyData {
  const place = { operation, name: "trainer.tokens" };
  if (given.text !== undefined || given.tokens || given.task)
    refuse(place, "must be left out of a study that has data");
  return {
    vocab,
    description: { kind: "tokens", length, digest },
    testPart(context) {
      const windows = Math.floor((Math.floor(length / 10) - 1) / context);
      if (windows < 1) refuse(place, `must have at least ${10 * (context + 1)} ids, got ${length}`);
      return { testSequences: Math.min(given.heldOut, windows), letterPairLoss: Number.NaN };
    },
    close() {},
  };
}
