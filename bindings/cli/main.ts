#!/usr/bin/env node
// The `normlab` command. Ctrl+C is left to the system, since a handler would have to wait for a call into the core.
import { NormlabError } from "normlab";
import { asError, quoteText } from "../../web/kit/index.ts";
import { version } from "../../web/widget/share/computed-figure.ts";
import { type Command, UsageError } from "./command.ts";
import { grade } from "./grade.ts";
import { run } from "./run.ts";
import { serve } from "./serve.ts";
import { study } from "./study.ts";

const commands = new Map<string, Command>([
  ["run", run],
  ["study", study],
  ["grade", grade],
  ["serve", serve],
]);

const HELP = `Usage: normlab <command> [options]

Measures what the position of a normalisation layer does to a transformer.

Commands:
${[...commands].map(([name, { summary }]) => `  ${name.padEnd(6)} ${summary}`).join("\n")}

"normlab <command> --help" describes one, and "normlab --version" prints the release.

Exit codes:
  0  Done
  1  The work failed, as when it does not fit in memory or a download breaks off
  2  The command, or what it was given to read, is wrong`;

async function main(args: string[]): Promise<void> {
  const [name, ...rest] = args[0] === "help" ? [...args.slice(1), "--help"] : args;
  const command = commands.get(name ?? "");
  if ([name, ...rest].some((arg) => arg === "--help" || arg === "-h")) console.log(command?.help ?? HELP);
  else if (name === "--version" || name === "-v") console.log(version);
  else if (command) await command.run(rest);
  else if (name === undefined) throw new UsageError(`name a command: ${[...commands.keys()].join(", ")}`);
  else throw new UsageError(`unknown command ${quoteText(name, [...commands.keys()])}`);
}

function fail(error: unknown): void {
  const [name = ""] = process.argv.slice(2);
  const isUsage = error instanceof UsageError;
  const isWrongInput = error instanceof NormlabError && ["invalid-argument", "format"].includes(error.code);
  console.error(`normlab: ${asError(error).message}`);
  if (isUsage) console.error(`See "normlab ${commands.has(name) ? `${name} ` : ""}--help".`);
  process.exitCode = isUsage || isWrongInput ? 2 : 1;
}

// A reader such as `head` closes its pipe once it has what it wants.
process.stdout.on("error", (error: NodeJS.ErrnoException) => error.code === "EPIPE" || fail(error));
process.stderr.on("error", () => {});
await main(process.argv.slice(2)).catch(fail);
