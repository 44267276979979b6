import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { root } from "../run/paths.ts";
import { bundle, emit, substitute } from "./bundle.ts";
import { paletteStyles } from "./palette.ts";
import { asciiOnly } from "./widget.ts";

const PAGES = [
  { file: "assignment.html", title: "Assignments", element: "norm-assignment" },
  { file: "builder.html", title: "Build", element: "norm-builder" },
  { file: "marking.html", title: "Mark", element: "norm-marking" },
];

function pageOf({ title, element }: (typeof PAGES)[number]): string {
  const links = PAGES.map(
    (page) => `<a href="${page.file}"${page.title === title ? ' aria-current="page"' : ""}>${page.title}</a>`,
  );
  // A student has no use for the instructor's pages.
  const nav = element === "norm-assignment" ? "" : `<nav><a href="index.html">normlab</a>${links.join("")}</nav>`;
  return `<!doctype html>
<html lang="en-GB">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>${title} · normlab</title>
<link rel="icon" href="data:,">
<script src="normlab-course.js"></script>
<script src="normlab-widget.js" defer></script>
</head>
<body>
${nav}
<main><${element}></${element}><noscript>This page needs JavaScript.</noscript></main>
</body>
</html>
`;
}

export async function buildCourse(): Promise<void> {
  const plugins = [substitute("bindings/js/index.ts", "tools/build/course-module.ts")];
  const define = { NORMLAB_PALETTE: JSON.stringify(paletteStyles()) };
  const code = await bundle("web/course/main.ts", { format: "iife", plugins, define });
  // These two would end the script where a handout holds it. They occur only in strings and patterns.
  const script = asciiOnly(code).replace(/<(?=\/script|!--)/gi, "\\x3C");
  await emit("site/normlab-course.js", `(function normlabCourse() {\n"use strict";\n${script}\n})();\n`);
  for (const page of PAGES) await emit(`site/${page.file}`, pageOf(page));

  const ready = join(root, "web/course/exercises");
  for (const name of await readdir(ready))
    if (name.endsWith(".yaml")) await emit(`site/assignments/${name}`, await readFile(join(ready, name)));
}
