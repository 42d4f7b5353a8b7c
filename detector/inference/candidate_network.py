"""A network cut down to what prediction needs: the few cells that see something."""

import math
from copy import deepcopy

import torch
from torch import Tensor, nn

from detector.inference.runtime import LOWEST_SCORE
from detector.networks.network import Network

_LOWEST_LOGIT = math.log(LOWEST_SCORE / (1 - LOWEST_SCORE))


class CandidateNetwork(nn.Module):
    """A fused copy, so the original may go on training.

    Takes RGB uint8 (batch, height, width, 3). For each passing cell it gives a row of window, row,
    column, stride and class; the class's logit; and the bins of the box's four sides.
    """

    def __init__(self, network: Network) -> None:
        super().__init__()
        fused = deepcopy(network).float().eval().fuse(verbose=False)
        self.body, self.head = fused.model[:-1], fused.head
        self.kept = set(fused.save)
        self.strides = [int(stride) for stride in fused.head.stride]
        self.eval().requires_grad_(False)

    def forward(self, pixels: Tensor) -> tuple[Tensor, ...]:
        features = pixels.permute(0, 3, 1, 2).to(next(self.body.parameters()).dtype) / 255
        outputs = {}
        for layer in self.body:
            outputs[-1] = features
            sources = layer.f
            features = layer(
                outputs[sources] if isinstance(sources, int) else [outputs[i] for i in sources]
            )
            if layer.i in self.kept:
                outputs[layer.i] = features
        levels = [self._level(level, outputs[i]) for level, i in enumerate(self.head.f)]
        return tuple(torch.cat(parts) for parts in zip(*levels, strict=True))

    def _level(self, level: int, features: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        class_logits = self.head.cv3[level](features).float().permute(0, 2, 3, 1)
        places = (class_logits.amax(dim=3) >= _LOWEST_LOGIT).nonzero()
        window, row, column = places.unbind(1)
        logits, classes = class_logits[window, row, column].max(dim=1)
        bins = self.head.cv2[level](features).permute(0, 2, 3, 1)[window, row, column]
        strides = torch.full_like(classes, self.strides[level])
        return torch.stack([window, row, column, strides, classes], dim=1), logits, bins.float()
