import { html, nothing } from "lit";
import { formatCount, formatList, type Look, plural } from "../../kit/charts/index.ts";
import {
  type Compute,
  type Controller,
  fileInput,
  openFileInput,
  problemText,
  Runner,
  type ViewHost,
} from "../../kit/index.ts";
import { scrubberOf, slider } from "../../kit/training/scrubber.ts";
import { type Invitation, transport } from "../../kit/training/transport.ts";
import { runCards } from "./cards.ts";
import { type Experiment, experimentButtons, settingsOfExperiment } from "./experiments.ts";
import { raceSteps, type Settings } from "./options.ts";
import { Race, withoutNames, withoutSteps } from "./race.ts";
import { recordedSteps } from "./records.ts";
import type { Result } from "./result.ts";
import { describeRuns } from "./run-looks.ts";
import { fileName, openSavedRun } from "./saved-run.ts";
import { pytorch } from "./scripts.ts";

/** Once the reader has pressed Play, a new setting restarts a race that is estimated to be no longer than this. */
const RESTART_SECONDS = 60;

const TASKS_IN_WORDS = {
  text: "",
  induction: "Each sequence is a new cycle of symbols, to be carried on. ",
  chains: "Each position points at an earlier one, and the model must name the letter that those links lead to. ",
};

function invitation(settings: Settings, canEditRuns: boolean): Invitation {
  const { runs, layers, task } = settings;
  const depths = [...new Set(runs.map((run) => run.layers ?? layers))].sort((a, b) => a - b);
  const deep = formatList([...depths.slice(0, -1).map(formatCount), plural(depths.at(-1) ?? layers, "layer")]);
  const models = `${plural(runs.length, task === "text" ? "character model" : "model")} of ${deep}`;
  return {
    question: runs.length > 1 ? "Which of these will learn?" : "Will it learn?",
    plan:
      `The race trains ${models} for ${plural(raceSteps(settings), "step")}, here in your browser. ` +
      TASKS_IN_WORDS[task] +
      (canEditRuns
        ? "Runs that differ in placement or optimiser alone see the same batches, and start from the same matrices."
        : ""),
    contenders: describeRuns(runs),
  };
}

export class RaceController implements Controller<Result> {
  /** The one on show. Null for a result whose models are gone. */
  private race: Race | null = null;
  /** Those that hold models: the last to have been started, and one before it. */
  private races: Race[] = [];
  /** Still set when a race has finished, until a pause or a reset. */
  private wantsPlay = false;
  private stepsAsked = 0;
  private problem = "";
  /** What became of the last file that the reader opened. */
  private opened: { note: string; failed: boolean } | null = null;
  private readonly opener = new Runner(() => {});

  constructor(private readonly host: ViewHost<Settings, Result>) {}

  update(kept: Result | null, mayRestart: boolean): void {
    const { host } = this;
    const wasPlaying = mayRestart && this.wantsPlay;
    this.stop();
    const source = kept ?? host.earlier((settings) => withoutNames(withoutSteps(settings)));
    this.race = this.races.find((race) => source && race.hasMade(source) && race.canFollow(host.settings)) ?? null;
    const result = kept ?? host.earlier(withoutNames);
    this.wantsPlay = wasPlaying && (this.race !== null || host.seconds <= RESTART_SECONDS);
    if (this.race && !this.race.standsAt(kept)) {
      host.start(this.drive);
      return;
    }
    host.ready(result);
    if (this.wantsPlay) this.play();
    else if (host.settings.autoplay && !result)
      host.compute((settings, computation) => {
        this.wantsPlay = true;
        return this.drive(settings, computation);
      });
  }

  stop(): void {
    this.race = null;
    this.wantsPlay = false;
    this.stepsAsked = 0;
    this.problem = "";
    this.opened = null;
    this.opener.clear();
  }

  /** The race on show gives way only once the file's run stands ready. */
  openTensors(file: File): void {
    const { host } = this;
    const refuse = (error: unknown) => `Could not open ${file.name}: ${problemText(error).replace(/[^.?]$/, "$&.")}`;
    this.opener.run({
      work: ({ signal }) => openSavedRun(file, host.settings, host.work, signal).catch(refuse),
      done: (outcome) => {
        if (typeof outcome !== "string") {
          this.stop();
          host.change(outcome.changes);
          host.discard();
          host.ready(this.hold(outcome.race).result);
        }
        this.opened =
          typeof outcome === "string" ? { note: outcome, failed: true } : { note: outcome.note, failed: false };
        host.refresh();
      },
    });
  }

  /** A drag starts and leaves many races, which must not push out one that the reader has paused or finished. */
  private hold(race: Race): Race {
    const spared = this.races.find(({ hasRested }) => hasRested) ?? this.races[0];
    for (const other of this.races) if (other !== spared) other.close();
    this.races = spared ? [race, spared] : [race];
    this.race = race;
    return race;
  }

  private try(experiment: Experiment): void {
    this.host.change(settingsOfExperiment(experiment));
    // An experiment that has been run before comes back as it ended.
    if (!this.host.result?.finished) this.play();
  }

  /** Whether what is on show can only be run again from its start. */
  private get isOver(): boolean {
    const { result, progress } = this.host;
    return !progress && result !== null && (result.finished || !this.race);
  }

  private get playing(): boolean {
    return this.wantsPlay && this.host.progress !== null;
  }

  private reset(): void {
    this.stop();
    this.host.discard();
  }

  private replay(): void {
    this.reset();
    this.play();
  }

  /** Goes on, or where the models are gone starts again. A race that has finished stays as it is. */
  play(): void {
    if (this.host.result?.finished && !this.host.progress) return;
    if (this.isOver) this.reset();
    this.wantsPlay = true;
    this.opened = null;
    this.carryOn();
  }

  pause(): void {
    this.wantsPlay = false;
    this.host.refresh();
  }

  private step(): void {
    if (this.isOver) return;
    if (!this.playing) this.stepsAsked++;
    this.wantsPlay = false;
    this.carryOn();
  }

  private carryOn(): void {
    if (this.host.progress) this.host.refresh();
    else this.host.start(this.drive);
  }

  /** Runs rounds for as long as the reader wants them. */
  private readonly drive: Compute<Settings, Result> = async (settings, { signal, progress }) => {
    const race = this.race ?? this.hold(new Race(this.host.work));
    const rests = ({ finished }: Result) => finished || !(this.wantsPlay || this.stepsAsked > 0);
    try {
      for (;;) {
        const steps = this.wantsPlay ? race.stepsPerRound : this.stepsAsked;
        this.stepsAsked = 0;
        let result = await race.advance(settings, steps);
        if (!signal.aborted && rests(result)) result = await race.standstill();
        signal.throwIfAborted();
        if (rests(result)) return result;
        progress(result.step / raceSteps(settings), result);
      }
    } catch (error) {
      if (signal.aborted) throw error;
      race.close();
      this.races = this.races.filter((other) => other !== race);
      // So that Retry runs it again.
      [this.race, this.wantsPlay] = [null, true];
      throw error;
    }
  };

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
      html`<button type="button" class="primary" @click=${() => (this.playing ? this.pause() : this.isOver ? this.replay() : this.play())}>
          ${playing ? "Pause" : isOver ? "Replay" : "Play"}
        </button>
        <button type="button" aria-disabled=${isOver} @click=${() => this.step()}>Step</button>
        <button type="button" aria-disabled=${!result && !race} @click=${() => this.reset()}>Reset</button>
        <button type="button" class="quiet" part="run-files" @click=${openFileInput}>Open a run…</button>
        ${fileInput(([file]) => file && this.openTensors(file))}`,
      {
        fraction: result?.finished ? 1 : step / steps,
        text: `Step ${formatCount(step)} of ${formatCount(steps)}`,
        secondsLeft: (playing && host.progress?.secondsLeft) || null,
      },
      result ? null : invitation(settings, host.offers("runs")),
    );
    const hasMaps =
      settings.heatMap === "wiring" ? result?.runs.some((run) => run.wiringCalls) : settings.heatMap !== "none";
    const scrubs = result && host.offers("atStep") && hasMaps;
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
            const { label } = describeRuns(settings.runs)[index] as Look;
            await host.downloads.download(fileName(label, step, kind), content);
          })),
    });
    return html`${cards}${this.problem ? html`<p class="problem" role="alert">${this.problem}</p>` : nothing}`;
  }
}
