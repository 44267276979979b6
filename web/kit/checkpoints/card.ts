import { css, html, nothing } from "lit";
import { formatBytes, formatList } from "../charts/index.ts";
import { fileInput, openFileInput, problemText, type ViewHost } from "../index.ts";
import { problemOf, progressOf, setAsideStatus, sizeText, statusOf } from "./card-text.ts";
import { listedBytes } from "./catalogue.ts";
import { Chooser } from "./chooser.ts";
import { droppedFiles } from "./dropped-files.ts";
import { HubLoad } from "./hub-load.ts";
import type { Load } from "./load.ts";
import { isModelFile, NEEDED_FILES } from "./model-files.ts";
import { type ModelKey, type SourceOptions, type SourceSettings, settingsFor } from "./options.ts";
import type { Slot } from "./slot.ts";
import { NO_MODEL, OWN_FILES } from "./source.ts";

export const cardStyles = css`
  .models { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 17rem), 1fr)); gap: 0.75rem; }
  .model, .model .beside, .model .analysis { display: flex; flex-direction: column; gap: 0.5rem; min-width: 0; }
  .model.dragged { outline: 2px dashed var(--colour-accent); }
  .model p { overflow-wrap: anywhere; }
  .model > .row { margin-top: auto; }
  .model .beside, .model .analysis { padding-top: 0.5rem; border-top: 1px solid var(--colour-border); }
  .cache { margin-top: 0.5rem; }
  .introduction { max-width: 46rem; margin-top: 1rem; }
  .introduction ul { margin: 0.25rem 0 0.75rem; padding-left: 1.25rem; }
`;

type Action = [label: string, act: () => void];

const button = ([label, act]: Action, kind = "") =>
  html`<button type="button" class=${kind} ?hidden=${!label} @click=${act}>${label}</button>`;
const alert = (problem: string) => (problem ? html`<p class="problem" role="alert">${problem}</p>` : nothing);

/** The interface of one slot. */
export class Card {
  readonly #chooser: Chooser;
  #dragged = false;
  /** Of a pick that held none of a model's files, for as long as the card stays as it was. */
  #stray: { problem: string; load: Load; step: string } | undefined;

  constructor(
    readonly key: ModelKey,
    readonly slot: Slot,
    private readonly host: ViewHost<SourceSettings, unknown>,
    private readonly options: SourceOptions,
  ) {
    this.#chooser = new Chooser(key, host, options);
  }

  /** `work` shows the measurements of its model. */
  render(work: unknown) {
    const { key, host, options } = this;
    const { chosen, candidate, setAside } = this.slot;
    const isOwn = chosen.source.id === OWN_FILES;
    if (!host.offers(key) && chosen.source.id === NO_MODEL && setAside.length === 0) return nothing;
    const takesFiles = host.offers(key) || isOwn;
    const stray = this.#stray?.load === chosen && this.#stray.step === chosen.state.step && this.#stray.problem;
    const chooser = this.#chooser.render();
    // A click that ends the typing of an id changes the button's role, so the role is looked up at the click.
    const main: Action = [this.#action()[0], () => this.#action()[1]()];
    return html`<div class="card model ${this.#dragged ? "dragged" : ""}" role="group" aria-label=${options[key].label}
      data-model=${key} data-step=${chosen.state.step}
      @dragover=${takesFiles ? this.#drag : nothing} @dragleave=${this.#drag} @drop=${takesFiles ? this.#drop : nothing}>
      ${chooser}
      <p class="note" role="status">${statusOf(chosen)}</p>
      ${this.#progress(chosen)} ${alert(stray || problemOf(chosen))}
      <div class="row">
        ${button(main, chosen.isHeld ? "" : "primary")}
        <button type="button" class=${isOwn ? "" : "quiet"} ?hidden=${!takesFiles} @click=${openFileInput}>Pick files…</button>
        ${fileInput(this.#add, true)}
        ${button([chosen.model && chosen.originalFiles ? "Back to its own tokenizer" : "", () => chosen.restoreTokenizer()], "quiet")}
      </div>
      ${this.#doubted(chosen)}
      ${work}
      ${candidate ? this.#candidate(candidate) : nothing} ${setAside.map((load) => this.#setAside(load))}
    </div>`;
  }

  #progress({ state }: Load) {
    const progress = progressOf(state);
    if (!progress) return nothing;
    return html`<progress aria-label="${this.options[this.key].label}: ${state.step}" .value=${progress.fraction}></progress>
      <p class="note">${progress.text}</p>`;
  }

  #doubted(load: Load) {
    if (!load.doubted) return nothing;
    const { reason, canBeUsed, files } = load.doubted;
    return html`<div class="beside doubted">
      ${alert(reason)}
      <p class="note">The model keeps its own. To load the other model, pick the rest of its files.</p>
      <div class="row">
        ${button([canBeUsed ? "Use it anyway" : "", () => load.replaceTokenizer(files, true)])}
        ${button(["Discard it", () => load.takeDoubted()], "quiet")}
      </div>
    </div>`;
  }

  #candidate(load: Load) {
    return html`<div class="beside candidate" data-step=${load.state.step}>
      <p class="note" role="status">Your new files take its place once they have loaded. ${statusOf(load)}</p>
      ${this.#progress(load)} ${alert(problemOf(load))}
      <div class="row">${button(["Discard the new files", () => this.slot.discard(load)])}</div>
    </div>`;
  }

  #setAside(load: Load) {
    const back = () => this.host.change(settingsFor(load.source, this.key));
    const canReturn = this.host.offers(this.key) || load.source.id === this.slot.chosen.source.id;
    return html`<div class="beside set-aside" data-step=${load.state.step}>
      <p class="note">${setAsideStatus(load)}</p>
      <div class="row">
        ${button([canReturn ? "Go back to it" : "", back])} ${button(["Discard it", () => this.slot.discard(load)], "quiet")}
      </div>
    </div>`;
  }

  /** One button takes every role in turn, so that it keeps the keyboard's focus. */
  #action(): Action {
    const load = this.slot.chosen;
    const { state } = load;
    const none: Action = ["", () => {}];
    const start = (label: string, agreedBytes = 0): Action => [label, () => load.start(agreedBytes)];
    if (load.isBusy) return ["Cancel", () => load.cancel()];
    if (load.model) return ["Unload", () => this.#unload(load)];
    if (this.#chooser.hasRefusedText || (state.step === "waiting" && state.missing)) return none;
    if (load.files.length > 0) return start(state.step === "failed" ? "Try again" : "Load");
    if (!(load instanceof HubLoad)) return none;
    const { quote } = load;
    if (quote)
      return start(quote.arrived.length > 0 ? "Download the rest" : `Download ${sizeText(quote)}`, quote.bytes);
    if (load.isCached) return start("Load from the cache");
    const bytes = !this.#chooser.isTyped && listedBytes(load.source);
    return bytes ? start(`Download ${formatBytes(bytes)}`, bytes) : start("Check the size");
  }

  /** Undo brings back what was measured, though not the model. */
  #unload(load: Load): void {
    this.host.discard();
    load.unload();
  }

  readonly #drag = (event: DragEvent) => {
    event.preventDefault();
    this.#dragged = event.type === "dragover";
    this.host.refresh();
  };

  readonly #drop = (event: DragEvent) => {
    this.#drag(event);
    if (event.dataTransfer)
      droppedFiles(event.dataTransfer).then(this.#add, (error) => this.#refuse(problemText(error)));
  };

  readonly #add = (files: File[]) => {
    if (files.length === 0) return;
    const wanted = files.filter(isModelFile);
    this.#refuse(wanted.length > 0 ? "" : `None of those is one of a model's files: ${formatList(NEEDED_FILES)}.`);
    if (wanted.length > 0) this.slot.addFiles(wanted);
  };

  #refuse(problem: string): void {
    const load = this.slot.chosen;
    this.#stray = { problem, load, step: load.state.step };
    this.host.refresh();
  }
}
