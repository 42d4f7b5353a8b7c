"""A crop's descriptor: the mean of a network's features over the insulator, without the ground."""

import math
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from safetensors import SafetensorError
from torch import nn

from detector.errors import DetectorError
from detector.hardware import choose_device, training_dtype
from detector.modelfile import load_model
from detector.suspects.dinov2 import PATCH, Dinov2
from detector.suspects.ranking import unit

# A box's middle lies on the insulator, whichever way it slants. In box sides.
MIDDLE_SPREAD = 0.12
INSULATOR_SHARE = 0.3
MOST_SLENDER = 8
# Deeper levels are trained to see every insulator alike, and ranked defects no better than chance.
DETECTOR_LEVEL = 2


@dataclass(frozen=True)
class Encoder:
    """`network` turns RGB in 0-1 into a feature map. It sees `cells` squares of `stride` px."""

    network: nn.Module
    stride: int
    cells: int

    def __post_init__(self) -> None:
        device = choose_device()
        self.network.eval().to(device, training_dtype(device))

    @torch.inference_mode()
    def describe(self, crop: np.ndarray) -> np.ndarray:
        aspect = np.clip(crop.shape[1] / crop.shape[0], 1 / MOST_SLENDER, MOST_SLENDER)
        size_wh = [round(math.sqrt(self.cells * a)) * self.stride for a in (aspect, 1 / aspect)]
        pixels = torch.from_numpy(cv2.resize(crop, size_wh, interpolation=cv2.INTER_AREA))
        image = pixels.permute(2, 0, 1)[None].to(next(self.network.parameters())) / 255
        return pool_insulator(self.network(image)[0].permute(1, 2, 0).float().cpu().numpy())


def pretrained_encoder(file: Path) -> Encoder:
    try:
        network = Dinov2(file)
    except (SafetensorError, KeyError, RuntimeError) as error:
        raise DetectorError(f"{file} is not DINOv2-small, or is damaged; delete it.") from error
    return Encoder(network, stride=PATCH, cells=192)


def detector_encoder(file: Path, level: int = DETECTOR_LEVEL) -> Encoder:
    """The backbone of one of our models, as far as `level`."""
    network, _ = load_model(file)
    backbone = network.model[: network.layer_names.index(f"backbone{level}") + 1]
    return Encoder(backbone.append(nn.AvgPool2d(16 // 2**level)), stride=16, cells=320)


def pool_insulator(features: np.ndarray) -> np.ndarray:
    """(height, width, d) to (d,): the mean of the cells that are most like the box's middle."""
    height, width, _ = features.shape
    cells = features.reshape(height * width, -1)
    cells = unit(cells - cells.mean(axis=1, keepdims=True))
    y, x = ((np.arange(side) + 0.5) / side - 0.5 for side in (height, width))
    middle = np.exp(-(y[:, None] ** 2 + x**2) / (2 * MIDDLE_SPREAD**2)).ravel()
    contrast = unit(cells - cells.mean(axis=0))
    likeness = contrast @ (middle @ contrast)
    return cells[likeness >= np.quantile(likeness, 1 - INSULATOR_SHARE)].mean(axis=0)
