"""`normlab study`, from Python."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ._node import SCRIPTS, NodeError, find_node
from ._option import plain

if TYPE_CHECKING:
    import pandas

ERROR_MARK = "normlab: "
WRONG_INPUT = 2


@dataclass(frozen=True, eq=False)
class Study:
    """A finished study. Its report.html, figure.svg and table.tex are in `folder`."""

    finding: str
    folder: Path
    limits: list[str] = field(repr=False)
    method: str = field(repr=False)
    summary: "pandas.DataFrame" = field(repr=False)
    runs: "pandas.DataFrame" = field(repr=False)


def _spelt_as_in_files(value: object) -> object:
    """learning_rate becomes learningRate."""
    if not isinstance(value, Mapping):
        return value
    return {
        re.sub(r"_([a-z])", lambda found: found[1].upper(), str(key)): _spelt_as_in_files(item)
        for key, item in value.items()
        if item is not None
    }


def _yaml(value: object) -> str:
    """JSON is YAML."""

    def convert(other: object) -> object:
        converted = os.fspath(other) if isinstance(other, os.PathLike) else plain(other)
        if converted is other:
            raise TypeError(f"a study cannot take {other!r:.80}")
        return converted

    return json.dumps(value, ensure_ascii=False, default=convert)


def _file_text(options: dict[str, object]) -> str:
    lines = ["normlab-study: 1"]
    for key, value in options.items():
        if key == "wirings" and isinstance(value, Mapping):
            named = [f"  {_yaml(str(name))}: {_yaml(_spelt_as_in_files(wiring))}" for name, wiring in value.items()]
            lines += ["wirings:", *named]
        elif value is not None:
            lines.append(_yaml(_spelt_as_in_files({key: value}))[1:-1].replace('"', "", 2))
    return "\n".join([*lines, ""])


def _run(arguments: list[str], file_text: str) -> None:
    """Passes the command's progress on through sys.stderr, which a notebook shows."""
    command = [find_node(), str(SCRIPTS / "cli.js"), "study", *arguments]
    pipe = subprocess.PIPE
    failure = ""
    with subprocess.Popen(command, stdin=pipe, stdout=subprocess.DEVNULL, stderr=pipe, encoding="utf-8") as process:
        assert process.stdin is not None and process.stderr is not None
        try:
            process.stdin.write(file_text)
            process.stdin.close()
            for line in process.stderr:
                if failure or line.startswith(ERROR_MARK):
                    failure += line
                else:
                    print(line, end="", file=sys.stderr, flush=True)
        except BaseException:
            process.kill()
            raise
    # The lines of a file that Python wrote mean nothing to the caller, and nor does the command's help.
    problem = re.sub(rf'^{ERROR_MARK}(stdin, line [^:]*: )?|\nSee "normlab .*', "", failure).strip()
    if process.returncode == WRONG_INPUT:
        raise ValueError(problem)
    if process.returncode != 0:
        raise NodeError(problem or f"Node ended with code {process.returncode}")


def study(
    file: str | os.PathLike[str] | None = None,
    out: str | os.PathLike[str] | None = None,
    *,
    jobs: int | None = None,
    quiet: bool = False,
    **options: object,
) -> Study:
    """Tunes, tests and compares wirings, on every core. Called again, it trains only what `out` does not hold yet.

    Give a study file, or its keys: `study(text="corpus.txt", layers=[2, 4], wirings={"pre": "pre", "post": "post"})`.
    A mistake raises ValueError before any work starts.
    """
    import pandas

    if (file is None) == (not options):
        raise TypeError("give either a study file or its options")
    path = Path("study.yaml" if file is None else file)
    folder = path.with_name(f"{path.stem}-results") if out is None else Path(out)
    flags = [f"--out={folder}", *([] if jobs is None else [f"--jobs={jobs}"]), *(["--quiet"] if quiet else [])]
    _run([*flags, "--", "-" if file is None else str(path)], _file_text(options) if file is None else "")

    found = json.loads((folder / "results.json").read_text("utf-8"))["result"]["study"]

    def table(name: str, rows: list[dict[str, Any]]) -> "pandas.DataFrame":
        # A CSV file guards a name such as "-norm" against spreadsheets, and pandas would take "None" for a gap.
        return pandas.read_csv(folder / name).assign(wiring=[row["wiring"] for row in rows])

    summary, runs = table("summary.csv", found["rows"]), table("runs.csv", found["runs"])
    return Study(found["finding"], folder, found["limits"], found["method"], summary, runs)
