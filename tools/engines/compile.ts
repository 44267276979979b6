import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { run, ToolError } from "../run/commands.ts";
import { root } from "../run/paths.ts";
import type { Toolchain } from "../setup/toolchain.ts";

const engines = ["simd", "relaxed-simd"] as const;
export type Preset = "native" | "races" | "wasm";
/** The engines on one thread, or their twins that share memory. */
export type Family = "plain" | "threaded";

export function configure(preset: Preset, { env }: Toolchain, overrides: string[] = []): Promise<void> {
  const args = ["--preset", preset, ...overrides];
  return preset !== "wasm"
    ? run("cmake", args, { env, quiet: true })
    : run("emcmake", ["cmake", ...args], { env, quiet: true });
}

export async function compile(preset: Preset, toolchain: Toolchain, ...targets: string[]): Promise<void> {
  console.log(`Building ${targets.join(" and ") || "everything"} in build/${preset}.`);
  await configure(preset, toolchain);
  const args = ["--build", `build/${preset}`, ...targets.flatMap((target) => ["--target", target])];
  await run("cmake", args, { env: toolchain.env, quiet: true });
}

/** Copies a family's compiled engines into a folder, under the names by which the module imports them. */
export function copyEngines(family: Family, folder: string): void {
  const built = (file: string) => readFileSync(join(root, "build", "wasm", file));
  const prefix = family === "plain" ? "" : "threaded-";
  const glue = built(`${prefix}simd.js`);
  if (!glue.equals(built(`${prefix}relaxed-simd.js`))) {
    throw new ToolError("The two builds wrote different glue, but the module has one for both.");
  }
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "glue.js"), glue);
  for (const engine of engines) writeFileSync(join(folder, `${engine}.wasm`), built(`${prefix}${engine}.wasm`));
  if (family === "plain")
    for (const file of ["options.ts", "engines.xz"]) writeFileSync(join(folder, file), built(file));
}
