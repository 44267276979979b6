import { distance } from "fastest-levenshtein";

/** What papers and other libraries call things, by their name here. */
const SYNONYMS: Readonly<Record<string, string>> = {
  pre: "preln prenorm prelayernorm",
  post: "postln postnorm postlayernorm",
  sandwich: "peri periln perinorm sandwichnorm sandwichln",
  branch: "olmo olmo2 respostnorm reorderednorm",
  deepnorm: "deepnet",
  mix: "mixln",
  lns: "layernormscaling",
  hyper: "statichyperconnections shc",
  "hyper-dynamic": "hyperconnections dynamichyperconnections hc dhc",
  "mhc-dynamic": "dynamicmhc",
  attnres: "attentionresiduals fullattnres",
  "attnres-block": "blockattnres blockattentionresiduals",
  "value-residual": "resformer",
  looped: "universal universaltransformer",
  none: "nonorm off",
  layer: "layernorm ln",
  rms: "rmsnorm",
  dyt: "dynamictanh",
  rope: "rotary",
  xavier: "glorot",
  "gelu-tanh": "gelunew gelupytorchtanh",
  f32: "float32 fp32 float",
  f64: "float64 fp64 double",
  fp16: "float16 half",
  bf16: "bfloat16",
  layers: "depth blocks nlayer nlayers numlayers",
  width: "dim dmodel nembd",
  heads: "nhead nheads numheads",
  hidden: "dff ffnwidth intermediatesize",
  context: "blocksize seqlen sequencelength",
  vocab: "vocabsize",
  learningRate: "lr",
  batchSize: "batch",
  norm: "ln layernorm rmsnorm normalize normalise",
  attention: "attn mha selfattention",
  ffn: "mlp ff feedforward",
  detach: "stopgradient stopgrad sg",
  learned: "param parameter",
  cat: "concat concatenate",
  split: "chunk",
  mean: "avg average",
  silu: "swish",
};

const bare = (word: string) => word.toLowerCase().replace(/[^a-z0-9]/g, "");

/** Letters that changed places or were doubled, or in a long word one that is wrong or missing. */
function isSlipOfTheHand(typed: string, name: string): boolean {
  const letters = (word: string) => [...word.replace(/(.)\1+/g, "$1")].sort().join("");
  return (
    letters(typed) === letters(name) || (name.length > 5 && typed.length <= name.length && distance(typed, name) < 2)
  );
}

/**
 * The known word that `word` is a synonym or a slip of, if there is one. In `mathematics` one letter makes another
 * function, as in sin and min or sqrt and rsqrt, so there a near word is not enough.
 */
export function meant(word: string, known: readonly string[], mathematics = false): string | undefined {
  const typed = bare(word.slice(0, 100));
  const synonym = known.find((name) => Object.hasOwn(SYNONYMS, name) && SYNONYMS[name]?.split(" ").includes(typed));
  if (synonym) return synonym;
  // Two letters that have changed places count as two slips.
  const allowed = Math.max(typed.length < 4 ? 1 : 2, Math.floor(typed.length / 4));
  let best: { name: string; slips: number } | undefined;
  for (const name of known) {
    const other = bare(name);
    // Of names that are equally near, one that starts alike wins: "f16" is to suggest "fp16", not "bf16".
    const slips = distance(typed, other) + (other[0] === typed[0] ? 0 : 0.5);
    const isNear = Math.floor(slips) <= allowed && slips < Math.min(typed.length, other.length);
    if (!isNear || (mathematics && !isSlipOfTheHand(typed, other))) continue;
    if (slips < (best?.slips ?? Number.POSITIVE_INFINITY)) best = { name, slips };
  }
  return best?.name;
}

/** The end of a message, or nothing where any guess would be far-fetched. */
export function suggestion(word: string, known: readonly string[], mathematics = false): string {
  const name = meant(word, known, mathematics);
  return name === undefined ? "" : `; did you mean "${name}"?`;
}
