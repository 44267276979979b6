from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from .config import Config
from .layers import Embeddings, Linear, Norm, capped
from .stage import Calls, Stage

# <functions>
# </functions>


class Block(Stage):
    """Block l of the wiring. For a model of your own, make one with Block(config, l).build(x)."""

    def __init__(self, config: Config, l: int) -> None:
        super().__init__(config, f"blocks.{l}.")
        self.l = l

    # <block>
    def forward(self, x: Tensor) -> Any:
        calls = Calls(self, x)
        x = x + calls.attention(calls.norm(x))
        return x + calls.ffn(calls.norm(x))

    # </block>


class Transformer(Stage):
    """Turns ids, [batch, tokens], into logits. Under `with torch.device("meta")` it takes no memory."""

    def __init__(self, config: Config | None = None) -> None:
        config = config or Config()
        super().__init__(config)
        self.embed = Embeddings(config)
        self.blocks = nn.ModuleList(Block(config, l) for l in range(config.layers))
        self.final_norm = Norm(config, config.width) if config.final_norm else None
        self.head = None if config.tied_head else Linear(config, config.width, config.vocab)
        self.build(torch.zeros(1, 1, dtype=torch.long))

    def forward(self, tokens: Tensor) -> Tensor:
        x = self.embed(tokens)
        # <model>
        for block in self.blocks:
            x = block(x)
        # </model>
        return self.logits(x)

    def logits(self, x: Tensor) -> Tensor:
        x = self.final_norm(x) if self.final_norm else x
        return capped(
            self.head(x) if self.head else functional.linear(x, self.embed.tokens.weight), self.config.logit_cap
        )
