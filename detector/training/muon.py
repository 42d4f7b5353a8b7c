"""Muon (Jordan et al., 2024) for the convolutions, AdamW for everything else."""

from collections.abc import Iterable
from typing import Any

import torch

from detector.yolo import muon_update


class Muon(torch.optim.Optimizer):
    """Momentum, orthogonalised, and scaled to AdamW's size so that both take one rate."""

    def __init__(self, parameters: Iterable[torch.Tensor], weight_decay: float) -> None:
        super().__init__(parameters, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        weights = group["params"]
        for weight in weights:
            if not self.state[weight]:
                self.state[weight]["momentum"] = torch.zeros_like(weight)
        momenta = [self.state[weight]["momentum"] for weight in weights]
        updates = muon_update([weight.grad for weight in weights], momenta, beta=0.9)
        sizes = [-0.2 * group["lr"] * max(len(w), w[0].numel()) ** 0.5 for w in weights]
        torch._foreach_mul_(updates, sizes)
        torch._foreach_mul_(weights, 1 - group["lr"] * group["weight_decay"])
        torch._foreach_add_(weights, updates)
