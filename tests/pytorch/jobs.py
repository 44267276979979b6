"""What the programs in this folder share. Each takes a JSON file of jobs, and prints a JSON list of results."""

import contextlib
import json
import os
import sys
import traceback
from pathlib import Path
from types import ModuleType


def imported(folder):
    """A folder's train.py, as `import train` gives it."""
    module = ModuleType(f"train{len(sys.modules)}")
    sys.modules[module.__name__] = module
    path = Path(folder, "train.py")
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return module


def serve(work):
    def attempt(job):
        try:
            with contextlib.chdir(job["folder"]):
                return work(imported(job["folder"]), job)
        except Exception:
            return {"error": traceback.format_exc()}

    results = [attempt(job) for job in json.loads(Path(sys.argv[1]).read_text())]
    if os.environ.get("RANK", "0") == "0":
        print(json.dumps(results))
