import { expect, test } from "vitest";
import { setPresets } from "../../web/kit/charts/placements.ts";
import { kebabCase } from "../../web/kit/options/text-forms.ts";
import { commonOptions } from "../../web/widget/settings/common.ts";
import { views } from "../../web/widget/views.ts";
import { simd } from "./engines.ts";

setPresets(simd.catalogue());

const code = (text: string) => (text === "" ? "empty" : `\`${text}\``);
const cell = (text: string) =>
  text
    .replace(/"([^"]+)"/g, "`$1`")
    .replaceAll("|", "\\|")
    .replace(/\s+/g, " ");

function condition({ when = {} }, options): string {
  const part = ([key, values]) => {
    const texts = [values].flat().map((value) => value?.words ?? code(options[key].format(value)));
    return `${code(kebabCase(key))} is ${texts.join(" or ")}`;
  };
  const words = [when]
    .flat()
    .map((each) => Object.entries(each).map(part).join(" and "))
    .join(", or ");
  return words;
}

/** Each option's text, as the page prints it. */
const described = (options) =>
  Object.entries(options).map(([key, option]) => ({
    name: kebabCase(key),
    initial: option.format(option.default),
    accepts: option.accepts,
    help: option.help,
    applies: condition(option, options),
  }));

const markdownTable = (head: string[], rows: string[][]) =>
  [
    `| ${head.join(" | ")} |`,
    `|${"---|".repeat(head.length)}`,
    ...rows.map((row) => `| ${row.map(cell).join(" | ")} |`),
  ].join("\n");

function table(options): string {
  /** A long text that an earlier row has already is not printed again. */
  const once = (option, field: string, ending = "") => {
    const first = options.find((other) => other[field] === option[field]);
    return first === option || option[field].length < 60 ? option[field] : `As for ${code(first.name)}${ending}`;
  };
  const rows = options.map((option) => {
    const meaning = once(option, "help", ".") + (option.applies && ` Applies when ${option.applies}.`);
    return [code(option.name), code(option.initial), once(option, "accepts"), meaning];
  });
  return markdownTable(["Option", "Default", "Accepts", "Meaning"], rows);
}

const everyOption = [...views.values()].flatMap((view) => described(view.options));
const isSame = (a, b) => a.name === b.name && a.accepts === b.accepts && a.help === b.help;
const viewsWith = (option) => everyOption.filter((other) => isSame(option, other)).length;

/** Of each name, the commonest description, if several views have it. It is printed once. */
const shared = [...new Set(everyOption.map(({ name }) => name))]
  .sort()
  .map((name) => everyOption.filter((option) => option.name === name).sort((a, b) => viewsWith(b) - viewsWith(a))[0])
  .filter((option) => viewsWith(option) > 1);
const isShared = (option) => shared.some((other) => isSame(option, other));

function section(name: string, view): string {
  const options = described(view.options);
  const borrowed = options.filter(isShared);
  const lines = [...new Set(borrowed.map(({ applies }) => applies))].sort().map((when) => {
    const settings = borrowed
      .filter(({ applies }) => applies === when)
      .map((each) => code(`${each.name}=${each.initial}`));
    return `- ${when && `When ${when}: `}${settings.join(", ")}`;
  });
  const own = table(options.filter((option) => !isShared(option)));
  const list =
    lines.length > 0 ? `\n[Shared options](#shared-options), with their defaults here:\n\n${lines.join("\n")}\n` : "";
  return `\n## ${name}\n\n${view.description}\n\n${own}\n${list}`;
}

test("docs/views.md is made from the views' own option tables", async () => {
  const page = `# Views and their options

<!-- Made from the option tables in web/views. Refresh it with: npx vitest run tests/api/widget-reference.test.ts -u -->

Each option is an attribute of \`<norm-lab>\` and a parameter of \`embed.html\`. [The widget](widget.md) describes the
element, its links and the text forms of a custom wiring and a program.

Views: ${[...views.keys()].map((name) => `[${name}](#${name})`).join(", ")}.

[The catalogue](catalogue.md) names the presets.

## Every view

${table(described(commonOptions({})))}
${[...views].map(([name, view]) => section(name, view)).join("")}
## Shared options

These mean the same in each view that lists them.

${markdownTable(
  ["Option", "Accepts", "Meaning"],
  shared.map(({ name, accepts, help }) => [code(name), accepts, help]),
)}
`;
  await expect(page).toMatchFileSnapshot("../../docs/views.md");
});
