import { html, nothing } from "lit";
import { describePlacements, formatCount, plural } from "../../kit/charts/index.ts";
import type { Compute, Controller, ViewHost } from "../../kit/index.ts";
import { type Invitation, transport, verdictRule } from "../../kit/training/transport.ts";
import { columnsOf, rowsOf } from "./axes.ts";
import { compute, shareDone } from "./compute.ts";
import { isComparison, type Settings } from "./options.ts";
import type { Result } from "./result.ts";

const cellCount = (settings: Settings) =>
  settings.placements.length * columnsOf(settings).values.length * rowsOf(settings).values.length;

function invitation(settings: Settings): Invitation {
  const { layers, steps, placements } = settings;
  const axes = [columnsOf(settings), rowsOf(settings)];
  const grid = axes.map(({ values, nouns }) => plural(values.length, ...nouns)).join(" and ");
  const length = axes.some(({ key }) => key === "steps") ? "" : ` of ${plural(steps, "step")}`;
  return {
    question: isComparison(settings)
      ? `Which is best at ${plural(layers, "layer")}, each at its own best rate?`
      : "Where does each placement stop learning?",
    plan: `The grid trains each placement with ${grid}: ${plural(cellCount(settings), "run")}${length}, here in your browser.`,
    contenders: describePlacements(placements),
  };
}

export class GridController implements Controller<Result> {
  constructor(private readonly host: ViewHost<Settings, Result>) {}

  update(kept: Result | null): void {
    this.host.ready(kept);
    if (this.host.settings.autoplay && !kept) this.host.compute(this.carryOn);
  }

  /** Goes on from the cells that an unfinished grid has. */
  private readonly carryOn: Compute<Settings, Result> = (settings, computation) => {
    const kept = this.host.earlier();
    return compute(settings, computation, kept?.finished === false ? kept.cells : []);
  };

  above() {
    const { settings, result, progress } = this.host;
    const fraction = shareDone(result?.cells ?? [], settings);
    const resting = result?.finished ? "Run again" : result ? "Continue" : "Start";
    const offerComparison = !isComparison(settings) && this.host.offers("mode");
    return transport(
      html`<button type="button" class="primary" @click=${() => (this.host.progress ? this.host.cancel() : this.host.start(this.carryOn))}>
          ${progress ? "Cancel" : resting}
        </button>
        ${offerComparison ? html`<button type="button" @click=${(event: Event) => this.openComparison(event)}>Compare at my depth</button>` : nothing}`,
      {
        fraction,
        text: `${formatCount(result?.cells.length ?? 0)} of ${plural(cellCount(settings), "run")}`,
        secondsLeft: progress?.secondsLeft ?? null,
      },
      result ? null : invitation(settings),
    );
  }

  /** The grid is kept, and comes back with its question. */
  private openComparison(event: Event): void {
    // The button is about to go, and focus must not go with it.
    (event.currentTarget as HTMLElement).parentElement?.querySelector("button")?.focus();
    this.host.change({ mode: "compare", cell: null });
  }

  below() {
    const first = this.host.result?.cells[0];
    if (!first) return html``;
    return html`<p class="note">
        <span class="hint" ?hidden=${this.host.settings.mode === "league"}>Choose a cell to see its loss curve.</span>
        A run can also stall because its rate is too low for so few steps.
      </p>
      ${verdictRule(first.rule)}`;
  }
}
