import math
from typing import get_args

import pytest
import torch
from torchvision import ops

from detector.architecture import Architecture, BoxLossName
from detector.training.box_losses import Pairs, box_loss_of

NAMES = get_args(BoxLossName)
SIDE = 100


def loss(name, predicted, target):
    pairs = Pairs(*(torch.as_tensor(box).float().reshape(-1, 4) for box in (predicted, target)))
    return box_loss_of(Architecture(box_loss=name), SIDE)(pairs)


# 10 x 10 at the origin against 20 x 10 at (5, 5): they share 25 of 275, the centres lie (10, 5)
# apart, and the box around both is 25 x 15.
MISS = 1 - 25 / 275
ASPECT = 4 / math.pi**2 * (math.atan(2) - math.atan(1)) ** 2
CIOU = MISS + 125 / 850 + ASPECT**2 / (MISS + ASPECT)
NWD = 1 - math.exp(-math.sqrt(125 + 5**2) / 12.8)
# The angle cost is 2 * 10 * 5 / 125 = 0.8.
SIOU_DISTANCE = 2 - math.exp(-1.2 * (10 / 25) ** 2) - math.exp(-1.2 * (5 / 15) ** 2)
BY_HAND = {
    "giou": MISS + (375 - 275) / 375,
    "ciou": CIOU,
    "eiou": MISS + 125 / 850 + (10 / 25) ** 2,
    "wiou": MISS * math.exp(125 / 850),
    "mpdiou": MISS + (5**2 + 5**2 + 15**2 + 5**2) / (2 * SIDE**2),
    "siou": MISS + (SIOU_DISTANCE + (1 - math.exp(-0.5)) ** 4) / 2,
    "nwd": NWD,
    "nwd-ciou": 0.8 * CIOU + 0.2 * NWD,
}


@pytest.mark.parametrize("name", NAMES)
def test_a_hand_worked_pair(name):
    assert loss(name, [0, 0, 10, 10], [5, 5, 25, 15]).item() == pytest.approx(BY_HAND[name], 1e-5)


@pytest.mark.parametrize("name", NAMES)
def test_a_perfect_box_costs_nothing(name):
    assert loss(name, [3, 4, 30, 20], [3, 4, 30, 20]).item() == pytest.approx(0, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "reference"),
    [("giou", ops.generalized_box_iou_loss), ("ciou", ops.complete_box_iou_loss)],
)
def test_it_agrees_with_torchvision(name, reference):
    corners = torch.rand(2, 500, 2, 2, generator=torch.Generator().manual_seed(0)) * 50
    predicted, target = corners.sort(dim=2).values.flatten(2)
    assert torch.allclose(loss(name, predicted, target), reference(predicted, target), atol=1e-4)


def test_siou_charges_for_a_miss_along_an_axis():
    distance = 1 - math.exp(-2 * (5 / 15) ** 2)
    assert loss("siou", [0, 0, 10, 10], [5, 0, 15, 10]).item() == pytest.approx(
        2 / 3 + distance / 2
    )


@pytest.mark.parametrize("name", NAMES)
def test_gradients_are_finite_in_degenerate_cases(name):
    cases = {
        "identical": ([0, 0, 10, 10], [0, 0, 10, 10]),
        "straight above": ([0, 0, 10, 10], [0, 5, 10, 15]),
        "concentric": ([2, 2, 8, 8], [0, 0, 10, 10]),
        "far apart": ([0, 0, 1, 1], [900, 900, 901, 901]),
        "a point": ([5, 5, 5, 5], [0, 0, 10, 10]),
        "a line": ([0, 5, 10, 5], [0, 0, 10, 10]),
        "two points": ([5, 5, 5, 5], [5, 5, 5, 5]),
    }
    predicted, target = torch.tensor(list(cases.values()), dtype=torch.float32).unbind(1)
    predicted.requires_grad_()
    values = loss(name, predicted, target)
    values.sum().backward()
    assert values.isfinite().all() and predicted.grad.isfinite().all()
