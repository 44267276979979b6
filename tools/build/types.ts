import { execFile } from "node:child_process";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, posix } from "node:path";
import { promisify } from "node:util";
import { root } from "../run/paths.ts";
import { emit } from "./bundle.ts";

const ENTRIES = ["bindings/js/index", "web/widget/index", "bindings/figures/index"];
const IMPORT = /(from |import\()"([^"]+)"/g;

/** Writes the declarations that the entries reach, and no others. They may not lean on any other package. */
export async function buildTypes(): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), "normlab-types-"));
  try {
    const compiler = join(root, "node_modules/typescript/bin/tsc");
    const flags = ["--ignoreConfig", "--noCheck", "--declaration", "--emitDeclarationOnly", "--strict"];
    const places = ["--rootDir", root, "--outDir", folder, ...ENTRIES.map((entry) => `${entry}.ts`)];
    await promisify(execFile)(process.execPath, [compiler, ...flags, ...places], { cwd: root });

    const reached = new Set(ENTRIES);
    for (const name of reached) {
      const source = await readFile(join(folder, `${name}.d.ts`), "utf8");
      const declarations = source.replace(IMPORT, (_, keyword: string, path: string) => {
        if (!path.startsWith(".")) throw new Error(`The public types in ${name}.ts import the package "${path}".`);
        reached.add(posix.join(posix.dirname(name), path.replace(/\.ts$/, "")));
        return `${keyword}"${path.replace(/\.ts$/, ".js")}"`;
      });
      const library = /Disposable|Symbol\.dispose/.test(source) ? '/// <reference lib="esnext.disposable" />\n' : "";
      await emit(`types/${name}.d.ts`, library + declarations);
    }
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
