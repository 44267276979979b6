import { html } from "lit";
import { live } from "lit/directives/live.js";
import { rejectText } from "../errors.ts";
import { checkbox, field, group, select, textInput } from "./fields.ts";
import type { ControlProps, Drafts, Option, OptionBasics } from "./option.ts";

/** Choices whose labels together are no longer than this stand side by side; others go in a list. */
const SEGMENTED_CHARACTERS = 30;

type Chosen<Choice> = Pick<ControlProps<Choice>, "id" | "label" | "value" | "change">;

/** Radio buttons, side by side. */
export function segments<Choice extends string>(choices: [Choice, string][], props: Chosen<Choice>) {
  const buttons = choices.map(
    ([choice, label]) => html`<label>
      <input type="radio" name=${props.id} value=${choice} .checked=${live(choice === props.value)}
        @change=${() => props.change(choice)} /><span>${label}</span>
    </label>`,
  );
  return group(props, html`<div class="segments">${buttons}</div>`);
}

/** A control for one of several values, each with its label. A Map keeps its order even where values are numbers. */
export function chooser<Choice extends string>(
  choices: Readonly<Record<Choice, string>> | Map<Choice, string>,
  props: Chosen<Choice>,
) {
  const entries = choices instanceof Map ? [...choices] : (Object.entries(choices) as [Choice, string][]);
  const isShort = entries.length <= 3 && entries.map(([, label]) => label).join("").length <= SEGMENTED_CHARACTERS;
  return isShort
    ? segments(entries, props)
    : field(
        props,
        select(props.id, entries, props.value, (choice) => props.change(choice as Choice)),
      );
}

/** `choices` maps each value to its label. */
export function choiceOption<const Choice extends string>(
  spec: OptionBasics<NoInfer<Choice>> & { choices: Readonly<Record<Choice, string>> },
): Option<Choice> {
  const values = Object.keys(spec.choices) as Choice[];
  const accepts = `one of ${values.map((value) => `"${value}"`).join(", ")}`;
  return {
    ...spec,
    accepts,
    parse: (text, name) => values.find((value) => value === text.trim()) ?? rejectText(name, accepts, text, values),
    format: (value) => value,
    control: (props) => chooser(spec.choices, props),
  };
}

export function booleanOption(spec: OptionBasics<boolean>): Option<boolean> {
  const accepts = '"true" or "false"';
  return {
    ...spec,
    accepts,
    parse(text, name) {
      // HTML writes a true attribute bare, or with its own name as the value.
      if (["", "true", "1", name].includes(text.trim())) return true;
      return ["false", "0"].includes(text.trim()) ? false : rejectText(name, accepts, text);
    },
    format: String,
    control: (props) => checkbox(props, props.change),
  };
}

export function logOption(help: string, spec: Partial<OptionBasics<boolean>> = {}): Option<boolean> {
  return booleanOption({ label: "Log scale", help, default: false, redrawOnly: true, ...spec });
}

/** A line of text, or with `rows` several. It changes when the reader leaves the box or presses Enter. */
export function stringOption(spec: OptionBasics<string> & { maxLength: number; rows?: number }): Option<string> {
  const accepts = `text of up to ${spec.maxLength} characters`;
  return {
    wide: spec.rows !== undefined,
    ...spec,
    accepts,
    parse: (text, name) => (text.length <= spec.maxLength ? text : rejectText(name, accepts, text)),
    format: (value) => value,
    control: (props) => textBox(props, props.value, spec.rows),
  };
}

/** A typed box for any option, which reads and writes its text form. */
export function textBox(
  props: Pick<ControlProps<unknown>, "id" | "label" | "enter"> & { drafts?: Drafts },
  text: string,
  rows?: number,
) {
  return field(props, textInput({ ...props, text, rows }));
}

/** The same option with the default `word`, read as null: for a value that follows from other settings, or is off. */
export function optional<Value>(option: Option<Value>, word = "auto"): Option<Value | null> {
  const format = (value: Value | null) => (value === null ? word : option.format(value));
  return {
    ...option,
    default: null,
    accepts: `${option.accepts}, or "${word}"`,
    parse: (text, name) => (["", word].includes(text.trim()) ? null : option.parse(text, name)),
    format,
    brief: format,
    control: (props) => textBox(props, format(props.value)),
  };
}

/** Comma-separated values, each read by `item`, whose own label and default are not used. */
export function listOption<Item>(
  item: Option<Item>,
  spec: OptionBasics<readonly Item[]> & { maxLength: number },
): Option<readonly Item[]> {
  const accepts = `1 to ${spec.maxLength} values separated by commas, each ${item.accepts}`;
  const format = (items: readonly Item[]) => items.map((value) => item.format(value)).join(",");
  return {
    ...spec,
    accepts,
    parse(text, name) {
      const splitAt = (separator: RegExp) => {
        const parts = text.trim().split(separator);
        if (parts.length > spec.maxLength) rejectText(name, `at most ${spec.maxLength} values`, text);
        return parts.map((part) => item.parse(part, name));
      };
      try {
        return splitAt(/,/);
      } catch (error) {
        // Those who write decimal commas part their values with semicolons or spaces: "0,01; 0,05".
        if (text.includes(".") || !/;|\b0,\d/.test(text)) throw error;
        return splitAt(/\s*;\s*|,?\s+/);
      }
    },
    format,
    control: (props) => textBox(props, format(props.value)),
  };
}
