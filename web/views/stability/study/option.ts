import { css, html } from "lit";
import { field, type Option, stringOption, textInput } from "../../../kit/index.ts";
import { LONGEST_FILE } from "./file.ts";

/** Out of sight until the reader edits or opens a file. It has its own way back, since a mistake hides the buttons. */
export const studyFileOption: Option<string> = {
  ...stringOption({
    label: "Study file",
    help: "The text of a study file. It makes the figure that study, whatever the mode.",
    default: "",
    maxLength: LONGEST_FILE,
    primary: true,
  }),
  wide: true,
  styles: css`
    [data-option="study"] textarea { font-family: ui-monospace, monospace; white-space: pre; }
    [data-option="study"] button { margin-top: 6px; }
    [data-option="study"]:not(:has(textarea)) { display: none; }
  `,
  control(props) {
    if (props.value === "") return html``;
    const rows = Math.min(24, props.value.split("\n").length + 1);
    return html`${field(props, textInput({ ...props, text: props.value, rows, isCode: true }))}
      <button type="button" @click=${() => props.change("")}>Back to the controls</button>`;
  },
};
