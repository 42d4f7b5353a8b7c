"""A network cut down to what prediction needs: the few cells that see something."""

import math
from copy import deepcopy
from typing import Any, cast

import torch
from torch import Tensor, nn

from detector.inference.runtime import LOWEST_SCORE
from detector.networks.network import Network

_LOWEST_LOGIT = math.log(LOWEST_SCORE / (1 - LOWEST_SCORE))


def fused_copy(network: Network) -> Network:
    """With batch normalisation folded into the convolutions. The original may go on training."""
    return deepcopy(network).float().eval().fuse(verbose=False)


class CandidateNetwork(nn.Module):
    """Takes RGB uint8 (batch, height, width, 3).

    For each passing cell it gives a row of window, row, column, stride and class; the class's
    logit; and the bins of the box's four sides.

    `sparse` runs the box branch around those cells alone. The result is the same, and it saves 7%
    with a trained network, for which they are few.

    It takes over the layers of `network`, so give it a copy.
    """

    def __init__(self, network: Network, *, sparse: bool = False) -> None:
        super().__init__()
        self.sparse = sparse
        # So that each weight has the name that it has in a model file.
        for name, part in network.parts().items():
            self.add_module(name, part)
        self.body = list(network.model[:-1])
        self.kept = set(network.save)
        head = network.head
        self.levels = list(zip(head.f, map(int, head.stride), head.cv2, head.cv3, strict=True))
        if sparse:
            for first, second, _ in cast(Any, head.cv2):
                first.conv.padding = second.conv.padding = (0, 0)
        self.eval().requires_grad_(False)

    def forward(self, pixels: Tensor) -> tuple[Tensor, ...]:
        features = pixels.permute(0, 3, 1, 2).to(next(self.parameters()).dtype) / 255
        outputs = {}
        for layer in self.body:
            outputs[-1] = features
            sources = layer.f
            features = layer(
                outputs[sources] if isinstance(sources, int) else [outputs[i] for i in sources]
            )
            if layer.i in self.kept:
                outputs[layer.i] = features
        levels = [
            self._level(outputs[source], stride, box_branch, class_branch)
            for source, stride, box_branch, class_branch in self.levels
        ]
        return tuple(torch.cat(parts) for parts in zip(*levels, strict=True))

    def _level(
        self, features: Tensor, stride: int, box_branch: nn.Sequential, class_branch: nn.Sequential
    ) -> tuple[Tensor, Tensor, Tensor]:
        class_logits = class_branch(features).float().permute(0, 2, 3, 1)
        places = (class_logits.amax(dim=3) >= _LOWEST_LOGIT).nonzero()
        window, row, column = places.unbind(1)
        logits, classes = class_logits[window, row, column].max(dim=1)
        if self.sparse:
            bins = _branch_at(box_branch, features, places)
        else:
            bins = box_branch(features).permute(0, 2, 3, 1)[window, row, column]
        strides = torch.full_like(classes, stride)
        return torch.stack([window, row, column, strides, classes], dim=1), logits, bins.float()


def _branch_at(branch: nn.Sequential, features: Tensor, places: Tensor) -> Tensor:
    """Two unpadded 3 x 3 convolutions and a 1 x 1, on the 5 x 5 patch around each place."""
    if torch.compiler.is_exporting():
        # Batch normalisation asks. The exported graph runs with no places too.
        torch._check(places.shape[0] > 0)
    first, second, last = branch
    _, channels, height, width = features.shape
    offsets = torch.arange(-2, 3, device=features.device)
    window, row, column = places[:, :, None, None].unbind(1)
    rows, columns = row + offsets[:, None], column + offsets
    inside = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
    cells = features.permute(0, 2, 3, 1).reshape(-1, channels)
    patches = cells[((window * height + rows) * width + columns) * inside].permute(0, 3, 1, 2)
    # Each convolution would have padded the picture's edge with zeros.
    mask = inside[:, None].to(features.dtype)
    for block in (first, second):
        patches = block(patches * mask)
        mask = mask[:, :, 1:-1, 1:-1]
    return last(patches).flatten(1)
