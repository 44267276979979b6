// Races that answer a question from the literature. tests/claims/experiments.test.ts holds each outcome over seeds.
import { css, html, nothing } from "lit";
import { kebabCase, type OptionTable } from "../../kit/index.ts";
import { options, type Settings } from "./options.ts";

export interface Experiment {
  label: string;
  question: string;
  /** What differs from the view's defaults, as attributes. */
  attributes: Readonly<Record<string, string>>;
}

export const EXPERIMENTS = {
  ablations: {
    label: "Take a part away",
    question:
      "Which parts of a modern transformer matter? Each run after the first changes one, as in CS336, Stanford's course on language models.",
    attributes: {
      // A gated feed-forward has three matrices, so SiLU gets half as much width again for the same weights.
      runs: "pre; none; post; pre positions=none; pre ffn-width=132 activation=silu",
      layers: "4",
      norm: "rms",
      positions: "rope",
      activation: "swiglu",
      "ffn-width": "88",
      "learning-rate": "0.01",
      steps: "300",
      warmup: "20",
    },
  },
  qkNorm: {
    label: "QK-norm at high rates",
    question: "Does QK-norm keep attention in check at high rates? After Wortsman et al. 2023.",
    attributes: {
      runs: ["", " qk-norm=true"]
        .flatMap((own) => [0.003, 0.03, 0.3].map((rate) => `pre rate=${rate}${own}`))
        .join("; "),
      layers: "4",
      steps: "200",
      warmup: "20",
      "heat-map": "attention-score",
    },
  },
  induction: {
    label: "Induction by depth",
    question: "How many layers does it take to carry on a cycle of symbols?",
    attributes: {
      task: "induction",
      runs: "pre layers=1; pre layers=2; post layers=8",
      steps: "800",
      positions: "rope",
    },
  },
  chains: {
    label: "Chains by depth",
    question: "Does a third or a fourth layer help? Each position must follow its links back to a root.",
    attributes: { task: "chains", runs: "pre layers=1; pre layers=2; pre layers=4" },
  },
  muon: {
    label: "Another optimiser",
    question:
      "Muon is an optimiser that evens out each matrix's step across its directions. Does it rescue post-norm, with no warm-up?",
    attributes: { runs: "post; post optimizer=muon; pre optimizer=muon", "learning-rate": "0.01", steps: "200" },
  },
} satisfies Record<string, Experiment>;

/** An experiment keeps the reader's text and seed, and how they like the figure drawn. */
const KEPT = ["text", "seed", "autoplay", "monitorAs", "logSteps", "samples"];

export function settingsOfExperiment({ attributes }: Experiment): Partial<Settings> {
  const set = Object.entries(options).filter(([key]) => !KEPT.includes(key));
  return Object.fromEntries(
    set.map(([key, option]) => {
      const text = attributes[kebabCase(key)];
      return [key, text === undefined ? (option.defaultFor?.(attributes) ?? option.default) : option.parse(text, key)];
    }),
  );
}

function isSetUp(experiment: Experiment, settings: Readonly<Record<string, unknown>>): boolean {
  return Object.entries(settingsOfExperiment(experiment)).every(([key, value]) => {
    const option = (options as OptionTable)[key];
    return option?.redrawOnly || option?.format(value) === option?.format(settings[key]);
  });
}

export function experimentButtons(settings: Settings, start: (experiment: Experiment) => void) {
  const all = Object.values<Experiment>(EXPERIMENTS);
  const current = all.find((experiment) => isSetUp(experiment, settings));
  const buttons = all.map(
    (experiment) => html`<button type="button" title=${experiment.question} aria-pressed=${experiment === current}
      @click=${() => start(experiment)}>${experiment.label}</button>`,
  );
  return html`<div class="experiments">
    <div class="row" role="group" aria-label="Experiments"><span class="note" aria-hidden="true">Experiments</span>${buttons}</div>
    ${current ? html`<p class="note">${current.question}</p>` : nothing}
  </div>`;
}

export const experimentStyles = css`
  .experiments { display: grid; gap: 6px; margin-bottom: 14px; }
  .experiments button { border-radius: 15px; font-weight: 400; }
  .experiments [aria-pressed="true"] { border-color: var(--colour-accent); box-shadow: 0 0 0 1px var(--colour-accent); }
  @media print { .experiments .row { display: none; } }
`;
