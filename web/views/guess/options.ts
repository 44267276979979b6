import { html } from "lit";
import { live } from "lit/directives/live.js";
import {
  type ControlProps,
  choiceOption,
  field,
  inputOf,
  integerOption,
  listOption,
  optional,
  type SettingsOf,
  stringOption,
} from "../../kit/index.ts";

const LONGEST_WORDS = 200;
/** Two in each of the four blocks, and pre-norm's last one. */
const NORMS = 9;
const PLACES = { pre: "Before", post: "After" };

/** Unlike other boxes, it changes its setting at every keystroke. */
const liveBox = (props: ControlProps<string>) =>
  field(
    props,
    html`<input id=${props.id} type="text" maxlength=${LONGEST_WORDS} autocomplete="off" autocapitalize="none"
      spellcheck="false" .value=${live(props.value)} @input=${(event: Event) => props.change(inputOf(event).value)} />`,
  );

const removed = { label: "Norms taken out", help: "Counted from the input. A click on a norm takes it out too." };

export const options = {
  words: {
    ...stringOption({
      label: "Type a few words",
      help: "The model reads their last 48 characters, in lower case. They never leave the browser.",
      default: "there goes the white wha",
      maxLength: LONGEST_WORDS,
      primary: true,
    }),
    control: liveBox,
  },
  norms: choiceOption({
    label: "Norms run",
    help: "Whether each norm runs before its sublayer, or after the sum.",
    choices: PLACES,
    default: "pre",
    primary: true,
  }),
  trained: choiceOption({
    label: "Trained with norms",
    help: "Which of the twins lends its weights: the one trained as pre-norm, or as post-norm.",
    choices: PLACES,
    default: "pre",
    primary: true,
  }),
  removed: optional(
    listOption(integerOption({ ...removed, default: 1, min: 1, max: NORMS }), {
      ...removed,
      default: [],
      maxLength: NORMS,
    }),
    "none",
  ),
};

export type Settings = SettingsOf<typeof options>;
