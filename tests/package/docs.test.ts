import { existsSync, readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { root } from "../../tools/run/paths.ts";
import { examplesOf, linkedProject, read, runModule } from "./examples.ts";
import { writeFiles } from "./projects.ts";

const docs = readdirSync(join(root, "docs"), { recursive: true, encoding: "utf8" }).filter((name) =>
  name.endsWith(".md"),
);
const pages = ["README.md", ...docs.map((name) => `docs/${name}`)];

/** Their examples need a browser, a bundler or a download, and other suites run them. */
const ELSEWHERE = ["docs/widget.md", "docs/embedding.md", "docs/checkpoints.md"];
const SET_UP = 'import { load } from "normlab";\nconst lab = await load();\n';

const folder = writeFiles(linkedProject(), { "README.md": read("README.md") });
afterAll(() => rmSync(folder, { recursive: true }));

test.concurrent.each(pages.filter((page) => !ELSEWHERE.includes(page) && examplesOf(page).length > 0))(
  "the examples of %s run in order, and print what their comments say",
  async (page) => {
    const code = examplesOf(page).join("\n");
    const program = code.includes("await load(") ? code : SET_UP + code;
    const printed = await runModule(folder, program);
    const promised = [...code.matchAll(/console\.log\(.*\); \/\/ (.*)/g)].map(([, output]) => output);
    expect(printed).not.toBe("");
    expect(printed.split("\n")).toEqual(expect.arrayContaining(promised));
  },
);

test.each([...pages, "CHANGELOG.md"])("every link in %s leads to a file and a heading", (page) => {
  const slug = (heading: string) => heading.toLowerCase().replace(/[^\w -]/g, "");
  const anchorsOf = (path: string) =>
    [...read(path).matchAll(/^#+ (.*)/gm)].map(([, heading]) => slug(heading).replaceAll(" ", "-"));
  const prose = read(page).replace(/```.*?```|`[^`]*`/gs, "");
  const broken = [...prose.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].filter(([, file, anchor]) => {
    const path = file ? join(dirname(page), file) : page;
    return !existsSync(join(root, path)) || (anchor && !anchorsOf(path).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

test("the manual's contents list every page", () => {
  const contents = read("docs/README.md");
  expect(docs.filter((name) => name !== "README.md" && !contents.includes(`(${name})`))).toEqual([]);
});
