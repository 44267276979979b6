import { range } from "d3-array";
import { css, html, nothing } from "lit";
import { type Controller, fileInput, openFileInput, problemText, select, type ViewHost } from "../../kit/index.ts";
import { snapshotControls } from "../../kit/snapshots/controls.ts";
import { compute, jobs } from "./compute.ts";
import { focusOf } from "./focus.ts";
import type { Settings } from "./options.ts";
import type { Result } from "./result.ts";

export class AttentionController implements Controller<Result> {
  private file: File | null = null;
  private problem = "";

  constructor(private readonly host: ViewHost<Settings, Result>) {}

  update(kept: Result | null): void {
    const { host, file } = this;
    const { weights } = host.settings;
    this.problem = "";
    // A file goes before a kept result, which may be of another file of that name.
    if (file?.name === weights)
      host.compute((settings, rest) => compute(settings, { ...rest, files: { weights: [file] } }));
    else if (kept || weights) host.ready(kept);
    else host.compute(compute);
  }

  /** A file that is refused leaves the figure as it was. */
  async openTensors(file: File): Promise<void> {
    const { host } = this;
    try {
      await host.work.run(jobs.look, { file, phrase: "" });
      this.file = file;
      if (host.settings.weights === file.name) this.update(null);
      else host.change({ weights: file.name });
    } catch (error) {
      this.problem = `${file.name} could not be opened: ${problemText(error)}`;
      host.refresh();
    }
  }

  private picker(option: "layer" | "head", label: string, count: number, chosen: number) {
    if (!this.host.offers(option) || count < 2) return nothing;
    const choices = range(1, count + 1).map((each) => [String(each), String(each)]);
    const list = select(option, choices, String(chosen + 1), (to) => this.host.change({ [option]: Number(to) }));
    return html`<label class="note" data-option=${option}>${label} ${list}</label>`;
  }

  private source() {
    const { host } = this;
    const { weights } = host.settings;
    const steps = host.result?.frames.map(({ step }) => step) ?? [];
    if (!weights) return snapshotControls(host, steps, "Watch this model learn.");
    const isMissing = !host.result && this.file?.name !== weights;
    return html`<div class="snapshots">
      <button type="button" @click=${() => host.change({ weights: "" })}>Close</button>
      <span class="note" role="status">${isMissing ? `A link does not hold weights. Open ${weights} to see this figure.` : weights}</span>
    </div>`;
  }

  above() {
    const { result, settings } = this.host;
    const heads = result?.frames[0]?.heads ?? [];
    const { layer = 0, head = 0 } = result ? focusOf(result, settings) : {};
    const opener = html`<button type="button" @click=${openFileInput}>Open weights…</button>
      ${fileInput(([file]) => file && this.openTensors(file))}`;
    return html`<div class="inside">
        ${this.source()}
        <div class="row">
          ${this.picker("layer", "Layer", heads.length, layer)} ${this.picker("head", "Head", heads[layer]?.length ?? 0, head)}
          ${this.host.offers("weights") || settings.weights ? opener : nothing}
        </div>
      </div>
      ${this.problem ? html`<p class="problem" role="alert">${this.problem}</p>` : nothing}`;
  }
}

export const controllerStyles = css`
  .inside { display: flex; flex-wrap: wrap; gap: 8px 20px; }
  .inside .snapshots { flex: 1 1 320px; min-width: 0; overflow-wrap: anywhere; }
  .thumbnail { cursor: pointer; }
`;
