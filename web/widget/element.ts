import { html, LitElement, type TemplateResult } from "lit";
import { type Lab, NormlabError } from "normlab";
import { setPresets } from "../kit/charts/index.ts";
import { asError, askedFor } from "../kit/index.ts";
import { labFor } from "../workers/engines.ts";
import { pool } from "../workers/pool.ts";
import { Host, type Owner, type Status } from "./host.ts";
import type { NormLabElement, NormLabState } from "./index.ts";
import { OBSERVED_ATTRIBUTES } from "./settings/attributes.ts";
import { Choices } from "./settings/choices.ts";
import { attributeText, takeEarlyProperties } from "./settings/properties.ts";
import { spellOut } from "./settings/settings.ts";
import { baseUrl } from "./share/base-url.ts";
import { handOver } from "./share/hand-over.ts";
import { isBlob, readSaved, type Saved, savedText } from "./share/saved.ts";
import type { Subject } from "./share/sharing.ts";
import { inlineScript } from "./share/snippets.ts";
import { adoptStyles } from "./styles/index.ts";
import { Display } from "./ui/display.ts";
import { keepInputInside } from "./ui/keys.ts";
import { Menu } from "./ui/menu.ts";
import { Visibility } from "./visibility.ts";
import { HAND_OVER, type Handover } from "./widget-bridge.ts";

/** Lets embed.html hand over what was wrong with its link. */
export const linkProblems = Symbol("linkProblems");

/** Figures that are out of sight leave the page's thread to those in sight for this long. */
const HEAD_START_MS = 300;

/** Resolves with the page's own engine, once jobs can be run and placements can be read by name. */
async function startEngine(): Promise<Lab> {
  const [, lab] = await Promise.all([pool.start(), labFor(false)]).catch((error) => {
    if (error.cause?.name !== "CompileError") throw error;
    const remedy = "The page's Content Security Policy needs 'wasm-unsafe-eval' in script-src.";
    throw new NormlabError("unsupported", `This page or browser forbids WebAssembly. ${remedy}`, { cause: error });
  });
  setPresets(lab.catalogue());
  return lab;
}

/** The public face of a figure. It reads the settings, gives them to a Host, and tells the page what came of it. */
export class NormLab extends LitElement {
  static readonly inlineScript = inlineScript;

  static override get observedAttributes(): string[] {
    NormLab.finalize();
    return OBSERVED_ATTRIBUTES;
  }

  [askedFor] = false;
  #state: NormLabState = "loading";
  #result: unknown = null;
  #published: Status | null = null;
  #waiting: ((state: NormLabState) => void)[] = [];
  #lab: Lab | null = null;
  #host: Host | null = null;
  /** Until there is a host. */
  #ownStatus: Status = { state: "loading" };
  #scheduled = false;
  #removed = false;
  /** Whether the saved figure that the page has put inside the element is still to be read. */
  #hasUnreadContent = true;
  #saved: Saved | null = null;

  readonly #choices = new Choices(this);
  readonly #visibility = new Visibility(this, () => this.#status.state === "loading" && this.#schedule());
  readonly #menu = new Menu(this, {
    subject: () => this.#subject(),
    open: (file) => {
      const own = this.#host?.halted ? null : this.#host?.controller;
      if (own?.openTensors && /\.safetensors$/i.test(file.name)) own.openTensors(file);
      else this.open(file).catch(() => {});
    },
    reset: () => {
      this.#display.forgetDrafts();
      this.reset();
    },
  });
  readonly #display: Display = new Display(this, this.#menu, {
    current: () => ({ host: this.#host, status: this.#status }),
    painted: (status, result) => status === this.#status && !this.#scheduled && this.#publish(status, result),
  });
  readonly #owner: Owner = {
    changed: () => this.#changed(),
    change: (values) => {
      this.#choices.choose(values);
      this.#follow();
    },
  };

  get state(): NormLabState {
    return this.#state;
  }

  get result(): unknown {
    return this.#result;
  }

  get settings(): Record<string, string> {
    return this.#host ? spellOut(this.#host.schema, this.#host.settings) : {};
  }

  set [linkProblems](problems: NormlabError[]) {
    this.#choices.linkProblems = problems;
  }

  [HAND_OVER](): Handover {
    return handOver(this.#host, this.#status);
  }

  apply(settings: Parameters<NormLabElement["apply"]>[0]): void {
    for (const [name, value] of Object.entries(settings)) this.#choices.changes.set(name, attributeText(name, value));
    this.#settingsChanged();
  }

  reset(): void {
    this.#choices.clear();
    this.#saved = null;
    this.#hasUnreadContent = true;
    const kept = this.#host?.controller?.keptOnReset?.();
    if (kept) {
      this.#host?.forgetResults();
      this.#choices.choose(kept);
    } else this.#endHost();
    this.#settingsChanged();
  }

  async open(source: Parameters<NormLabElement["open"]>[0]): Promise<void> {
    const name = (isBlob(source) && (source as File).name) || "the saved figure";
    try {
      const [text] = await Promise.all([savedText(source, name), startEngine()]);
      this.#take(readSaved(text, name, this.getAttribute("view")), true);
      this.#settingsChanged();
    } catch (error) {
      this.#display.refuseFile(asError(error).message);
      throw error;
    }
  }

  settled(): Promise<NormLabState> {
    this.#visibility.wake();
    if (this.#state === "ready" || this.#state === "error") return Promise.resolve(this.#state);
    if (this.#removed) this.#endUnlessMoved();
    return new Promise((resolve) => this.#waiting.push(resolve));
  }

  override attributeChangedCallback(name: string, before: string | null, now: string | null): void {
    if (name === "view" && before !== now) this.#choices.clear();
    this.#choices.changes.delete(name);
    this.#settingsChanged();
  }

  override connectedCallback(): void {
    super.connectedCallback();
    takeEarlyProperties(this);
    // A move to another document has taken its styles away.
    this.requestUpdate();
    this.#removed = false;
    this.#setState(this.#state);
    if (!this.#host) void this.#start();
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#removed = true;
    this.#endUnlessMoved();
  }

  protected override firstUpdated(): void {
    keepInputInside(this.renderRoot as ShadowRoot);
  }

  protected override render(): TemplateResult {
    const host = this.#host;
    adoptStyles(this.renderRoot as ShadowRoot, host?.schema);
    return html`<div class="root" part="frame" data-theme=${host?.settings.theme ?? "auto"}
      @dragover=${this.#menu.onDrag} @drop=${this.#menu.onDrag}>
      ${this.#display.render()} ${this.#menu.overlays()}
    </div>`;
  }

  get #status(): Status {
    return this.#host?.status ?? this.#ownStatus;
  }

  async #start(): Promise<void> {
    this.#ownStatus = { state: "loading" };
    this.#changed();
    try {
      const lab = await startEngine();
      // A script in the page's head can get here while the element's content is still arriving.
      if (document.readyState === "loading" && !this.nextSibling)
        await new Promise((resolve) => document.addEventListener("readystatechange", resolve, { once: true }));
      this.#lab = lab;
    } catch (error) {
      const remedy = { label: "Retry", action: () => this.#start() };
      this.#ownStatus = { state: "error", error: asError(error), remedy };
    }
    if (this.#visibility.allowance === 0) setTimeout(() => this.#schedule(), HEAD_START_MS);
    else this.#schedule();
  }

  #endHost(): void {
    this.#host?.dispose();
    this.#host = null;
    if (this.#lab) this.#ownStatus = { state: "loading" };
  }

  /** Slide decks move elements about, and a move must not end a race. */
  #endUnlessMoved(): void {
    queueMicrotask(() => {
      if (this.isConnected) return;
      this.#visibility.seen = false;
      this.#endHost();
      this.#setState("loading");
      this.#changed();
      for (const resolve of this.#waiting.splice(0)) resolve("loading");
    });
  }

  /** Several attributes that are set together are read together. */
  #schedule(): void {
    if (this.#scheduled) return;
    this.#scheduled = true;
    queueMicrotask(() => {
      this.#scheduled = false;
      this.#follow();
    });
  }

  /** The state changes at once, so that a script which sets an attribute and waits for "ready" is not fooled. */
  #settingsChanged(): void {
    if (this.#state !== "loading") this.#setState("running");
    this.#schedule();
  }

  #take(saved: Saved, overrules: boolean): void {
    this.#saved = saved;
    this.#choices.open(saved.schema.name, saved.texts, overrules);
    this.#display.refuseFile("");
    if (saved.shown && this.#host?.schema === saved.schema) this.#host.restore(saved.shown);
  }

  #readContent(): void {
    const text = this.querySelector(':scope > script[type="application/json"]')?.textContent;
    this.#hasUnreadContent = false;
    try {
      if (text && !this.#saved)
        this.#take(readSaved(text, "this page's saved figure", this.getAttribute("view")), false);
    } catch (error) {
      this.#display.refuseFile(asError(error).message);
    }
  }

  #follow(): void {
    try {
      if (this.#lab && this.isConnected) this.#updateHost(this.#lab);
    } catch (error) {
      this.#endHost();
      this.#ownStatus = { state: "error", error: asError(error) };
    }
    this.#changed();
  }

  #updateHost(lab: Lab): void {
    if (this.#hasUnreadContent) this.#readContent();
    const { schema, values, problem } = this.#choices.read();
    if (this.#host?.schema !== schema) {
      this.#endHost();
      this.#host = new Host(schema, values, lab, this.#owner, this.#menu);
      this.#host.askedFor = this[askedFor];
      if (this.#saved?.shown && this.#saved.schema === schema) this.#host.restore(this.#saved.shown);
    }
    const action = () => {
      this.#choices.forgive();
      this.#follow();
    };
    if (problem)
      this.#host.halt(values, { state: "error", error: problem, remedy: { label: "Use defaults instead", action } });
    else this.#host.update(values, this.#visibility.allowance);
    // An engine cannot be loaded during a print.
    if (values.exact && this.#status.state === "loading") labFor(true).catch(() => {});
  }

  #changed(): void {
    const { state } = this.#status;
    if ((state === "running" || state === "loading") && this.hasAttribute("state")) this.#setState(state);
    this.#display.follow();
  }

  #setState(state: NormLabState): void {
    this.#state = state;
    if (this.getAttribute("state") !== state) this.setAttribute("state", state);
  }

  #publish(status: Status, result: unknown): void {
    if (status.state !== "ready" && status.state !== "error") return;
    const isNew = status !== this.#published;
    this.#published = status;
    if (status.state === "ready") this.#result = result;
    this.#setState(status.state);
    for (const resolve of this.#waiting.splice(0)) resolve(status.state);
    if (!isNew) return;

    const fire = (type: string, detail: object) => this.dispatchEvent(new CustomEvent(type, { detail, bubbles: true }));
    if (status.state === "error") {
      const { error } = status;
      fire("normlab-error", { message: error.message, code: (error as Partial<NormlabError>).code, error });
    } else if (this.#host && result !== null) {
      this.#display.announceResult();
      fire("normlab-result", { view: this.#host.schema.name, settings: this.settings, result });
    }
  }

  #subject(): Subject | null {
    if (!this.#host) return null;
    const { schema, settings, shown, shownSettings, status, lab } = this.#host;
    const figure = this.#host.figure();
    const computed = figure && {
      schema,
      figure,
      settings: shownSettings,
      result: shown?.result,
      engine: shown?.saved?.engine ?? (shownSettings.exact ? "simd" : lab.build),
      complete: shown?.saved?.complete ?? status.state === "ready",
    };
    const themed = this.renderRoot.querySelector(".root") as HTMLElement;
    return { schema, settings, computed, base: baseUrl(this), themed };
  }
}
