"""Uses exported models as a researcher's own code would, and reports what one `use` of each gives."""

import copy
import io
import warnings
from collections import Counter
from functools import partial

import torch
import torch.nn.functional as F
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils.checkpoint import checkpoint

from jobs import imported, serve

TOKENS = torch.randint(7, (2, 6), generator=torch.Generator().manual_seed(0))


def new_model(script):
    """Moved off its start, where many wirings have gradients of zero."""
    model = script.Transformer(script.Config())
    noise = torch.Generator().manual_seed(1)
    for p in model.parameters():
        p.data += 0.1 * torch.randn(p.shape, generator=noise)
    return model


def loss_and_gradients(model):
    loss = F.cross_entropy(model(TOKENS).flatten(0, 1), TOKENS.roll(1).flatten())
    gradients = torch.autograd.grad(loss, list(model.parameters()), materialize_grads=True)
    return torch.cat([loss.detach()[None], *(g.flatten() for g in gradients)])


def distance(got, plain):
    return ((got - plain).norm() / plain.norm()).item()


def recomputed(model):
    for block in model.blocks:
        block.forward = partial(checkpoint, block.forward, use_reentrant=False)
    return model


def hooks(script, _):
    model, fired, calls = new_model(script), Counter(), []
    for name, module in model.named_modules():
        module.register_forward_hook(lambda *_, name=name: fired.update([name]))
    for block in model.blocks:
        block.register_forward_hook(lambda *call: calls.append(call))
    model(TOKENS)
    counts = [fired[f"blocks.{index}"] for index in range(len(model.blocks))]
    silent = [name for name, _ in model.named_modules() if not fired[name]]

    def stream(result):
        return result[0] if isinstance(result, tuple) else result

    repeats = [stream(block(*inputs)).equal(stream(result)) for block, inputs, result in calls[::-1]]
    return {"counts": counts, "silent": silent, "repeats": repeats}


def checkpointing(script, _):
    def run(model):
        kept = []
        with torch.autograd.graph.saved_tensors_hooks(lambda t: kept.append(t.numel()) or t, lambda t: t):
            model(TOKENS)
        return loss_and_gradients(model), sum(kept)

    (plain, kept_plain), (again, kept) = run(new_model(script)), run(recomputed(new_model(script)))
    return {"distance": distance(again, plain), "keptShare": kept / kept_plain}


def autocast(script, _):
    model = new_model(script)
    with warnings.catch_warnings(action="error"), torch.autocast("cpu", torch.bfloat16):
        logits = model(TOKENS)
    logits.float().square().mean().backward()
    finite = all(p.grad.isfinite().all() for p in model.parameters() if p.grad is not None)
    return {"dtype": str(logits.dtype), "distance": distance(logits, model(TOKENS)), "finite": bool(finite)}


def compiled(script, job):
    torch.compiler.reset()
    model = recomputed(new_model(script)) if job.get("recompute") else new_model(script)
    plain = loss_and_gradients(model)
    return {
        "distance": distance(loss_and_gradients(torch.compile(model, fullgraph=True, backend=job["backend"])), plain)
    }


def copies(script, _):
    model, file = new_model(script), io.BytesIO()
    logits, twin = model(TOKENS), copy.deepcopy(model)
    torch.save(model.state_dict(), file)
    for p in model.parameters():
        p.data.zero_()
    with torch.device("meta"):
        empty = script.Transformer()
    empty.load_state_dict(torch.load(io.BytesIO(file.getvalue())), assign=True)
    return {"copy": twin(TOKENS).equal(logits), "loaded": empty(TOKENS).equal(logits)}


def fused(script, _):
    model, operations = new_model(script), []

    class Record(TorchDispatchMode):
        def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
            operations.append(str(operation))
            return operation(*args, **(kwargs or {}))

    with Record():
        model(TOKENS)
    return {"calls": sum("flash_attention" in name for name in operations)}


def alone(script, job):
    """A block outside its model, and what importing the script leaves behind."""
    before = torch.get_rng_state(), torch.get_default_dtype()
    script = imported(job["folder"])
    config = script.Config(layers=5, width=12)
    model, x = script.Transformer(config), torch.ones(2, 3, 12, dtype=config.torch_dtype).cumsum(-1)
    untouched = before[0].equal(torch.get_rng_state()) and before[1] == torch.get_default_dtype()
    try:
        script.Block(config, 3)(x)
    except RuntimeError as error:
        unbuilt = str(error)
    same = script.Block(config, 3).build(x)(x).equal(model.blocks[3](x))
    return {"untouched": untouched, "unbuilt": unbuilt, "same": same}


serve(lambda script, job: globals()[job["use"]](script, job))
