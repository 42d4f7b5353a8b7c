"""BiFPN's fast normalised fusion (Tan et al., arXiv:1911.09070), as SR-YOLO uses it."""

import torch
from torch import Tensor, nn


class WeightedConcat(nn.Module):
    """Departure: Eq. 2 sums where the paper's text stacks. Stacking keeps pretrained shapes."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.shares = nn.Parameter(torch.ones(inputs))

    def forward(self, features: list[Tensor]) -> Tensor:
        # Departure: ReLU keeps the weights positive, which the paper only asserts.
        shares = self.shares.relu()
        # Departure: they average 1 instead of summing to 1, so a new fusion changes nothing.
        shares = len(features) * shares / (shares.sum() + 1e-4)
        return torch.cat([part * shares[i].to(part.dtype) for i, part in enumerate(features)], 1)
