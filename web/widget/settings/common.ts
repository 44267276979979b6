import {
  booleanOption,
  choiceOption,
  kebabCase,
  numberOption,
  type Option,
  type OptionTable,
  optional,
  rejectText,
  type SettingsOf,
  stringOption,
} from "../../kit/index.ts";

/** Among the controls, it puts all the others behind "More". */
export const MORE = "more";

/** The keys of the options to show, or null for the view's own choice. */
function controlsOption(options: OptionTable): Option<readonly string[] | null> {
  const keys = [...Object.keys(options), MORE];
  const names = keys.map(kebabCase);
  const accepts = 'names of the view\'s options separated by commas, "none" or "auto"';
  return {
    label: "Controls",
    help: 'The controls that the reader sees, in this order. Add `more` to offer the rest behind "More". Auto shows a few, and offers the rest.',
    default: null,
    accepts,
    parse(text, name) {
      const words = text.split(/[\s,]+/).filter(Boolean);
      if (text.trim() === "auto") return null;
      if (text.trim() === "none") return [];
      return [...new Set(words)].map((word) => keys[names.indexOf(word)] ?? rejectText(name, accepts, word, names));
    },
    format: (shown) => (shown === null ? "auto" : shown.map(kebabCase).join(",") || "none"),
  };
}

function axisEnd(end: string): Option<number | null> {
  const help = `Holds the ${end} of the main chart's y axis, so that two figures can be compared.`;
  return optional(numberOption({ label: `Axis ${end}`, help, default: 0, min: -1e300, max: 1e300, forAuthor: true }));
}

/** The options that every view has. */
export function commonOptions(options: OptionTable) {
  return {
    controls: controlsOption(options),
    caption: stringOption({
      label: "Caption",
      help: 'Your own caption. "auto" derives it from the result, and "none" hides it.',
      default: "auto",
      maxLength: 2000,
      forAuthor: true,
    }),
    yMin: axisEnd("bottom"),
    yMax: axisEnd("top"),
    exact: booleanOption({
      label: "Exact engine",
      help: "Computes on the SIMD128 engine, which gives the same bits on every device.",
      default: false,
      forAuthor: true,
    }),
    theme: choiceOption({
      label: "Theme",
      help: "Auto follows the page's `color-scheme`; in a frame, the reader's system.",
      choices: { auto: "Auto", light: "Light", dark: "Dark" },
      default: "auto",
      forAuthor: true,
    }),
  };
}

export type CommonSettings = SettingsOf<ReturnType<typeof commonOptions>>;

/** The author's caption, if there is one, else the view's. "" is no caption. */
export function chooseCaption(setting: string, derived: string): string {
  return setting === "auto" ? derived : setting === "none" ? "" : setting;
}
