import { type Component, type Makers, make } from "./file.ts";

/** The special tokens that stand round every text. */
export interface Template {
  before: number[];
  after: number[];
}

/** Version 1.0 names a special token, and version 2.0 gives its ids. */
interface Item {
  SpecialToken?: { id: string };
  ids?: number[];
  Sequence?: object;
  seq?: string;
}

const NONE: Template = { before: [], after: [] };
const bert = ({ cls, sep }: Record<"cls" | "sep", [string, number]>) => ({ before: [cls[1]], after: [sep[1]] });

const MAKERS: Makers<Template> = {
  ByteLevel: () => NONE,
  BertProcessing: bert,
  RobertaProcessing: bert,
  TemplateProcessing({ single, special_tokens }: { single: Item[]; special_tokens: Record<string, Item> }) {
    const idsOf = (item: Item) => (item.SpecialToken ? special_tokens[item.SpecialToken.id] : item)?.ids ?? [];
    const text = single.findIndex((item) => item.Sequence || item.seq);
    return { before: single.slice(0, text).flatMap(idsOf), after: single.slice(text + 1).flatMap(idsOf) };
  },
  Sequence: ({ processors }: { processors: Component[] }) => ({
    before: processors.toReversed().flatMap((entry) => template(entry).before),
    after: processors.flatMap((entry) => template(entry).after),
  }),
};

export const template = (entry: Component | null | undefined) => (entry ? make("post-processor", MAKERS, entry) : NONE);
