import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, posix } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { root } from "../../tools/run/paths.ts";

const FOLDERS = [
  "lesson",
  "course",
  "course/scorm",
  "widget",
  "workers",
  "views/a",
  "views/b",
  "kit",
  "kit/charts",
  "../bindings/js",
];
const ALLOWED = {
  lesson: ["course/scorm", "widget", "kit", "kit/charts"],
  course: ["course/scorm", "widget", "kit", "kit/charts"],
  widget: ["course/scorm", "workers", "views/a", "views/b", "kit", "kit/charts"],
  workers: ["kit", "kit/charts"],
  "views/a": ["kit", "kit/charts"],
  "kit/charts": ["kit"],
  "course/scorm": [],
};

test("the linter refuses exactly the imports that go against the arrows, and cycles", () => {
  const project = mkdtempSync(join(tmpdir(), "normlab-arrows-"));
  onTestFinished(() => rmSync(project, { recursive: true }));
  const { overrides } = JSON.parse(readFileSync(join(root, "biome.json"), "utf8"));
  const files = {
    "../biome.json": JSON.stringify({ overrides }),
    "kit/egg.ts": 'import type { Hen } from "./hen.ts";\nexport type Egg = { from: Hen };',
    "kit/hen.ts": 'import type { Egg } from "./egg.ts";\nexport type Hen = { from: Egg };',
  };
  const expected = ["noImportCycles kit/egg.ts", "noImportCycles kit/hen.ts"];
  for (const [from, allowed] of Object.entries(ALLOWED))
    for (const to of FOLDERS.filter((folder) => folder !== from)) {
      const file = `${from}/to-${to.replace(/\W/g, "")}.ts`;
      files[`${to}/thing.ts`] = "export type Thing = 1;";
      files[file] =
        `import type { Thing } from "${posix.relative(`/web/${from}`, `/web/${to}`)}/thing.ts";\nexport type Own = Thing;`;
      if (!allowed.includes(to)) expected.push(`noRestrictedImports ${file}`);
    }
  for (const [file, content] of Object.entries(files)) {
    mkdirSync(dirname(join(project, "web", file)), { recursive: true });
    writeFileSync(join(project, "web", file), content);
  }

  const biome = [
    join(root, "node_modules/@biomejs/biome/bin/biome"),
    "lint",
    "--reporter=github",
    "--max-diagnostics=none",
  ];
  const { stdout } = spawnSync(process.execPath, biome, { cwd: project, encoding: "utf8" });
  const found = [...stdout.matchAll(/::error title=lint\/\w+\/(\w+),file=[^,]*?web\/([^,]+)/g)];
  expect(found.map(([, rule, file]) => `${rule} ${file}`).sort()).toEqual(expected.sort());
});
