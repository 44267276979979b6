import { availableParallelism } from "node:os";
import { type ParseArgsConfig, parseArgs } from "node:util";
import { asError, quoteText } from "../../web/kit/index.ts";

type Options = NonNullable<ParseArgsConfig["options"]>;
type Parsed<Given extends Options> = ReturnType<typeof parseArgs<{ options: Given; allowPositionals: true }>>;

/** A subcommand of `normlab`: one file here, and one row in main.ts. */
export interface Command {
  /** One line for the list of commands. */
  summary: string;
  /** All that `--help` prints. */
  help: string;
  run(args: string[]): Promise<void>;
}

/** The command was typed wrongly. It ends with exit code 2, and points at `--help`. */
export class UsageError extends Error {}

function parse<Given extends Options>(args: string[], options: Given): Parsed<Given> {
  try {
    return parseArgs({ args, options, allowPositionals: true });
  } catch (error) {
    const { message } = asError(error);
    const unknown = /^Unknown option '(.*?)'/.exec(message)?.[1];
    const known = Object.keys(options).map((name) => `--${name}`);
    throw new UsageError(unknown ? `unknown option ${quoteText(unknown, known)}` : message);
  }
}

/** `options` are those of Node's `parseArgs`, and `run` gets what that returns. */
export function defineCommand<const Given extends Options>(
  command: Omit<Command, "run"> & { options: Given; run(given: Parsed<Given>): Promise<void> },
): Command {
  return { ...command, run: (args) => command.run(parse(args, command.options)) };
}

export const jobsOption = { type: "string", default: String(availableParallelism()) } as const;

export function readJobs(jobs: string): number {
  if (!/^[1-9]\d{0,2}$/.test(jobs)) throw new UsageError(`--jobs must be from 1 to 999, got ${quoteText(jobs)}`);
  return Number(jobs);
}
