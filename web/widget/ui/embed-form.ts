import { html } from "lit";
import { type ControlProps, checkbox, chooser, group, kebabCase, type Option } from "../../kit/index.ts";
import { axisProblem, type Schema, type Values } from "../settings/settings.ts";

export interface EmbedChoice {
  form: "iframe" | "element";
  /** The settings of the embedded figure. The one on the page keeps its own. */
  values: Values;
}

type Choose = (choice: EmbedChoice) => void;

function shownControls({ view }: Schema, { form, values }: EmbedChoice, choose: Choose) {
  const options = Object.entries(view.options).filter(
    ([, option]) => !option.forAuthor && (option.control || option.ownControl),
  );
  const keys = options.map(([key]) => key);
  const primary = options.filter(([, option]) => option.primary === true).map(([key]) => key);
  const { controls } = values;
  const show = (shown: readonly string[] | null) => choose({ form, values: { ...values, controls: shown } });
  const extent = chooser(
    { all: "All", some: "Chosen", none: "None" },
    {
      id: "embed-extent",
      label: "Controls that students see",
      value: controls === null ? "all" : controls.length ? "some" : "none",
      change: (next) => show({ all: null, some: primary.length ? primary : keys, none: [] }[next]),
    },
  );
  const boxes = options.map(([key, { label }]) =>
    checkbox({ id: `embed-show-${kebabCase(key)}`, label, value: controls?.includes(key) ?? true }, (on) =>
      show(keys.filter((other) => (other === key ? on : controls?.includes(other)))),
    ),
  );
  return html`<div class="field">${extent}</div>
    <div class="field wide" ?hidden=${controls === null}>
      ${group({ id: "embed-controls", label: "Show" }, html`<div class="checks">${boxes}</div>`)}
    </div>`;
}

function authorField(key: string, option: Option<unknown>, { form, values }: EmbedChoice, choose: Choose) {
  const change = (value: unknown) => {
    const next = { ...values, [key]: value };
    const problem = axisProblem(next);
    if (problem) throw problem;
    choose({ form, values: next });
  };
  const enter = (text: string) => change(option.parse(text, option.label));
  const props = { id: `embed-${kebabCase(key)}`, label: option.label, value: values[key], change, enter };
  return html`<div class="field" title=${option.help}>${option.control?.(props as ControlProps<unknown>)}</div>`;
}

/** Lets an instructor choose the form of the embed code, the controls that students see, and what only authors set. */
export function embedForm(schema: Schema, choice: EmbedChoice, choose: Choose) {
  const { form, values } = choice;
  const forms = chooser(
    { iframe: "iframe", element: "Element" },
    { id: "embed-form", label: "Embed as", value: form, change: (next) => choose({ form: next, values }) },
  );
  const own = Object.entries(schema.options).filter(([, option]) => option.forAuthor);
  return html`<div class="fields primary">
      <div class="field">${forms}</div>
      ${shownControls(schema, choice, choose)}
    </div>
    <details>
      <summary>Caption, axis, theme and more</summary>
      <div class="fields">${own.map(([key, option]) => authorField(key, option, choice, choose))}</div>
    </details>`;
}
