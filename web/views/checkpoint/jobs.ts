import { range } from "d3-array";
import { type CheckpointOptions, NormlabError, type Objective } from "normlab";
import { type Schematic, schematicOf } from "../../kit/circuit/schematic.ts";
import type { JobContext } from "../../kit/work.ts";
import { namingFiles, textOf } from "./file-errors.ts";
import { type Context, checkStream, type Description, held, type Pass, streamed } from "./measurer.ts";
import type { HubFiles, ModelFiles, TokenizerFiles } from "./model-files.ts";
import { readCharacters, readTokenizer, type Tokens } from "./tokenizer.ts";

export interface ModelSummary extends Description {
  tokenizerVocab: number;
  /** Why the tokenizer seems to be another model's, if it does. */
  tokenizerDoubt?: string | null;
  wiring?: Schematic;
}

/** Why a tokenizer seems to be another model's. One with more tokens than the model cannot be used at all. */
export interface Doubt {
  reason: string;
  canBeUsed: boolean;
}

/** A map's cells would otherwise be smaller than a pixel, and most of a saved result. */
const MAPPED_TOKENS = 128;

export function checkTokenizer(files: Omit<HubFiles, "weights">, { lab }: JobContext): Promise<void> {
  return namingFiles(files, async () => void (await readTokenizer(files, await textOf(files.config, lab), lab)));
}

async function openWeights(
  stream: Pick<CheckpointOptions, "config" | "weights" | "index">,
  { lab, signal, update }: Context,
) {
  const described = stream.config ? lab.describeCheckpoint({ config: stream.config, streamed: true }) : undefined;
  if (!described || described.fits)
    return held(
      await lab.loadCheckpoint({ ...stream, signal, onProgress: ({ loaded, total }) => update(loaded / total) }),
    );
  await checkStream(lab, stream);
  return streamed(lab, stream, described);
}

export async function openModel(files: ModelFiles, opening: Context) {
  const { lab } = opening;
  const named = <T>(call: () => Promise<T>) => namingFiles(files, call);
  const config = files.config && (await textOf(files.config, lab));
  const index = files.config && files.index && (await textOf(files.index, lab));
  const stream = { config, weights: files.weights, index };
  let tokenizer = await named(() =>
    files.config ? readTokenizer(files, config as string, lab) : readCharacters(files.weights[0], lab),
  );
  let measurer = await named(() => openWeights(stream, opening));
  const summary = (): ModelSummary => ({
    ...measurer.description,
    tokenizerVocab: tokenizer.vocab,
    tokenizerDoubt: tokenizer.doubt,
    wiring: schematicOf(lab, measurer.description.config),
  });
  /** Weights that only just fit leave no room for a long text. */
  function streamInstead(error: unknown): void {
    if (!(error instanceof NormlabError && error.code === "limit" && config) || measurer.description.isStreamed)
      throw error;
    measurer.dispose();
    measurer = streamed(lab, stream, measurer.description);
  }
  return {
    summary: (_: null) => summary(),
    profile: (pass: Pass, context: Context) =>
      named(() =>
        measurer.profile(pass, context).catch((error) => {
          streamInstead(error);
          return measurer.profile(pass, context);
        }),
      ),
    skip: (pass: Pass, context: Context) => named(() => measurer.skip(pass, context)),
    /** One head's weights, as `[query][key]`. */
    async attend({ head, ...pass }: Pass & { head: number }, context: Context): Promise<number[][]> {
      const { data } = await named(() => measurer.attend(pass, context));
      const count = pass.ids.length;
      const shown = range(Math.min(count, MAPPED_TOKENS));
      return shown.map((query) =>
        shown.map((key) => Number(data[(head * count + query) * count + key]?.toPrecision(4))),
      );
    },
    /** Returns why the files were not taken, if they seem to be another model's. Damaged ones throw. */
    async replaceTokenizer({
      despiteDoubt,
      ...files
    }: TokenizerFiles & { despiteDoubt: boolean }): Promise<Doubt | null> {
      try {
        const read = await readTokenizer(files, config as string, lab);
        if (read.doubt && read.doubt !== tokenizer.doubt && !despiteDoubt)
          return { reason: read.doubt, canBeUsed: true };
        tokenizer = read;
        return null;
      } catch (error) {
        const { message, cause } = error as Error & { cause?: NormlabError };
        if (cause?.operation !== "doubtAbout") throw error;
        return { reason: message, canBeUsed: false };
      }
    },
    tokenize({ text, limit }: { text: string; limit: number }): Tokens {
      const { context, vocab } = measurer.description.config;
      const tokens = text.trim() ? tokenizer.tokenize(text, Math.min(limit, context)) : undefined;
      if (!tokens?.ids.length)
        throw new NormlabError("invalid-argument", "The text is empty. Type a sentence for the models to read.");
      const foreign = tokens.ids.find((id) => !(id < vocab));
      if (foreign === undefined) return tokens;
      const problem = `tokenizer.json gives token ${foreign}, but the model has ${vocab} tokens`;
      throw new NormlabError("format", `${problem}; is it from another model?`);
    },
    dispose: () => measurer.dispose(),
  };
}

export async function openTwin(
  { file, model, ...twin }: { file?: File; model: Description; seed: number; objective: Objective },
  { lab }: JobContext,
) {
  const config = file ? await textOf(file, lab) : { model_type: "normlab", ...model.config };
  const { profile, skip, dispose } = model.isStreamed
    ? streamed(lab, { config, weights: "random", objective: twin.objective }, model)
    : held(lab.createRandomTwin({ ...twin, config }));
  return { profile, skip, dispose };
}
