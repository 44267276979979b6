// npm run build:python: adds to bindings/python what it takes from the build. Its hatch_build.py runs this.
import { cp, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { bundle } from "./build/bundle.ts";
import { readOptionReference } from "./build/node.ts";
import { pythonOptions } from "./build/python-options.ts";
import { root } from "./run/paths.ts";

const read = (path: string) => readFile(join(root, path), "utf8");
const inPackage = (name: string) => join(root, "bindings/python/normlab", name);
const write = (name: string, text: string) => writeFile(inPackage(name), text);

await write("_views.py", pythonOptions(await readOptionReference()));
await write(
  "widget.js",
  (await read("dist/site/normlab-models.js")) +
    (await read("dist/site/normlab-widget.js")) +
    (await bundle("web/notebook/main.ts", { format: "es" })),
);
await write("licences.txt", `${await read("LICENSE")}\n${await read("dist/site/licences.txt")}`);

await rm(inPackage("_scripts"), { recursive: true, force: true });
for (const path of ["node", "module"])
  await cp(join(root, "dist", path), inPackage(`_scripts/${path}`), {
    recursive: true,
    filter: (source) => !source.endsWith("widget.js"),
  });
await write("_scripts/package.json", '{ "type": "module" }\n');
