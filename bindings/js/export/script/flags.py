import argparse
from dataclasses import fields
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from .config import Config, Recipe


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number above 0, got {text!r}")
    return int(text)


def flag_for(kind: Any) -> dict[str, Any]:
    if kind is bool:
        return {"action": argparse.BooleanOptionalAction}
    if get_origin(kind) is Literal:
        return {"choices": get_args(kind)}
    return {"type": (get_args(kind) or [kind])[0], "metavar": "N"}


def parse_flags(argv: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        usage="%(prog)s [file] [flags]", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument_group("files").add_argument
    add("file", nargs="?", type=Path, help="a text; ids as text, with --data tokens; or bare ids in a .bin file")
    add("--held-out", type=Path, metavar="FILE", help="data to evaluate on, in place of the file's last tenth")
    add("--held-out-rows", type=count, default=64, metavar="N", help="the most sequences to evaluate on (64)")
    add("--encoding", default="utf-8-sig", help="of a text file (UTF-8)")
    add("--id-bits", type=int, choices=(16, 32), help="of a .bin file (16)")
    add("--weights", type=Path, metavar="FILE", help="weights or a saved run from normlab, to start from")
    add("--save", type=Path, metavar="FILE", help="a .safetensors file for normlab; any other gets the state_dict")
    add("--checkpoint", type=Path, metavar="FOLDER", help="where to keep a checkpoint, and to go on from one")
    add("--checkpoint-every", type=count, metavar="STEPS", help="a twentieth of the run, and at most 500, unless given")
    add("--log-every", type=count, metavar="STEPS", help="a twentieth of the run, or ten seconds, unless given")

    add = parser.add_argument_group("speed and memory").add_argument
    add("--device", choices=("cpu", "cuda", "mps"), help="a GPU if there is one, unless given")
    add("--fsdp", action="store_true", help="under torchrun, shard the model in place of DDP's copies")
    add("--accumulate", type=count, default=1, metavar="N", help="take each batch in N passes")
    add("--recompute", action="store_true", help="activation checkpointing: run each block again for its gradients")
    add("--bf16", action="store_true", help="autocast to bfloat16")
    add("--compile", action="store_true", help="run under torch.compile")

    add = parser.add_argument_group("as one run of a study").add_argument
    add("--part", choices=("validation", "test"), help="train on the first 80%%, and score the next or the last tenth")
    add("--results", type=Path, metavar="FILE", help="write the losses as JSON; a run that diverges is then no error")

    add = parser.add_argument_group("the model and its training, with the exported run's values").add_argument
    for name, field in {field.name: field for field in (*fields(Config), *fields(Recipe))}.items():
        names = [f"--{name.replace('_', '-')}", *["--lr"] * (name == "learning_rate")]
        about = "; draws the weights and the batches" if name == "seed" else ""
        add(*names, **flag_for(field.type), help=f"{field.default}{about}")
    return parser.parse_args(argv)


def given_fields(kind: type[Config | Recipe], flags: argparse.Namespace) -> dict[str, Any]:
    return {field.name: value for field in fields(kind) if (value := getattr(flags, field.name)) is not None}
