from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from operator import attrgetter
from typing import Any, TypeVar

import torch
from torch import Tensor, nn

from .config import Config
from .layers import Attention, FeedForward, Linear, Norm, Start, new_parameter

# Some wirings name a block's parts by their roles. For each order of calls, these are the names.
ROLE_NAMES: dict[str, list[str]] = {}

Part = TypeVar("Part", bound=nn.Module | nn.Parameter)
Built = TypeVar("Built", bound="Stage")


class Stage(nn.Module):
    """A block, or the model round its blocks. It holds a part for each call of norm, attention and the like."""

    def __init__(self, config: Config, prefix: str = "") -> None:
        super().__init__()
        self.config, self.prefix = config, prefix
        self.called: list[str] = []  # the part of each call that is not shared, in order
        self.shared: list[Shared] = []  # what each shared(...) returns
        self.lends = False  # whether another stage calls one of its parts
        self.is_built = False
        self.running: list[Stage] = []  # during `build`, the stages that are running, the innermost last
        self.counts: Counter[str] = Counter()

    def build(self: Built, *example: Any) -> Built:
        """Runs once on an example of its inputs, which makes the parts of each call, and then draws their weights."""
        stages = [module for module in self.modules() if isinstance(module, Stage)]
        running: list[Stage] = []
        with ExitStack() as hooks, torch.no_grad():
            for stage in stages:
                stage.running = running
                hooks.enter_context(stage.register_forward_pre_hook(lambda entered, _: running.append(entered)))
                hooks.enter_context(stage.register_forward_hook(lambda *_: running.pop().finish()))
            try:
                self(*example)
            except (RuntimeError, IndexError, ZeroDivisionError) as error:
                raise ValueError(f"the wiring cannot be built at these sizes: {error}") from error
        self.starts: dict[str, Start] = {name: vars(p).pop("start") for name, p in self.named_parameters()}
        self.to(self.config.torch_dtype)
        if not any(p.is_meta for p in self.parameters()):
            self.reset_parameters()
        return self

    def first_values(self) -> Iterator[tuple[str, Tensor]]:
        for name, p in self.named_parameters():
            yield name, self.starts[name].draw(p.shape, self.config.seed, self.prefix + name)

    def reset_parameters(self) -> None:
        for name, value in self.first_values():
            self.get_parameter(name).detach().copy_(value)

    def add_part(self, word: str, part: nn.Module | nn.Parameter) -> str:
        self.counts[word] += 1
        name = word if self.counts[word] == 1 and word in ("attention", "ffn") else f"{word}{self.counts[word]}"
        setattr(self, name, part)
        return name

    def finish(self) -> None:
        roles = ROLE_NAMES.get(" ".join(name.rstrip("0123456789") for name in self.called), self.called)
        for name, role in zip(self.called, roles):
            if role != name:
                owner, _, attribute = role.rpartition(".")
                setattr(self.get_submodule(owner), attribute, getattr(self, name))
                delattr(self, name)
        self.called, self.is_built = list(roles), True


class Words:
    """The wiring language's functions that have parameters. Their constant keywords act when a part is made."""

    stage: Stage

    def part(self, word: str, make: Callable[[Config], Part]) -> Part:
        raise NotImplementedError

    def norm(self, h: Tensor, gain: float = 1, center: bool | None = None, affine: bool = True) -> Any:
        kind = None if center is None else "layer" if center else "rms"
        return self.part("norm", lambda config: Norm(config, h.size(-1), kind, gain, affine))(h)

    def attention(self, h: Tensor, **options: Any) -> Any:
        inputs = {name: options.pop(name) for name in ("q", "k", "v", "gate") if name in options}
        return self.part("attention", lambda config: Attention(config, inputs, **options))(h, **inputs)

    def ffn(self, h: Tensor, **options: Any) -> Any:
        return self.part("ffn", lambda config: FeedForward(config, **options))(h)

    def linear(self, h: Tensor, size: float | None = None, gain: float = 1) -> Any:
        return self.part("linear", lambda c: Linear(c, h.size(-1), int(size or c.width), c.init_gain * gain))(h)


class Calls(Words):
    """The words for one pass through a stage. Each call takes the stage's next part."""

    def __init__(self, stage: Stage, x: Tensor) -> None:
        if not stage.is_built and not stage.running:
            raise RuntimeError("this block has no parameters yet; make it with Block(config, l).build(x)")
        self.stage, self.x = stage, x
        self.names, self.handles = iter(stage.called), iter(stage.shared)

    def part(self, word: str, make: Callable[[Config], Part]) -> Part:
        stage = self.stage
        if not stage.is_built:
            stage.called.append(stage.add_part(word, make(stage.config)))
        part: Part = attrgetter(next(self.names))(stage)
        return part

    def learned(self, start: float | Sequence[float], size: float = 1) -> Tensor:
        count = len(start) if isinstance(start, Sequence) else int(size)
        # A copy, since a later block may read it after FSDP has freed this block's parameters.
        return self.part("learned", lambda _: new_parameter(Start(start), count)).clone()

    def vector(self, values: Sequence[float]) -> Tensor:
        return torch.tensor(list(values), dtype=self.x.dtype, device=self.x.device)

    def shared(self, word: Callable[..., Any]) -> Any:
        if not self.stage.is_built:
            self.stage.shared.append(Shared(self.stage))
        return getattr(next(self.handles), word.__name__)


class Shared(Words):
    """A function whose calls all take one part, which belongs to the stage of the first call."""

    def __init__(self, stage: Stage) -> None:
        self.stage, self.name = stage, ""

    def part(self, word: str, make: Callable[[Config], Part]) -> Part:
        if self.stage.running:
            caller = self.stage.running[-1]
            if not self.name:
                self.stage, self.name = caller, caller.add_part(word, make(caller.config))
            self.stage.lends |= caller is not self.stage
        part: Part = getattr(self.stage, self.name)
        return part
