"""Reports the loss and the gradients of exported models, with the weights in weights.safetensors, on a `batch`."""

from pathlib import Path

import torch
import torch.nn.functional as F

from jobs import serve


def gradients(script, job):
    model = script.Transformer(script.Config(**job.get("sizes", {})))
    starts = {name: p.tolist() for name, p in model.named_parameters() if p.dim() == 1}
    silent = [name for name, p in model.named_parameters() if p.dim() == 2 and not p.any()]
    model.load_state_dict(dict(script.WeightsFile(Path("weights.safetensors")).values_for(model)))
    inputs, targets = (torch.tensor(job["batch"][key]) for key in ("inputs", "targets"))
    loss = F.cross_entropy(model(inputs).flatten(0, 1), targets.flatten())
    parameters = dict(model.named_parameters())
    by_name = torch.autograd.grad(loss, parameters.values(), materialize_grads=True)
    in_normlab_layout = (g if name.startswith("embed.") else g.t() for name, g in zip(parameters, by_name))
    flat = dict(zip(parameters, (g.flatten().tolist() for g in in_normlab_layout)))
    return {"loss": loss.item(), "gradients": flat, "starts": starts, "silent": silent}


serve(gradients)
