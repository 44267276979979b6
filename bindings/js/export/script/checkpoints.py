import json
import shutil
import warnings
from dataclasses import asdict
from pathlib import Path
from typing import Any

from torch.distributed.checkpoint import state_dict_loader, state_dict_saver
from torch.distributed.checkpoint.state_dict import get_state_dict, set_state_dict

from .config import require
from .trainer import Trainer
from .weights import PLACEMENT, PROGRAM

CHECKPOINT_VERSION = 1


class Checkpoints:
    """A folder that holds the latest checkpoint, as step-N. Any number of processes can go on from it."""

    def __init__(self, folder: Path, trainer: Trainer) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.trainer = folder, trainer
        recipe = asdict(trainer.recipe)
        del recipe["steps"]  # a run may be made longer
        recipe["batch_seed"] = recipe.pop("seed")
        others = {"wiring": PROGRAM or PLACEMENT, "file": trainer.data.fingerprint}
        self.settings = asdict(trainer.model.config) | recipe | others
        warnings.filterwarnings("ignore", ".*in a single process")

    def existing(self) -> list[Path]:
        """The oldest first."""
        found = (path.parent for path in self.folder.glob("step-*/normlab.json"))
        return sorted((path for path in found if path.name[5:].isdecimal()), key=lambda path: int(path.name[5:]))

    def state(self) -> dict[str, Any]:
        model, optimisers = get_state_dict(self.trainer.model, self.trainer.optimisers)
        return {"model": model, "optimisers": optimisers}

    def save(self) -> None:
        """A checkpoint gets its name once it is whole, and only then is the one before it removed."""
        trainer, unfinished = self.trainer, self.folder / "unfinished-step"
        state_dict_saver.save(self.state(), checkpoint_id=unfinished)
        if trainer.cluster.rank > 0:
            return
        progress = {"settings": self.settings, "batches": trainer.batches.state, "losses": trainer.losses}
        (unfinished / "normlab.json").write_text(json.dumps({"version": CHECKPOINT_VERSION} | progress, indent=2))
        older = self.existing()
        unfinished.rename(self.folder / f"step-{len(trainer.losses)}")
        for path in older:
            shutil.rmtree(path)

    def restore(self) -> bool:
        """Whether there was a checkpoint to go on from."""
        if not (existing := self.existing()):
            return False
        latest, trainer = existing[-1], self.trainer
        stored = json.loads((latest / "normlab.json").read_text())
        require(stored["version"] == CHECKPOINT_VERSION, f"{latest} is from a newer script; export this one again")
        others = {name: value for name, value in stored["settings"].items() if value != self.settings.get(name)}
        require(not others, f"{latest} is from another run, with {others}; give those, or another folder")
        state = self.state()
        state_dict_loader.load(state, checkpoint_id=latest)
        set_state_dict(
            trainer.model, trainer.optimisers, model_state_dict=state["model"], optim_state_dict=state["optimisers"]
        )
        trainer.losses, trainer.batches.state = stored["losses"], stored["batches"]
        return True
