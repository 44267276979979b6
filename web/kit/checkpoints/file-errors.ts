import { type Lab, NormlabError } from "normlab";

type Files = { config?: File; tokenizer?: File; index?: File; weights?: readonly File[] };

/** What a path of the module, such as "weights[1]" or "config.hidden_act", is to the reader. */
function subjectOf(path: string, { weights = [], ...named }: Files): string | undefined {
  const [, option, shard, key] =
    /^(config|tokenizer|index|weights|the file)(?:\[(\d+)\])?(?:\.(.+))?$/.exec(path) ?? [];
  if (option === "config" || option === "tokenizer" || option === "index") {
    const name = named[option]?.name;
    return name && (key ? `${name}: ${key}` : name);
  }
  if (option === undefined) return undefined;
  const isOneFile = shard !== undefined || weights.length === 1;
  return isOneFile ? weights[Number(shard ?? 0)]?.name : `The set of ${weights[0]?.name} to ${weights.at(-1)?.name}`;
}

export async function textOf(file: File, lab: Lab): Promise<string> {
  const bytes = await file.arrayBuffer().catch((cause) => {
    throw new NormlabError("format", `${file.name} could not be read; it may have been moved or changed`, { cause });
  });
  return lab.readText(bytes).text;
}

/** Runs a call of the module, whose refusals name its options, and has them name these files. */
export async function namingFiles<T>(files: Files, call: () => Promise<T>): Promise<T> {
  try {
    return await call();
  } catch (cause) {
    const subject = cause instanceof NormlabError && subjectOf(cause.path ?? "", files);
    if (!subject) throw cause;
    const problem = cause.problem
      ?.replace(/^must be the contents of \S+, and /, "")
      .replace(/\bconfig\.(?!json)(\w+)/g, (_, key) => `${files.config?.name}'s ${key}`);
    throw new NormlabError(cause.code, `${subject} ${problem}`.replace(/[^.?]$/, "$&."), { cause });
  }
}
