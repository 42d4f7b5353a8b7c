"""Muon (Jordan et al., 2024): momentum, orthogonalised.

Departure: both papers use SGD for 200 epochs. In the minutes that a user waits, this learns far
more from each picture.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

MOMENTUM = 0.9
# Makes an update about as large as AdamW's, so that both take one learning rate.
ADAMW_SIZE = 0.2


class Muon(torch.optim.Optimizer):
    """For convolutions, which PyTorch's own Muon does not take."""

    def __init__(self, weights: Iterable[Tensor], weight_decay: float, dtype: torch.dtype) -> None:
        super().__init__(weights, {"lr": 0.0, "weight_decay": weight_decay})
        self._dtype = dtype
        self._by_shape = defaultdict(list)
        for weight in self.param_groups[0]["params"]:
            self._by_shape[weight.shape].append(weight)

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        torch._foreach_mul_(group["params"], 1 - group["lr"] * group["weight_decay"])
        for weights in self._by_shape.values():
            # Channels last, as the weights lie in memory; one matrix for each convolution.
            gradients = torch.stack([weight.grad.permute(0, 2, 3, 1) for weight in weights])
            state = self.state[weights[0]]
            if not state:
                state["momentum"] = torch.zeros_like(gradients)
            state["momentum"].lerp_(gradients, 1 - MOMENTUM)
            ahead = gradients.lerp_(state["momentum"], MOMENTUM).flatten(2)
            updates = orthogonalised(ahead.to(self._dtype)).to(ahead.dtype).reshape_as(gradients)
            size = group["lr"] * ADAMW_SIZE * max(ahead.shape[1:]) ** 0.5
            torch._foreach_add_(weights, updates.permute(0, 1, 4, 2, 3).unbind(), alpha=-size)


def orthogonalised(matrices: Tensor) -> Tensor:
    """Each matrix of the batch with its singular values near 1, by Newton-Schulz iteration."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalised(matrices.mT).mT
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7)
    for _ in range(5):
        gram = matrices @ matrices.mT
        polynomial = torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        matrices = torch.baddbmm(matrices, polynomial, matrices, beta=3.4445)
    return matrices
