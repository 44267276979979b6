import { html, type LitElement, nothing, type ReactiveController, type TemplateResult } from "lit";
import { keyed } from "lit/directives/keyed.js";
import type { Figure } from "../../kit/index.ts";
import type { Host, Status } from "../host.ts";
import { chooseCaption } from "../settings/common.ts";
import type { Schema, Values } from "../settings/settings.ts";
import { windowOf } from "../window-of.ts";
import { Controls } from "./controls.ts";
import * as parts from "./figure.ts";
import { layOut, type Slot, somePanels } from "./layout.ts";
import type { Menu } from "./menu.ts";
import { paintPanels, Repainter } from "./painter.ts";

/** For a widget that has no width yet, as on a hidden slide. It is drawn again when it gets one. */
const ASSUMED_WIDTH = 720;

export interface Source {
  current(): { host: Host | null; status: Status; unused: readonly string[]; inner: HTMLElement[] };
  /** This result, or this error, is now on screen. */
  painted(status: Status, result: unknown): void;
}

/** Draws what the host has. The figure here changes only when it is painted, so text and charts agree. */
export class Display implements ReactiveController {
  #figure: Figure | null = null;
  #slots: Slot[] = [];
  #width = ASSUMED_WIDTH;
  #paintedFrom: unknown[] = [];
  #followed: { settings?: Values; shown?: Values } = {};
  #controls: { schema: Schema; controls: Controls } | null = null;
  #fileProblem = "";
  #announcement = "";
  readonly #repainter = new Repainter(
    () => this.#paint(),
    () => this.source.current().status.state === "running",
  );
  #sizes: ResizeObserver | undefined;

  constructor(
    private readonly element: LitElement,
    private readonly menu: Menu,
    private readonly source: Source,
  ) {
    element.addController(this);
  }

  hostConnected(): void {
    const window = windowOf(this.element);
    this.#sizes = new window.ResizeObserver(([entry]) => {
      const width = Math.floor(entry?.contentRect.width ?? 0);
      // A frame later, since changing a size inside this callback is reported as an error.
      if (width > 0 && width !== this.#width) window.requestAnimationFrame(() => this.#repainter.request(true));
    });
    this.element.updateComplete.then(() => this.element.isConnected && this.#sizes?.observe(this.#gauge));
  }

  hostDisconnected(): void {
    this.#sizes?.disconnect();
  }

  /** Controls, and the first figure for new settings, follow at once. A computation's later reports wait their turn. */
  follow(): void {
    const { host, status } = this.source.current();
    const isFinal = status.state === "ready" || status.state === "error";
    if (this.#followed.settings !== host?.settings) this.element.requestUpdate();
    this.#repainter.request(isFinal || this.#followed.shown !== host?.shown?.settings);
    this.#followed = { settings: host?.settings, shown: host?.shown?.settings };
  }

  /** The controls forget what they have refused, and "More" closes. */
  reset(): void {
    const { host } = this.source.current();
    if (host) host.isMoreOpen = false;
    this.#controls = null;
    this.#fileProblem = "";
  }

  refuseFile(problem: string): void {
    this.#fileProblem = problem;
    this.element.requestUpdate();
  }

  /** Only the figure that the reader is working with speaks. */
  announceResult(): void {
    this.#announcement = this.element.shadowRoot?.activeElement ? this.#caption : "";
    this.element.requestUpdate();
  }

  render(): TemplateResult {
    const { host, status, unused, inner } = this.source.current();
    if (host && this.#controls?.schema !== host.schema)
      this.#controls = { schema: host.schema, controls: new Controls(() => this.element.requestUpdate()) };
    const busy = status.state === "loading" || status.state === "running";
    const own = host?.usableController;
    const blank = busy && !this.#slots.length && !own?.above;
    const dismissal = { label: "Close", action: () => this.refuseFile("") };
    return html`<div class="gauge"></div>
      <figure class="body" aria-label=${host?.schema.view.title ?? "normlab figure"} ?inert=${this.menu.sheet !== null}>
        ${host ? this.#controls?.controls.render(host, this.menu.button()) : nothing}
        ${parts.progressTemplate(host)} ${parts.noticeTemplate(status)}
        ${this.#fileProblem ? parts.errorNotice(this.#fileProblem, dismissal) : nothing} ${parts.savedNotice(host)}
        ${parts.unusedNotice(unused)}
        <div class="own above">${keyed(host, own?.above?.())}</div>
        <div class="inner">${inner}</div>
        ${blank ? html`<div class="blank">${status.state === "running" ? "Computing…" : "Loading…"}</div>` : nothing}
        <div class="result ${host?.stale ? "stale" : ""}" aria-busy=${busy}>
          <div class="panels">${parts.panelsTemplate(this.#slots, this.#width)}</div>
          ${parts.factsTemplate(this.#figure?.facts)}
        </div>
        <div class="own below">${keyed(host, own?.below?.())}</div>
        ${this.#caption ? html`<p class="caption" part="caption">${this.#caption}</p>` : nothing} ${this.menu.table()}
      </figure>
      <div class="unseen" role="status">${this.#announcement}</div>`;
  }

  get #gauge(): HTMLElement {
    return this.element.renderRoot.querySelector(".gauge") as HTMLElement;
  }

  get #caption(): string {
    return chooseCaption(this.source.current().host?.settings.caption ?? "none", this.#figure?.caption ?? "");
  }

  /** Returns whether the charts need painting. During a drag, the old ones stay until there is a new result. */
  #layOut(host: Host | null): boolean {
    this.#width = this.#gauge.clientWidth || this.#width;
    const from = [host, host?.revision, this.#width];
    if (from.every((part, index) => part === this.#paintedFrom[index])) return false;
    this.#paintedFrom = from;
    this.#figure = host?.figure() ?? null;
    const visible = somePanels(this.#figure?.panels ?? [], (panel) => !panel.exportOnly);
    this.#slots = host ? layOut(visible, this.#width, host.settings).flat() : [];
    return true;
  }

  async #paint(): Promise<void> {
    const { element } = this;
    if (!element.hasUpdated) await element.updateComplete;
    const { host, status } = this.source.current();
    const result = host?.shown && !host.shown.isPartial ? host.shown.result : null;
    try {
      const changed = this.#layOut(host);
      element.requestUpdate();
      await element.updateComplete;
      if (changed) await paintPanels(this.#slots, element.renderRoot.querySelectorAll<HTMLElement>(".panels .chart"));
    } catch (error) {
      if (host && status.state !== "error") {
        host.shown = null;
        host.fail(error);
        return;
      }
    }
    this.source.painted(status, result);
  }
}
