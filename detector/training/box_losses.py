"""Box regression losses. Each takes (n, 4) `xyxy` pairs in pixels and returns (n,)."""

import math
from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor

from detector.architecture import Architecture

EPS = 1e-7


class Pairs:
    """The geometry of predicted and target boxes that the losses share."""

    def __init__(self, predicted: Tensor, target: Tensor) -> None:
        self.corner_gaps = predicted - target
        self.offset = (self.corner_gaps[:, :2] + self.corner_gaps[:, 2:]) / 2
        self.predicted_wh = predicted[:, 2:] - predicted[:, :2]
        self.target_wh = target[:, 2:] - target[:, :2]
        self.size_gap = self.predicted_wh - self.target_wh
        low, high = torch.minimum(predicted, target), torch.maximum(predicted, target)
        self.enclosing_wh = high[:, 2:] - low[:, :2] + EPS
        shared = (low[:, 2:] - high[:, :2]).clamp(min=0).prod(1)
        self.union = self.predicted_wh.prod(1) + self.target_wh.prod(1) - shared + EPS
        self.iou = shared / self.union
        self.distance2 = self.offset.square().sum(1)
        self.diagonal2 = self.enclosing_wh.square().sum(1) + EPS


def giou(pairs: Pairs) -> Tensor:
    """Rezatofighi et al., arXiv:1902.09630."""
    enclosing = pairs.enclosing_wh.prod(1) + EPS
    return 1 - pairs.iou + (enclosing - pairs.union) / enclosing


def ciou(pairs: Pairs) -> Tensor:
    """Zheng et al., arXiv:1911.08287. Departure: SR-YOLO's Eq. 3 omits the square and alpha."""

    def slope(wh: Tensor) -> Tensor:
        return torch.atan(wh[:, 0] / (wh[:, 1] + EPS))

    aspect = 4 / math.pi**2 * (slope(pairs.target_wh) - slope(pairs.predicted_wh)).square()
    alpha = (aspect / (1 - pairs.iou + aspect + EPS)).detach()
    return 1 - pairs.iou + pairs.distance2 / pairs.diagonal2 + alpha * aspect


def eiou(pairs: Pairs) -> Tensor:
    """Zhang et al., arXiv:2101.08158."""
    sides = (pairs.size_gap / pairs.enclosing_wh).square().sum(1)
    return 1 - pairs.iou + pairs.distance2 / pairs.diagonal2 + sides


def wiou(pairs: Pairs) -> Tensor:
    """Version 1 of Tong et al., arXiv:2301.10051; SR-YOLO does not say which it compares."""
    return (1 - pairs.iou) * torch.exp(pairs.distance2 / pairs.diagonal2.detach())


def mpdiou(pairs: Pairs, picture_diagonal2: float) -> Tensor:
    """Ma and Xu, arXiv:2307.07662."""
    return 1 - pairs.iou + pairs.corner_gaps.square().sum(1) / picture_diagonal2


def siou(pairs: Pairs) -> Tensor:
    """Gevorgyan, arXiv:2205.12740, with three departures from C5LS's equations."""
    # Equal to Eq. 5-6, whose arcsin has no gradient for a vertical offset.
    angle = 2 * pairs.offset.prod(1).abs() / (pairs.distance2 + EPS)
    # Eq. 9 prints 2 * angle, which would make a miss along an axis free.
    spread = (pairs.offset / pairs.enclosing_wh).square()
    distance = (1 - torch.exp(-(2 - angle)[:, None] * spread)).sum(1)
    # Eq. 12 prints the power inside the exponential.
    mismatch = pairs.size_gap.abs() / (torch.maximum(pairs.predicted_wh, pairs.target_wh) + EPS)
    shape = (1 - torch.exp(-mismatch)).pow(4).sum(1)
    return 1 - pairs.iou + (distance + shape) / 2


def nwd(pairs: Pairs, pixels: float) -> Tensor:
    """Wang et al., arXiv:2110.13389. Departure: SR-YOLO's Eq. 5 omits the minus."""
    wasserstein2 = pairs.distance2 + pairs.size_gap.square().sum(1) / 4
    return 1 - torch.exp(-torch.sqrt(wasserstein2 + EPS) / pixels)


def nwd_ciou(pairs: Pairs, pixels: float, share: float) -> Tensor:
    """Departure: SR-YOLO's Eq. 6 adds the similarity itself, which would reward a miss."""
    return (1 - share) * ciou(pairs) + share * nwd(pairs, pixels)


def box_loss_of(architecture: Architecture, picture_side: int) -> Callable[[Pairs], Tensor]:
    losses: dict[str, Callable[[Pairs], Tensor]] = {
        "giou": giou,
        "ciou": ciou,
        "eiou": eiou,
        "wiou": wiou,
        "siou": siou,
        "mpdiou": partial(mpdiou, picture_diagonal2=2 * picture_side**2),
        "nwd": partial(nwd, pixels=architecture.nwd_pixels),
        "nwd-ciou": partial(nwd_ciou, pixels=architecture.nwd_pixels, share=architecture.nwd_share),
    }
    return losses[architecture.box_loss]
