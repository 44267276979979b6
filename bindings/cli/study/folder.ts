// A study's folder. runs.jsonl keeps every run that was ever trained there, and all other files follow from it.
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { NormlabError, type StudyResult, type StudyRun } from "normlab";
import { csvText } from "../../../web/kit/csv.ts";
import { RUN_COLUMNS, runCells } from "../../../web/views/stability/study/tables.ts";
import { UsageError } from "../command.ts";

const JOURNAL = "runs.jsonl";
const VERSION_KEY = "normlab-study-run";
const VERSION = 1;
const RUNS = "runs.csv";
export const FINDINGS = ["summary.csv", "results.json", "table.tex", "figure.svg", "report.html"] as const;
export type Findings = Record<(typeof FINDINGS)[number], string>;

/** A kill may have cut a line short. Its run is then trained again. */
function runIn(line: string, path: string): StudyRun[] {
  let run: (StudyRun & { [VERSION_KEY]?: unknown }) | null;
  try {
    run = JSON.parse(line);
  } catch {
    return [];
  }
  if (run?.[VERSION_KEY] === VERSION) return [run];
  throw new NormlabError(
    "format",
    `${path} has a line that is no run of format ${VERSION}; it may need a later normlab`,
  );
}

export class StudyFolder {
  readonly earlier: StudyRun[];
  readonly #journal: string;
  #endsMidLine: boolean;

  /** Reads what is there, and writes nothing yet. */
  constructor(readonly path: string) {
    this.#journal = join(path, JOURNAL);
    if (existsSync(path) && !statSync(path).isDirectory())
      throw new UsageError(`--out must be a folder, and ${JSON.stringify(path)} is a file`);
    const isOurs = existsSync(this.#journal);
    const inTheWay = [RUNS, ...FINDINGS].find((name) => existsSync(join(path, name)));
    if (inTheWay && !isOurs)
      throw new UsageError(
        `${join(path, inTheWay)} would be overwritten, and there is no ${JOURNAL} to show that a study wrote it; give --out another folder`,
      );
    const text = isOurs ? readFileSync(this.#journal, "utf8") : "";
    this.#endsMidLine = text !== "" && !text.endsWith("\n");
    this.earlier = text.split("\n").flatMap((line) => runIn(line, this.#journal));
  }

  /** Takes away the findings of any earlier settings, which must not stand beside this study's runs. */
  begin(study: StudyResult): void {
    mkdirSync(this.path, { recursive: true });
    appendFileSync(this.#journal, this.#endsMidLine ? "\n" : "");
    this.#endsMidLine = false;
    for (const name of FINDINGS) rmSync(join(this.path, name), { force: true });
    this.#writeRuns(study);
  }

  add(run: StudyRun, engine: string): void {
    appendFileSync(this.#journal, `${JSON.stringify({ [VERSION_KEY]: VERSION, engine, ...run })}\n`);
    appendFileSync(join(this.path, RUNS), csvText([runCells(run, engine)]).replace("\ufeff", ""));
  }

  finish(study: StudyResult, findings: Findings): void {
    this.#writeRuns(study);
    for (const name of FINDINGS) this.#write(name, findings[name]);
  }

  #writeRuns({ runs, engine }: StudyResult): void {
    this.#write(RUNS, csvText([RUN_COLUMNS, ...runs.map((run) => runCells(run, engine))]));
  }

  /** A file is whole or absent, whenever the command is killed. */
  #write(name: string, text: string): void {
    const draft = join(this.path, ".writing");
    writeFileSync(draft, text);
    renameSync(draft, join(this.path, name));
  }
}
