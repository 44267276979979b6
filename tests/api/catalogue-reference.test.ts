import { readFileSync } from "node:fs";
import { groups } from "d3-array";
import type { CatalogueEntry } from "normlab";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { simd as lab } from "./engines.ts";

const catalogue = lab.catalogue();
const notes: Record<string, string> = parse(
  readFileSync(new URL("../reference/sources.yaml", import.meta.url), "utf8"),
);

const link = ({ name, label }: CatalogueEntry) => `[\`${name}\`](#${label.toLowerCase().replaceAll(" ", "-")})`;

const entry = ({ name, label, description, source, url, program }: CatalogueEntry) => `### ${label}

${description}

\`\`\`python
# ${name}
${program}
\`\`\`

[${source}](${url}). ${notes[name]}
`;

test("every preset has a note on its source", () => {
  expect(Object.keys(notes)).toEqual(catalogue.map(({ name }) => name));
});

test("docs/catalogue.md is the engine's catalogue", async () => {
  const grouped = groups(catalogue, ({ group }) => group);
  await expect(`# The catalogue

<!-- Made from src/wiring/presets.cpp and tests/reference/sources.yaml. Refresh it with: npx vitest run tests/api/catalogue-reference.test.ts -u -->

These ${catalogue.length} presets are wirings from the literature. Give a preset's name wherever a [placement](language.md) is taken, or
copy its program and change it.

| Group | Presets |
|---|---|
${grouped.map(([group, members]) => `| ${group} | ${members.map(link).join(", ")} |`).join("\n")}

A program is the whole preset, with its starting values and its final norm. It is not a whole published model: to come
closer to one, also set its norm, activation, positions and \`init\`. The tests hold each preset against a PyTorch model
that was written from its source, and each entry says where it departs from that source.

\`lab.catalogue()\` lists every preset, with its \`name\`, \`label\`, \`group\`, \`description\`, \`source\`, \`url\` and \`program\`.
\`lab.placements()\` lists the first ten, which fit the equation of [wiring objects](language.md#wiring-objects).

\`\`\`js
const { label, program } = lab.catalogue().find(({ name }) => name === "post");
console.log(\`\${label}: \${program}\`); // Post-norm: x = norm(x + F(x))
\`\`\`

${grouped.map(([group, members]) => `## ${group}\n\n${members.map(entry).join("\n")}`).join("\n")}`).toMatchFileSnapshot(
    "../../docs/catalogue.md",
  );
});
