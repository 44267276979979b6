import { run } from "../run/commands.ts";
import { torchPython, virtualEnvironment } from "../setup/python.ts";

/** Pinned, because layout and checks change from one version to the next. ruff.toml has the rules. */
const RUFF = "ruff==0.17.5\n";
const MYPY = "mypy==2.5.0\n";

export async function ruff(fix: boolean): Promise<void> {
  const python = await virtualEnvironment("ruff-venv", RUFF, "3.9");
  await run(python, ["-m", "ruff", "check", ...(fix ? ["--fix"] : [])]);
  await run(python, ["-m", "ruff", "format", ...(fix ? [] : ["--check"])]);
}

/** Checks the exported script's sources against PyTorch's own types, which leave a few of its functions out. */
export async function mypy(): Promise<void> {
  const python = await virtualEnvironment("mypy-venv", MYPY, "3.10");
  const rules = ["--strict", "--untyped-calls-exclude=torch", "--untyped-calls-exclude=safetensors"];
  const places = ["--python-executable", await torchPython(), "--cache-dir=build/mypy"];
  await run(python, ["-m", "mypy", ...rules, ...places, "bindings/js/export/script"]);
}
