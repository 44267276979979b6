import { css, html } from "lit";
import { live } from "lit/directives/live.js";
import { repeat } from "lit/directives/repeat.js";
import { modelOptions } from "normlab";
import { type Look, presets, swatch } from "../../kit/charts/index.ts";
import {
  type ControlProps,
  field,
  inputOf,
  type Option,
  openOnArrow,
  parsePlacement,
  placementSelect,
  segments,
  select,
  textInput,
} from "../../kit/index.ts";
import { inSentence, overrideKeys, overrides } from "../../kit/training/overrides.ts";
import { describeRuns } from "./run-looks.ts";
import { formatRuns, MAX_RUNS, parseRuns, RUNS_FORM, type RunSpec } from "./run-text.ts";

type Props = ControlProps<readonly RunSpec[]>;

const WARM_UP_RACE: RunSpec[] = [{ placement: "pre" }, { placement: "post" }, { placement: "post", warmup: 200 }];

const RACES: [runs: string, label: string][] = [
  [formatRuns(WARM_UP_RACE), "Warm-up"],
  ["pre init=normal; post init=normal", "Small weights"],
  ["pre; post; deepnorm; sandwich; branch", "Newer designs"],
];

/** Every row has a field for these. */
const ALWAYS = ["init", "rate", "warmup"];

/** A run's other options of its own, each with its usual control, and a list to add one from. */
function ownOptions(props: Props, run: RunSpec, index: number, edit: (changes: Partial<RunSpec>) => void) {
  // The data decides the vocabulary.
  const all = Object.entries(overrides).filter(([key]) => !ALWAYS.includes(key) && (key !== "vocab" || key in run));
  const own = ([key, option]: (typeof all)[number]) => {
    const change = (value: unknown) => edit({ [key]: value });
    const enter = (text: string) => change(option.parse(text, `Run ${index + 1}: ${inSentence(option.label)}`));
    const share = (event: Event) => {
      inputOf(event).closest(".run-fields")?.querySelector<HTMLElement>(".add")?.focus();
      change(undefined);
    };
    return html`<div class="own-option" title=${option.help}>
      <div class="field">
        ${option.control?.({ ...props, id: `${props.id}-${index}-${key}`, label: option.label, value: run[key], change, enter })}
      </div>
      <button type="button" class="quiet" aria-label="Run ${index + 1}: use the shared ${inSentence(option.label)}" @click=${share}>×</button>
    </div>`;
  };
  const add = (event: Event) => {
    const key = inputOf(event).value;
    edit({ [key]: key in props.settings ? props.settings[key] : overrides[key]?.default });
  };
  const unused = all.filter(([key]) => run[key] === undefined).sort(([, a], [, b]) => a.label.localeCompare(b.label));
  return html`${repeat(
    all.filter(([key]) => run[key] !== undefined),
    ([key]) => key,
    own,
  )}
    <select class="add" aria-label="Give run ${index + 1} an option of its own" .value=${live("")} @keydown=${openOnArrow} @change=${add}>
      <option value="">+ Option</option>
      ${unused.map(([key, { label }]) => html`<option value=${key}>${label}</option>`)}
    </select>`;
}

/** Refused text must not pass to the run that takes a removed one's place. */
function changeCount({ id, value, change, drafts }: Props, runs: readonly RunSpec[]): void {
  change(runs);
  for (const index of value.keys()) for (const key of overrideKeys) drafts.set(`${id}-${index}-${key}`, undefined);
}

function runRow(props: Props, run: RunSpec, index: number, { style }: Look) {
  const name = `Run ${index + 1}`;
  const edit = (changes: Partial<RunSpec>) => props.change(props.value.with(index, { ...run, ...changes }));
  const override = (key: string) => (text: string) =>
    edit({ [key]: text.trim() ? overrides[key]?.parse(text, `${name}: ${key}`) : undefined });
  const labelled = (key: string, label: string, control: (id: string) => unknown) => {
    const id = `${props.id}-${index}-${key}`;
    return html`<div class="field">${field({ id, label }, control(id))}</div>`;
  };
  const box = (key: "rate" | "warmup", label: string, shared: unknown) => {
    const [text, placeholder] = [run[key], shared].map((value) =>
      value === undefined ? "" : overrides[key]?.format(value),
    );
    return labelled(key, label, (id) =>
      textInput({ id, drafts: props.drafts, text: text ?? "", placeholder, enter: override(key) }),
    );
  };
  const remove = (event: Event) => {
    // The last row is about to go, and focus must not go with it.
    inputOf(event).closest("details")?.querySelector("summary")?.focus();
    changeCount(props, props.value.toSpliced(index, 1));
  };

  const place = (text: string) => edit({ placement: parsePlacement(text, name) });
  const inits = { "": "Shared", ...modelOptions.init.choices };
  return html`<div class="run-row" role="group" aria-label=${name}>
    ${swatch(style)}
    <div class="run-fields">
      ${labelled("placement", "Placement", (id) => placementSelect(id, run.placement, place))}
      ${labelled("init", "Initialisation", (id) => select(id, Object.entries(inits), run.init ?? "", override("init")))}
      ${box("rate", "Rate", props.settings.learningRate)} ${box("warmup", "Warm-up", props.settings.warmup)}
      ${ownOptions(props, run, index, edit)}
    </div>
    <button type="button" class="quiet" aria-label="Remove run ${index + 1}" ?disabled=${props.value.length === 1}
      @click=${remove}>×</button>
  </div>`;
}

function runEditor(props: Props) {
  const { value: runs } = props;
  const unused = presets().find(({ name }) => runs.every(({ placement }) => placement !== name));
  const rows = describeRuns(runs).map((look, index) => runRow(props, runs[index] as RunSpec, index, look));
  return html`${segments(RACES, { ...props, value: formatRuns(runs), change: props.enter })}
    <details class="run-editor">
      <summary>Edit the runs</summary>
      ${rows}
      <div class="row">
        <button type="button" ?disabled=${runs.length >= MAX_RUNS}
          @click=${() => changeCount(props, [...runs, { placement: unused?.name ?? "pre" }])}>Add a run</button>
        <span class="note">Up to ${MAX_RUNS}. An empty box takes the shared setting.</span>
      </div>
    </details>`;
}

export const runsOption: Option<readonly RunSpec[]> = {
  label: "Race",
  help: "The runs to race. What a run does not give, it takes from the shared settings.",
  default: WARM_UP_RACE,
  primary: true,
  wide: true,
  accepts: RUNS_FORM,
  parse: parseRuns,
  format: formatRuns,
  control: runEditor,
  styles: css`
    .run-editor { margin-top: 4px; }
    .run-row { display: flex; align-items: start; gap: 10px; padding: 8px 0 12px; }
    .run-row + .run-row { border-top: 1px solid var(--colour-grid); }
    .run-row > :not(.run-fields) { flex: none; height: 30px; margin-top: 22px; }
    .run-fields { flex: 1; display: grid; gap: 6px 10px; grid-template-columns: repeat(auto-fit, minmax(96px, 1fr)); }
    .run-fields .add { align-self: start; margin-top: 22px; border-style: dashed; color: var(--colour-muted); }
    .own-option { grid-column: span 2; display: flex; align-items: end; }
    .own-option .field { flex: 1; }
  `,
};
