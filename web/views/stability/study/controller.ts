import { html } from "lit";
import type { StudyRun } from "normlab";
import { formatCount, formatDuration, plural } from "../../../kit/charts/index.ts";
import {
  type Compute,
  type Controller,
  fileInput,
  openFileInput,
  problemText,
  type ViewHost,
} from "../../../kit/index.ts";
import { type Invitation, transport } from "../../../kit/training/transport.ts";
import type { Settings } from "../options.ts";
import type { Result } from "../result.ts";
import { looksOf } from "./charts.ts";
import { compute, openStudy, runsInWords, shareDone } from "./compute.ts";
import { isStudyFile, settingsFromFiles } from "./opening.ts";
import { fileOf, fileText, takesOwnText } from "./setup.ts";
import { texTable } from "./tex.ts";

export class StudyController implements Controller<Result> {
  /** Every run that this figure has trained or opened, by its key, so that a changed study trains only what is new. */
  readonly #runs = new Map<string, StudyRun>();
  #invitation: Invitation | null = null;

  constructor(private readonly host: ViewHost<Settings, Result>) {}

  update(kept: Result | null): void {
    this.#remember(kept);
    this.#invitation = kept ? null : this.#invite();
    this.host.ready(kept);
    if (this.host.settings.autoplay && !kept) this.host.compute(this.#task(true));
  }

  play(): void {
    if (!this.host.progress && !this.host.result?.finished) this.host.start(this.#task(true));
  }

  openFiles(files: File[]): boolean {
    const { host } = this;
    if (!files.some(isStudyFile) || !host.offers("study")) return false;
    settingsFromFiles(files, host)
      .then((settings) => host.change(settings))
      .catch((error) => host.downloads.refuseFile(problemText(error)));
    return true;
  }

  #remember(result: Result | null | undefined): void {
    for (const run of result?.study?.runs ?? []) this.#runs.set(run.key, run);
  }

  #task(reusesRuns: boolean): Compute<Settings, Result> {
    return (settings, computation) => {
      const progress: typeof computation.progress = (fraction, partial) => {
        this.#remember(partial);
        computation.progress(fraction, partial);
      };
      return compute(settings, { ...computation, progress }, reusesRuns ? [...this.#runs.values()] : []);
    };
  }

  #invite(): Invitation {
    const { settings, lab, work } = this.host;
    const study = openStudy(settings, lab);
    const [design, progress] = [study.result(), study.progress()];
    const reuse = this.#runs.size > 0 ? " Those that have been trained already are used again." : "";
    return {
      question: `Which is better than ${design.wirings[0]?.name}, and by how much?`,
      plan: `The study finds each wiring's best rate at ${plural(design.layers.length, "depth")}, and tests it on ${design.seeds} fresh seeds. That is ${runsInWords(progress)}: about ${formatDuration(progress.secondsLeft / work.cores)} here in your browser.${reuse}`,
      contenders: looksOf(design),
    };
  }

  async #saveFile(): Promise<void> {
    const { settings, downloads } = this.host;
    const file = fileOf(settings);
    await downloads.download("study.yaml", fileText(settings));
    // The text of a file that was opened is with the reader already.
    if (settings.study === "" && takesOwnText(file)) await downloads.download(file.data?.name ?? "", settings.text);
  }

  #fileButtons() {
    const { host } = this;
    const { settings, result } = host;
    const edit = (click: Event) => {
      // The button is about to go, and focus must not go with it.
      ((click.currentTarget as Element).previousElementSibling as HTMLElement).focus();
      host.change({ study: fileText(settings) });
    };
    const saveTable = () => result?.study && host.downloads.download("table.tex", texTable(result.study));
    return html`<div class="row study-files">
        <button type="button" @click=${() => this.#saveFile()}>Save the file</button>
        <button type="button" ?hidden=${settings.study !== "" || !host.offers("study")} @click=${edit}>Edit as a file</button>
        <button type="button" ?hidden=${!host.offers("study")} @click=${openFileInput}>Open</button>
        ${fileInput((files) => host.downloads.open(files), true)}
        <button type="button" ?hidden=${!result} @click=${() => host.downloads.saveResults()}>Save the results</button>
        <button type="button" ?hidden=${!result?.finished} @click=${saveTable}>Save the table</button>
      </div>`;
  }

  above() {
    const { host } = this;
    const { result, progress } = host;
    const done = result?.study?.runs.length ?? 0;
    const resting = result?.finished ? "Run again" : result ? "Continue" : "Start";
    const press = () => (host.progress ? host.cancel() : host.start(this.#task(!host.result?.finished)));
    return html`${transport(
      html`<button type="button" class="primary" @click=${press}>${progress ? "Cancel" : resting}</button>`,
      {
        fraction: result?.progress ? shareDone(result.progress) : Number(result?.finished === true),
        text: `${formatCount(done)} of ${plural(done + (result?.progress?.left ?? 0), "run")}`,
        secondsLeft: progress?.secondsLeft ?? null,
      },
      result || progress ? null : this.#invitation,
    )}${this.#fileButtons()}`;
  }

  below() {
    const study = this.host.result?.study;
    return study ? html`<details><summary>The method</summary><p class="note">${study.method}</p></details>` : html``;
  }
}
