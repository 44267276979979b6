"""The benchmark's model in native PyTorch, on one thread.

With --compile, it runs under torch.compile. With --cpu-time, it is timed by the time that it spends on a core.

The first line of input is the task, as JSON. Each later line is a number of milliseconds: train for that long
(at least one step), then print the last loss and the milliseconds per step.
"""

import itertools
import json
import sys
import time

import torch
from torch import nn
from torch.nn import functional as F
from wirings import WIRINGS


class Attention(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.heads = heads
        self.inputNorm = nn.LayerNorm(width)
        self.qkv = nn.Linear(width, 3 * width, bias=False)
        self.out = nn.Linear(width, width, bias=False)

    def forward(self, x):
        q, k, v = self.qkv(self.inputNorm(x)).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        mixed = F.scaled_dot_product_attention(q, k, v, is_causal=True)
        return self.out(mixed.transpose(1, 2).flatten(2))


class FeedForward(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.inputNorm = nn.LayerNorm(width)
        self.up = nn.Linear(width, 4 * width, bias=False)
        self.down = nn.Linear(4 * width, width, bias=False)

    def forward(self, x):
        return self.down(F.relu(self.up(self.inputNorm(x))))


class Transformer(nn.Module):
    def __init__(self, vocab, context, layers, width, heads, placement, **_):
        super().__init__()
        self.tokens = nn.Embedding(vocab, width)
        self.positions = nn.Parameter(torch.empty(context, width))
        self.blocks = nn.ModuleList(nn.ModuleList([Attention(width, heads), FeedForward(width)]) for _ in range(layers))
        self.wiring = WIRINGS[placement](layers, width)
        self.finalNorm = nn.LayerNorm(width)
        self.head = nn.Linear(width, vocab, bias=False)

    def forward(self, inputs):
        sublayers = [sublayer for block in self.blocks for sublayer in block]
        return self.head(self.finalNorm(self.wiring(self.tokens(inputs) + self.positions, sublayers)))


@torch.no_grad()
def copy_initial_weights(model, given):
    """Norms start at gain 1 and bias 0 in both libraries. normlab stores matrices [in, out]."""
    model.tokens.weight.copy_(given["embed.tokens"])
    model.positions.copy_(given["embed.positions"])
    model.head.weight.copy_(given["head.weight"].T)
    model.wiring.copy_initial_weights(given)
    for layer, (attention, ffn) in enumerate(model.blocks):
        attention.qkv.weight.copy_(torch.cat([given[f"blocks.{layer}.attention.{name}.weight"].T for name in "qkv"]))
        attention.out.weight.copy_(given[f"blocks.{layer}.attention.out.weight"].T)
        ffn.up.weight.copy_(given[f"blocks.{layer}.ffn.up.weight"].T)
        ffn.down.weight.copy_(given[f"blocks.{layer}.ffn.down.weight"].T)


def plain_stepper(task, weights, fused=None):
    model = Transformer(**task)
    copy_initial_weights(model, weights)
    adam = torch.optim.Adam(model.parameters(), task["learningRate"], (0.9, 0.98), 1e-8, fused=fused)
    batches = itertools.cycle([(torch.tensor(b["inputs"]), torch.tensor(b["targets"])) for b in task["batches"]])

    def loss_on(inputs, targets):
        return F.cross_entropy(model(inputs).flatten(0, 1), targets.flatten())

    update = adam.step
    if "--compile" in sys.argv:
        loss_on, update = torch.compile(loss_on, fullgraph=True), torch.compile(update)

    def step():
        loss = loss_on(*next(batches))
        adam.zero_grad()
        loss.backward()
        update()
        return loss.item()

    return step


def read_task():
    task = json.loads(sys.stdin.readline())
    parameters = task.pop("parameters")
    return task, {name: torch.tensor(each["data"]).view(each["shape"]) for name, each in parameters.items()}


def main():
    torch.set_num_threads(2 if "--threads=2" in sys.argv else 1)
    step = plain_stepper(*read_task())

    clock = time.process_time if "--cpu-time" in sys.argv else time.perf_counter
    for line in sys.stdin:
        start = clock()
        for steps in itertools.count(1):
            loss = step()
            elapsed = 1000 * (clock() - start)
            if elapsed >= float(line):
                break
        print(json.dumps({"loss": loss, "milliseconds": elapsed / steps}), flush=True)


if __name__ == "__main__":
    main()
