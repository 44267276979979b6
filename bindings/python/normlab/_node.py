"""Computing without a browser: the Node on the path runs the scripts that the package carries."""

import json
import re
import shutil
import subprocess
from pathlib import Path

SCRIPTS = Path(__file__).with_name("_scripts") / "node"
OLDEST = (20, 19)
INSTALL = (
    "without a browser, normlab computes with Node.js 20.19 or newer, and {found}. Install it from https://nodejs.org, "
    'or with "conda install -c conda-forge nodejs"'
)


class NodeError(RuntimeError):
    """There is no Node, or it has failed."""


def find_node() -> str:
    node = shutil.which("node")
    if node is None:
        raise NodeError(INSTALL.format(found='there is no "node" on PATH'))
    version = subprocess.run([node, "--version"], capture_output=True, text=True, check=False).stdout.strip()
    if tuple(map(int, re.findall(r"\d+", version))) < OLDEST:
        raise NodeError(INSTALL.format(found=f"{node} is {version or 'broken'}"))
    return node


def has_node() -> bool:
    try:
        find_node()
    except NodeError:
        return False
    return True


def hand_over(view: str, texts: dict[str, str], compute: bool) -> bytes:
    """What a browser would report of this figure. bindings/figures/hand-over.ts is the other end."""
    order = json.dumps({"view": view, "texts": texts, "compute": compute}).encode()
    done = subprocess.run([find_node(), SCRIPTS / "hand-over.js"], input=order, capture_output=True, check=False)
    if done.returncode != 0:
        raise NodeError(f"Node ended with code {done.returncode}: {done.stderr.decode(errors='replace')[-2000:]}")
    return done.stdout
