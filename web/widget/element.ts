import { html, LitElement, type TemplateResult } from "lit";
import { type Lab, NormlabError } from "normlab";
import { setPresets } from "../kit/charts/index.ts";
import { asError, type Direction } from "../kit/index.ts";
import { labFor } from "../workers/engines.ts";
import { pool } from "../workers/pool.ts";
import { type Entry, FigureHistory, freshEntry, omit } from "./history/figure-history.ts";
import { outlastReload } from "./history/reload.ts";
import type { Shown } from "./history/results.ts";
import { Host, type Owner, type Status } from "./host.ts";
import type { NormLabElement, NormLabState } from "./index.ts";
import { INSIDE, InnerFigure, type Inside } from "./inner-figure.ts";
import { OBSERVED_ATTRIBUTES } from "./settings/attributes.ts";
import { forgiven, readChoices, readUnder, schemaFor, type Texts, textsOf } from "./settings/choices.ts";
import { attributeText, takeEarlyProperties } from "./settings/properties.ts";
import { spellOut } from "./settings/settings.ts";
import { unusedNotes } from "./settings/unused.ts";
import { handOver } from "./share/hand-over.ts";
import { isBlob, readSaved, type Saved, savedText } from "./share/saved.ts";
import { inlineScript, innerJson } from "./share/snippets.ts";
import { contentsOf, type Subject, subjectOf } from "./share/subject.ts";
import { adoptStyles } from "./styles/index.ts";
import { Display } from "./ui/display.ts";
import { directionOf, keepInputInside } from "./ui/keys.ts";
import { Menu } from "./ui/menu.ts";
import { Visibility } from "./visibility.ts";
import { HAND_OVER, type Handover, READERS_WORK } from "./widget-bridge.ts";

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

/** Changes of the same numbers, as in a drag, are undone together. */
function kindOf(values: Readonly<Record<string, unknown>>): string | undefined {
  const isNumeric = Object.values(values)
    .flat()
    .every((value) => typeof value === "number");
  return isNumeric ? Object.keys(values).join() : undefined;
}

/** The public face of a figure. It keeps the history, gives its settings to a Host, and tells the page what came of them. */
export class NormLab extends LitElement {
  static readonly inlineScript = inlineScript;

  static override get observedAttributes(): string[] {
    NormLab.finalize();
    return OBSERVED_ATTRIBUTES;
  }

  /** What was wrong with the link that the attributes came from. */
  [linkProblems]: NormlabError[] = [];
  #state: NormLabState = "loading";
  #result: unknown = null;
  #published: Status | null = null;
  #waiting: ((state: NormLabState) => void)[] = [];
  #lab: Lab | null = null;
  #host: Host | null = null;
  /** Until there is a host. */
  #ownStatus: Status = { state: "loading" };
  #scheduled = false;
  /** False from Undo, Redo or Reset until their settings have been read. */
  #mayRestart = true;
  #removed = false;
  /** Whether the saved figure that the page has put inside the element is still to be read. */
  #hasUnreadContent = true;
  #unused: string[] = [];
  /** One for each view that has stood inside this one, so that a study does not end a race. */
  readonly #inners = new Map<string | undefined, InnerFigure>();
  #inner: InnerFigure | null = null;
  /** The inner figure's result in a file that has just been opened. */
  #savedInner: Shown | undefined;
  #storeForReload: (() => void) | undefined;

  readonly #history = new FigureHistory(() => {
    this.#storeForReload?.();
    this.requestUpdate();
  });
  readonly #visibility = new Visibility(this, () => this.#status.state === "loading" && this.#schedule());
  readonly #menu: Menu = new Menu(this, {
    subject: () => this.#subject(),
    open: (files) => {
      const [file] = files;
      this.#display.refuseFile("");
      const own = this.#host?.usableController;
      if (own?.openTensors && /\.safetensors$/i.test(file.name)) own.openTensors(file);
      else if (!this.#host?.controller?.openFiles?.(files)) this.open(file).catch(() => {});
    },
    refuseFile: (message) => this.#display.refuseFile(message),
    reset: () => {
      this.#display.reset();
      this.#reset({});
    },
    can: (direction) => this.#history.can(direction),
    move: (direction) => this.#move(direction),
  });
  readonly #display: Display = new Display(this, this.#menu, {
    current: () => ({
      host: this.#host,
      status: this.#status,
      unused: this.#unused,
      inner: Array.from(this.#inners.values(), ({ element }) => element),
    }),
    painted: (status, result) => status === this.#status && !this.#scheduled && this.#publish(status, result),
  });
  readonly #owner: Owner = {
    history: this.#history,
    downloads: this.#menu,
    changed: () => this.#changed(),
    change: (values, kind = kindOf(values)) => {
      this.#choose(textsOf(schemaFor(this, this.#history.present), values), kind);
      this.#follow();
    },
    move: (direction) => this.#move(direction),
    startInner: () => void this.#inner?.start(),
  };

  readonly [INSIDE]: Inside = {
    outer: null,
    host: () => this.#host,
    subject: () => this.#subject(),
    keep: (shown) => this.#history.change({ results: this.#history.present.results.with(shown) }, null),
    follow: (mayRestart) => {
      this.#mayRestart = mayRestart;
      this.#follow();
    },
    spell: (changes) => {
      const schema = this.#host?.schema;
      return schema ? spellOut(schema, readUnder(this, schema, changes).values) : {};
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

  [HAND_OVER](): Handover {
    return handOver(this.#host, this.#status);
  }

  [READERS_WORK](): string | null {
    const { changes, drafts } = this.#history.present;
    const subject = this.#subject();
    const tookAClick = subject?.computed && subject.schema.view.linkLeavesOut;
    return subject && (tookAClick || Object.keys({ ...changes, ...drafts }).length > 0)
      ? innerJson(contentsOf(subject))
      : null;
  }

  apply(settings: Parameters<NormLabElement["apply"]>[0]): void {
    const texts = Object.entries(settings).map(([name, value]) => [name, attributeText(name, value)]);
    this.#choose(Object.fromEntries(texts), kindOf(settings));
    this.#settingsChanged();
  }

  reset(): void {
    this.#reset(this.#history.present.drafts);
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
    if (name === "view" && before !== now) {
      this.#history.restart(freshEntry());
      this.#storeForReload = undefined;
    }
    this.#history.change({ changes: omit(this.#history.present.changes, name) }, null);
    this.#settingsChanged();
  }

  override connectedCallback(): void {
    super.connectedCallback();
    if (!this.hasUpdated) takeEarlyProperties(this);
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
      @dragover=${this.#menu.onDrag} @drop=${this.#menu.onDrag} @keydown=${this.#onKey}>
      ${this.#display.render()} ${this.#menu.overlays()}
    </div>`;
  }

  get #status(): Status {
    return this.#host?.status ?? this.#ownStatus;
  }

  readonly #onKey = (event: KeyboardEvent) => {
    const direction = directionOf(event);
    if (!direction || this.#menu.sheet || !this.#history.can(direction)) return;
    event.preventDefault();
    event.stopPropagation();
    this.#move(direction);
  };

  /** What comes before the first figure, or changes nothing, is no step. */
  #choose(given: Texts, kind: unknown): void {
    const texts = omit(given, ...(this[INSIDE].outer?.(given, kind) ?? []));
    const before = this.settings;
    const isStep = this.#host && Object.entries(texts).some(([name, text]) => text !== before[name]);
    const changes = { ...this.#history.present.changes, ...texts };
    this.#history.change({ changes }, isStep ? kind : null);
  }

  #move(direction: Direction): void {
    this.#history.move(direction);
    this.#mayRestart = false;
    this.#follow();
  }

  #reset(drafts: Entry["drafts"]): void {
    const host = this.#host;
    const changes = host ? textsOf(host.schema, host.controller?.keptOnReset?.() ?? {}) : {};
    this.#history.change({ ...freshEntry(), changes, drafts });
    this.#hasUnreadContent = true;
    this.#mayRestart = false;
    this.#settingsChanged();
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
    this.#host = this.#inner = null;
    this.#inners.clear();
    this.#unused = [];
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

  /** How the figure sits in its page stays the page's to say. So does what a script has set, unless the file `overrules`. */
  #take({ schema, texts, shown, drafts, inner }: Saved, overrules: boolean): void {
    const { changes, results, slipsForgiven, drafts: typed } = this.#history.present;
    const own = omit(texts, "controls", "theme");
    const known = Object.fromEntries(Object.entries(changes).filter(([name]) => schema.keys.has(name)));
    const parts = {
      changes: overrules ? { ...known, ...own } : { ...own, ...changes },
      savedView: schema.name,
      slipsForgiven: slipsForgiven || overrules,
      drafts: overrules ? drafts : { ...drafts, ...typed },
      results: shown ? results.with(shown) : results,
    };
    this.#history.change(parts, overrules ? undefined : null);
    this.#savedInner = inner;
    this.#mayRestart = false;
    this.#display.refuseFile("");
  }

  #readContent(): void {
    const text = this.querySelector(':scope > script[type="application/json"]')?.textContent;
    this.#hasUnreadContent = false;
    try {
      if (text && !this.#history.present.savedView)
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
    if (!this[INSIDE].outer) this.#storeForReload ??= outlastReload(this, this.#history);
    this.#storeForReload?.();
    const { schema, values, problem } = readChoices(this, this.#history.present, this[linkProblems]);
    const mayRestart = this.#mayRestart;
    this.#mayRestart = true;
    if (this.#host?.schema !== schema) {
      this.#endHost();
      this.#host = new Host(schema, values, lab, this.#owner);
    }
    const host = this.#host;
    const action = () => {
      this.#history.change(forgiven(this, this.#history.present));
      this.#follow();
    };
    if (problem)
      host.halt(values, { state: "error", error: problem, remedy: { label: "Use defaults instead", action } });
    else host.update(values, this.#visibility.allowance, mayRestart);
    this.#unused = problem ? [] : unusedNotes(schema, values, readUnder(this, schema, {}).values);
    this.#updateInner(host, mayRestart);
    // An engine cannot be loaded during a print.
    if (values.exact && this.#status.state === "loading") labFor(true).catch(() => {});
  }

  #updateInner(host: Host, mayRestart: boolean): void {
    const attributes =
      host.usableController && host.status.state !== "error" && host.schema.view.inner?.(host.settings);
    if (attributes) {
      const inner = this.#inners.get(attributes.view) ?? new InnerFigure(host);
      if (inner !== this.#inner) this.#inner?.show(null, false);
      this.#inners.set(attributes.view, inner);
      this.#inner = inner;
    }
    const { exact, theme } = this.settings;
    const baseUrl = this.getAttribute("base-url");
    const shared = { exact, theme, ...(baseUrl === null ? {} : { "base-url": baseUrl }) } as Texts;
    this.#inner?.show(attributes ? { ...attributes, ...shared } : null, mayRestart);
    if (!this.#inner || !this.#savedInner) return;
    this.#inner.keep(this.#savedInner);
    this.#savedInner = undefined;
  }

  /** It is not ready until what it has is drawn, even where that needed no computing. */
  #changed(): void {
    const status = this.#status;
    const isBusy = status.state === "running" || status.state === "loading";
    if (isBusy && this.hasAttribute("state")) this.#setState(status.state);
    else if (status !== this.#published && this.#state !== "loading") this.#setState("running");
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
    return this.#host && subjectOf(this, this.#host, this.#history.present.drafts, this.#inner?.subject ?? null);
  }
}
