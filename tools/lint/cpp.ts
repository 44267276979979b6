import { readdirSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join, relative } from "node:path";
import { configure, type Preset } from "../engines/compile.ts";
import { findProgram, outputOf, run, ToolError, versionOf } from "../run/commands.ts";
import { root } from "../run/paths.ts";
import { explain, type Tally } from "../run/stages.ts";
import { findConda } from "../setup/conda.ts";
import { clangVersion, condaToolchain, hasCondaToolchain, type Toolchain } from "../setup/toolchain.ts";

function cppFilesIn(folder: string): string[] {
  return readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return entry.name === "node_modules" ? [] : cppFilesIn(path);
    return /\.(cpp|hpp|h)$/.test(entry.name) ? [path] : [];
  });
}

function cppFiles(): string[] {
  return ["src", "bindings/embind", "tests"].flatMap(cppFilesIn);
}

/** Only the pinned version will do, because layout and checks change from one to the next. */
async function clangTool(name: string): Promise<string> {
  const onPath = findProgram([`${name}-${clangVersion}`, name]);
  if (onPath && versionOf(onPath)?.startsWith(`${clangVersion}.`)) return onPath;
  const fromConda = (hasCondaToolchain() || findConda()) && findProgram([name], (await condaToolchain()).env.PATH);
  if (fromConda) return fromConda;
  throw new ToolError(
    `${name} ${clangVersion} is missing. Install micromamba, or run:\n  pipx install "${name}==${clangVersion}.*"`,
  );
}

export async function clangFormat(fix: boolean): Promise<void> {
  await run(await clangTool("clang-format"), [...(fix ? ["-i"] : ["--dry-run", "--Werror"]), ...cppFiles()]);
}

/** A build folder of its own, because clang-tidy cannot read another compiler's precompiled headers. */
async function compilationDatabase(preset: Preset, toolchain: Toolchain): Promise<string> {
  const folder = join(root, "build", `lint-${preset}`);
  await configure(preset, toolchain, ["-B", folder, "-DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON"]);
  return folder;
}

function filesIn(database: string): string[] {
  const commands: { file: string }[] = JSON.parse(readFileSync(join(database, "compile_commands.json"), "utf8"));
  const ours = commands.map(({ file }) => relative(root, file)).filter((file) => !file.includes("_deps"));
  return [...new Set(ours)];
}

/** em++ adds its target and system headers out of sight of the compilation database. */
function emscriptenArgs({ env }: Toolchain): string[] {
  const flags = outputOf("em++", ["--cflags", "-msimd128", "-msse4.2", "-fwasm-exceptions"], env);
  if (!flags) throw new ToolError('"em++ --cflags" failed.');
  return [...flags.split(/\s+/), "-Wno-unused-command-line-argument"].map((flag) => `--extra-arg=${flag}`);
}

/** Checks all that the native build compiles, and what only the WebAssembly build does. */
export async function clangTidy(toolchain: Toolchain): Promise<Tally> {
  const program = await clangTool("clang-tidy");
  const native = await compilationDatabase("native", toolchain);
  const nativeFiles = filesIn(native);
  const wasm = await compilationDatabase("wasm", toolchain);
  const wasmArgs = ["-p", wasm, ...emscriptenArgs(toolchain)];

  const queue = [...nativeFiles, ...filesIn(wasm).filter((file) => /threaded.*embind|tests\/bench/.test(file))];
  const tally = { passed: 0, failed: 0 };
  async function work(): Promise<void> {
    for (let file = queue.shift(); file; file = queue.shift()) {
      const args = nativeFiles.includes(file) ? ["-p", native] : wasmArgs;
      try {
        await run(program, ["--quiet", "--warnings-as-errors=*", ...args, file], { env: toolchain.env, quiet: true });
        tally.passed++;
      } catch (error) {
        explain(error);
        tally.failed++;
      }
    }
  }
  await Promise.all(Array.from({ length: availableParallelism() }, work));
  return tally;
}
