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
  return words && ` Applies when ${words}.`;
}

function table(options): string {
  const rows = Object.entries(options).map(([key, option]) => {
    const cells = [
      code(kebabCase(key)),
      code(option.format(option.default)),
      option.accepts,
      option.help + condition(option, options),
    ];
    return `| ${cells.map(cell).join(" | ")} |`;
  });
  return ["| Option | Default | Accepts | Meaning |", "|---|---|---|---|", ...rows].join("\n");
}

test("docs/views.md is made from the views' own option tables", async () => {
  const page = `# Views and their options

<!-- Made from the option tables in web/views. Refresh it with: npx vitest run tests/api/widget-reference.test.ts -u -->

Each option is an attribute of \`<norm-lab>\` and a parameter of \`embed.html\`. [The widget](widget.md) describes the
element, its links and the text forms of a custom wiring and a program.

Views: ${[...views.keys()].map((name) => `[${name}](#${name})`).join(", ")}.

[The catalogue](catalogue.md) names the presets.

## Every view

${table(commonOptions({}))}
${[...views].map(([name, view]) => `\n## ${name}\n\n${view.description}\n\n${table(view.options)}\n`).join("")}`;
  await expect(page).toMatchFileSnapshot("../../docs/views.md");
});
