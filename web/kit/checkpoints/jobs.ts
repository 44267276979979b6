import { range } from "d3-array";
import {
  type CheckpointOptions,
  type CheckpointProgress,
  NormlabError,
  type Objective,
  type ResolvedConfig,
} from "normlab";
import { type Schematic, schematicOf } from "../circuit/schematic.ts";
import type { JobContext } from "../work.ts";
import { labelled, measureDepth } from "./depth.ts";
import { namingFiles, textOf } from "./file-errors.ts";
import { type Context, checkStream, type Description, held, type Pass, streamed } from "./measurer.ts";
import type { HubFiles, ModelFiles, TokenizerFiles } from "./model-files.ts";
import { readCharacters, readTokenizer, type Tokens } from "./tokenizer.ts";

export interface ModelSummary extends Description {
  /** Its own wiring, as a rewiring. */
  program?: string;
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
const GUESSES = 5;

const ownConfig = (config: ResolvedConfig) => ({ model_type: "normlab", ...config });

/** Rows of equal length. The few tokens that are over are left out. */
function inRows(ids: number[], context: number): number[][] {
  const rows = Math.ceil(ids.length / context);
  const length = Math.floor(ids.length / rows);
  return range(rows).map((row) => ids.slice(row * length, (row + 1) * length));
}

export function checkTokenizer(files: Omit<HubFiles, "weights">, { lab }: JobContext): Promise<void> {
  return namingFiles(files, async () => void (await readTokenizer(files, await textOf(files.config, lab), lab)));
}

async function openWeights(
  stream: Pick<CheckpointOptions, "config" | "weights" | "index">,
  { lab, signal, update }: Context,
) {
  const own = stream.config ? undefined : await checkStream(lab, stream);
  const config = own ? ownConfig(own.config) : (stream.config as string);
  if (!lab.describeCheckpoint({ config, streamed: true }).fits)
    return streamed(lab, stream, own ?? (await checkStream(lab, stream)));
  const onProgress = ({ loaded, total }: CheckpointProgress) => update(loaded / total);
  return held(await lab.loadCheckpoint({ ...stream, signal, onProgress }));
}

export async function openModel(files: ModelFiles, opening: Context) {
  const { lab } = opening;
  const named = <T>(call: () => Promise<T>) => namingFiles(files, call);
  const config = files.config && (await textOf(files.config, lab));
  const index = files.config && files.index && (await textOf(files.index, lab));
  const stream = { config, weights: files.weights, index };
  // A tokenizer is refused before the weights are read, and a file's own vocabulary is trusted only after that.
  const given = files.tokenizer && (await named(() => readTokenizer(files as TokenizerFiles, config, lab)));
  let measurer = await named(() => openWeights(stream, opening));
  let tokenizer = given ?? (await named(() => readCharacters(files.weights[0] as File, lab)));
  const { program } = lab.describeCheckpoint({ config: ownConfig(measurer.description.config), streamed: true });
  const summary = (): ModelSummary => ({
    ...measurer.description,
    program,
    tokenizerVocab: tokenizer.vocab,
    tokenizerDoubt: tokenizer.doubt,
    wiring: schematicOf(lab, measurer.description.config),
  });
  /** Weights that only just fit leave no room for a long text. */
  const withRoom = <T>(measure: () => Promise<T>) =>
    named(() =>
      measure().catch((error) => {
        const lacksRoom = error instanceof NormlabError && error.code === "limit" && error.line === undefined;
        if (!lacksRoom || measurer.description.isStreamed) throw error;
        measurer.dispose();
        measurer = streamed(lab, stream, measurer.description);
        return measure();
      }),
    );
  function tokenize(text: string, limit: number): Tokens {
    const { vocab } = measurer.description.config;
    const tokens = text.trim() ? tokenizer.tokenize(text, limit) : undefined;
    if (!tokens?.ids.length)
      throw new NormlabError("invalid-argument", "The text is empty. Type a sentence for the models to read.");
    const foreign = tokens.ids.find((id) => !(id < vocab));
    if (foreign === undefined) return tokens;
    const problem = `tokenizer.json gives token ${foreign}, but the model has ${vocab} tokens`;
    throw new NormlabError("format", `${problem}; is it from another model?`);
  }
  return {
    summary: (_: null) => summary(),
    async profile(pass: Pass, context: Context) {
      const { objective, config } = measurer.description;
      const top = objective === "language-model" ? Math.min(GUESSES, config.vocab) : undefined;
      const { predictions, ...measured } = await withRoom(() => measurer.profile({ ...pass, top }, context));
      return {
        ...measured,
        guesses: predictions?.[0]?.map((guesses) => guesses.map(labelled(tokenizer.labels))) ?? [],
      };
    },
    async depthUse({ text, limit }: { text: string; limit: number }, context: Context) {
      const { ids, truncated } = tokenize(text, limit);
      const inputs = inRows(ids, measurer.description.config.context);
      const [first = []] = inputs;
      const measured = await measureDepth({
        program,
        inputs: first,
        targets: first.slice(1),
        labels: tokenizer.labels,
        depthUse: () => withRoom(() => measurer.depthUse({ inputs, depthUse: true }, context)),
        lossUnder: async (program) =>
          (
            await named(() =>
              measurer.depthUse({ inputs, program, depthUse: { only: [] } }, { ...context, update() {} }),
            )
          ).loss,
      });
      return { ...measured, passage: { inputs, truncated } };
    },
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
        const read = await readTokenizer(files, config, lab);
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
    tokenize: ({ text, limit }: { text: string; limit: number }) =>
      tokenize(text, Math.min(limit, measurer.description.config.context)),
    dispose: () => measurer.dispose(),
  };
}

export async function openTwin(
  { file, model, ...twin }: { file?: File; model: Description; seed: number; objective: Objective },
  { lab }: JobContext,
) {
  const config = file ? await textOf(file, lab) : ownConfig(model.config);
  const { profile, skip, dispose } = model.isStreamed
    ? streamed(lab, { config, weights: "random", objective: twin.objective }, model)
    : held(lab.createRandomTwin({ ...twin, config }));
  return { profile, skip, dispose };
}
