import { html, nothing } from "lit";
import { formatCount, formatList, type Look, plural } from "../../kit/charts/index.ts";
import { type Controller, fileInput, openFileInput, problemText, type ViewHost } from "../../kit/index.ts";
import { scrubberOf, slider } from "../../kit/training/scrubber.ts";
import { type Invitation, transport } from "../../kit/training/transport.ts";
import { runCards } from "./cards.ts";
import { Race } from "./compute.ts";
import { type Experiment, experimentButtons, settingsOfExperiment } from "./experiments.ts";
import { raceSteps, type Settings } from "./options.ts";
import { type Result, recordedSteps } from "./result.ts";
import { describeRuns } from "./run-looks.ts";
import { fileName, openSavedRun } from "./saved-run.ts";
import { pytorch } from "./scripts.ts";

/** Once the reader has pressed Play, a new setting restarts a race that is estimated to be no longer than this. */
const RESTART_SECONDS = 60;

function invitation(settings: Settings, canEditRuns: boolean): Invitation {
  const { runs, layers, task } = settings;
  const depths = [...new Set(runs.map((run) => run.layers ?? layers))].sort((a, b) => a - b);
  const deep = formatList([...depths.slice(0, -1).map(formatCount), plural(depths.at(-1) ?? layers, "layer")]);
  const models = `${plural(runs.length, task === "text" ? "character model" : "model")} of ${deep}`;
  return {
    question: runs.length > 1 ? "Which of these will learn?" : "Will it learn?",
    plan:
      `The race trains ${models} for ${plural(raceSteps(settings), "step")}, here in your browser. ` +
      (task === "induction" ? "Each sequence is a new cycle of symbols, to be carried on. " : "") +
      (canEditRuns
        ? "Runs that differ in placement or optimiser alone see the same batches, and start from the same matrices."
        : ""),
    contenders: describeRuns(runs),
  };
}

export class RaceController implements Controller<Result> {
  /** Null for a result that was kept or saved, whose models are gone. */
  private race: Race | null = null;
  /** Still set when a race has finished, until a pause or a reset. */
  private wantsPlay = false;
  private stepsAsked = 0;
  /** The race that has a round under way. */
  private driven: Race | null = null;
  private problem = "";
  /** What became of the last file that the reader opened. */
  private opened: { note: string; failed: boolean } | null = null;
  /** Goes up with every change of mind, which a file that is still being read must not undo. */
  private turn = 0;

  constructor(private readonly host: ViewHost<Settings, Result>) {}

  update(kept: Result | null): void {
    const goesOn = this.wantsPlay && this.host.seconds <= RESTART_SECONDS;
    this.stop();
    this.host.ready(kept);
    if (kept ? goesOn && !kept.finished : goesOn || this.host.settings.autoplay) this.play();
    else this.wantsPlay = goesOn;
  }

  stop(): void {
    this.race?.close();
    this.race = null;
    this.wantsPlay = false;
    this.stepsAsked = 0;
    this.problem = "";
    this.opened = null;
    this.turn++;
  }

  /** The race on show gives way only once the file's run stands ready. */
  async openTensors(file: File): Promise<void> {
    const { host } = this;
    const turn = ++this.turn;
    try {
      const { race, changes, note } = await openSavedRun(file, host.settings, host.work);
      if (turn !== this.turn) return race.close();
      this.stop();
      host.change(changes);
      this.race = race;
      this.opened = { note, failed: false };
      host.ready(race.result);
    } catch (error) {
      if (turn !== this.turn) return;
      this.opened = {
        note: `Could not open ${file.name}: ${problemText(error).replace(/[^.?]$/, "$&.")}`,
        failed: true,
      };
      host.refresh();
    }
  }

  private try(experiment: Experiment): void {
    this.host.change(settingsOfExperiment(experiment));
    // An experiment that has been run before comes back as it ended.
    if (!this.host.result?.finished) this.play();
  }

  /** Whether what is on show can only be run again from its start. */
  private get isOver(): boolean {
    return this.race ? this.race.result?.finished === true : this.host.result !== null;
  }

  private get playing(): boolean {
    return this.wantsPlay && !this.isOver;
  }

  private get wantsSteps(): boolean {
    return !this.isOver && (this.wantsPlay || this.stepsAsked > 0);
  }

  private reset(): void {
    this.stop();
    this.host.ready(null);
  }

  private play(): void {
    if (this.isOver) this.reset();
    this.wantsPlay = true;
    this.opened = null;
    void this.drive();
  }

  private pause(): void {
    this.wantsPlay = false;
    this.host.refresh();
  }

  private step(): void {
    if (this.isOver) return;
    if (!this.playing) this.stepsAsked++;
    this.wantsPlay = false;
    void this.drive();
  }

  /** Runs rounds for as long as the reader wants them. A race that is closed meanwhile reports nothing more. */
  private async drive(): Promise<void> {
    this.race ??= new Race(this.host.settings, this.host.work);
    const { race } = this;
    this.host.running(null);
    if (this.driven === race) return;
    this.driven = race;
    try {
      let result = race.result;
      while (this.wantsSteps) {
        const steps = this.wantsPlay ? race.stepsPerRound : this.stepsAsked;
        this.stepsAsked = 0;
        result = await race.advance(steps);
        if (!this.wantsSteps) result = await race.standstill();
        if (this.race !== race) return;
        this.host.running(null, result ?? undefined);
      }
      this.host.ready(result);
    } catch (error) {
      if (this.race !== race) return;
      this.stop();
      this.host.fail(error, () => this.play());
    } finally {
      if (this.driven === race) this.driven = null;
    }
  }

  /** A failed export must not cost the reader the race. */
  private async takeHome(action: () => unknown): Promise<void> {
    const { race } = this;
    try {
      await action();
      this.problem = "";
    } catch (error) {
      if (this.race === race) this.problem = problemText(error);
    }
    this.host.refresh();
  }

  above() {
    const { host, race, playing, isOver, opened } = this;
    const { result, settings } = host;
    const [step, steps] = [result?.step ?? 0, raceSteps(settings)];
    const buttons = transport(
      html`<button type="button" class="primary" @click=${() => (this.playing ? this.pause() : this.play())}>
          ${playing ? "Pause" : isOver ? "Replay" : "Play"}
        </button>
        <button type="button" aria-disabled=${isOver} @click=${() => this.step()}>Step</button>
        <button type="button" aria-disabled=${!result && !race} @click=${() => this.reset()}>Reset</button>
        <button type="button" class="quiet" part="run-files" @click=${openFileInput}>Open a run…</button>
        ${fileInput(([file]) => file && this.openTensors(file))}`,
      {
        fraction: result?.finished ? 1 : step / steps,
        text: `Step ${formatCount(step)} of ${formatCount(steps)}`,
        secondsLeft: playing ? (race?.secondsLeft ?? null) : null,
      },
      result ? null : invitation(settings, host.offers("runs")),
    );
    const scrubs = result && host.offers("atStep") && settings.heatMap !== "none";
    // An experiment sets every option, which is not for a figure whose author has chosen its controls.
    const experiments = host.offers("runs") && host.offers("optimizer");
    return html`${experiments ? experimentButtons(settings, (experiment) => this.try(experiment)) : nothing}${buttons}
      ${opened ? html`<p class="opened ${opened.failed ? "problem" : "note"}" role="alert">${opened.note}</p>` : nothing}
      ${scrubs ? slider(scrubberOf(recordedSteps(result), settings.atStep, (to) => host.change(to))) : nothing}`;
  }

  below() {
    const { host, race } = this;
    const { settings, result } = host;
    const cards = runCards(settings, result, {
      script: (run) =>
        this.takeHome(() => {
          const { scripts, text } = pytorch({ ...settings, runs: [run] }, host.lab);
          host.downloads.showScript("This run as a PyTorch script", scripts.join(), text);
        }),
      file:
        race &&
        ((index, kind) =>
          this.takeHome(async () => {
            const { step, content } = await race.file(index, kind);
            const { label } = describeRuns(race.settings.runs)[index] as Look;
            await host.downloads.download(fileName(label, step, kind), content);
          })),
    });
    return html`${cards}${this.problem ? html`<p class="problem" role="alert">${this.problem}</p>` : nothing}`;
  }
}
