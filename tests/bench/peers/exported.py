"""Times the step of an exported script, SCRIPT, against pytorch.py's, for ROUNDS rounds. The task is on stdin.

They take single steps in turn in one process, since two processes differ by more than the target's margin.
"""

import itertools
import json
import runpy
import sys
import time
from types import SimpleNamespace

import numpy as np
import torch
from pytorch import plain_stepper, read_task


def exported_stepper(task, weights, path):
    """The script's own whole step, on the task's batches."""
    script = SimpleNamespace(**runpy.run_path(path))
    model = script.Transformer()
    stored = {name: script.stored_name(name, p) for name, p in model.named_parameters()}
    model.load_state_dict({name: script.other_layout(key, weights[key]) for name, key in stored.items()})
    rows = [list(map(script.Row, np.array(b["inputs"]), np.array(b["targets"]))) for b in task["batches"]]
    batches = itertools.cycle(rows)
    data = SimpleNamespace(draw=lambda *_: next(batches))
    trainer = script.Trainer(model, model, data, script.Recipe(), script.Cluster(torch.device("cpu")))
    return lambda: trainer.step().loss


def main():
    torch.set_num_threads(1)
    (task, weights), (path, rounds) = read_task(), sys.argv[1:]
    steppers = {
        "plain": plain_stepper(task, weights, fused=True),
        "exported": exported_stepper(task, weights, path),
        "plainAgain": plain_stepper(task, weights, fused=True),
    }
    steps = {name: [] for name in steppers}
    for order in itertools.islice(itertools.cycle(itertools.permutations(steppers)), int(rounds)):
        for name in order:
            start = time.process_time()
            loss = steppers[name]()
            steps[name].append({"loss": loss, "milliseconds": 1000 * (time.process_time() - start)})
    print(json.dumps(steps))


main()
