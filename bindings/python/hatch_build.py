"""Builds the widget's script, and those for Node, into the package."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class WidgetScript(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # A source distribution has the script already, and none of its sources.
        if Path(self.root, "PKG-INFO").exists():
            return
        npm = shutil.which("npm")
        if npm is None:
            raise RuntimeError("Building normlab needs Node 20.19 or newer, with npm. A wheel installs without it.")
        subprocess.run([npm, "run", "build:python"], cwd=Path(self.root).parents[1], check=True)
