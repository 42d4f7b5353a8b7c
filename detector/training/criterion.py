"""YOLOv8's loss, with a choice of box loss and with regions where nothing is taught."""

from collections.abc import Callable
from types import SimpleNamespace

import torch
from torch import Tensor
from torch.nn import functional

from detector.networks.network import Network
from detector.training.batches import Batch
from detector.training.box_losses import Pairs, box_loss_of
from detector.training.pictures import EVERY_CLASS
from detector.yolo import BboxLoss, make_anchors, v8DetectionLoss

LOSS_NAMES = ("box", "class", "dfl")
_STOCK_GAINS = SimpleNamespace(box=7.5, cls=0.5, dfl=1.5)


class Criterion(v8DetectionLoss):
    def __init__(self, network: Network, picture_side: int) -> None:
        network.args = _STOCK_GAINS
        super().__init__(network)
        self.bbox_loss = _BoxLoss(self.reg_max, box_loss_of(network.architecture, picture_side))
        self.bce = self._class_loss
        # The stock loss reads only the shapes of the feature maps.
        sides = [picture_side // int(stride) for stride in self.stride]
        self._levels = [torch.empty(0, 0, side, side, device=self.device) for side in sides]
        self._anchors_xy = torch.mul(*make_anchors(self._levels, self.stride))

    def losses(self, boxes: Tensor, scores: Tensor, batch: Batch) -> Tensor:
        """The three terms of `LOSS_NAMES`, from the head's raw outputs."""
        self._unknown = self._unknown_scores(batch["unknown"])
        outputs = {"boxes": boxes, "scores": scores, "feats": self._levels}
        return self.get_assigned_targets_and_loss(outputs, batch)[1]

    def _unknown_scores(self, regions: Tensor) -> Tensor:
        """Which class scores, (batch, anchors, classes), lie in a region of their class."""
        points, corners = self._anchors_xy[:, None], regions[:, None]
        inside = ((points > corners[..., 1:3]) & (points < corners[..., 3:])).all(-1)
        classes = regions[..., :1]
        concerns = (classes == EVERY_CLASS) | (classes == torch.arange(self.nc, device=self.device))
        return inside.float() @ concerns.float() > 0

    def _class_loss(self, scores: Tensor, targets: Tensor) -> Tensor:
        losses = functional.binary_cross_entropy_with_logits(scores, targets, reduction="none")
        return losses.masked_fill(self._unknown & (targets == 0), 0)


class _BoxLoss(BboxLoss):
    def __init__(self, reg_max: int, loss: Callable[[Pairs], Tensor]) -> None:
        super().__init__(reg_max)
        self._loss = loss

    def forward(self, *arguments: Tensor) -> tuple[Tensor, Tensor]:
        _, predicted, _, targets, scores, score_sum, positive, _, strides = arguments
        _, dfl = super().forward(*arguments)
        # Boxes arrive in grid cells, and NWD's constant is in pixels.
        picture, anchor = positive.nonzero(as_tuple=True)
        stride = strides[anchor]
        pairs = Pairs(predicted[picture, anchor] * stride, targets[picture, anchor] * stride)
        return (self._loss(pairs) * scores[picture, anchor].sum(1)).sum() / score_sum, dfl
