"""The one door to Ultralytics, which must be told to stay offline before it is imported.

Importing it changes the whole process, so only workers and commands import this module.
"""

import os

import cv2
import torch
from PIL import Image
from platformdirs import user_cache_path

os.environ.update(
    YOLO_OFFLINE="1",
    YOLO_AUTOINSTALL="false",
    YOLO_VERBOSE="false",
    YOLO_CONFIG_DIR=str(user_cache_path("lineside", appauthor=False)),
)
_before = torch.get_num_threads(), cv2.getNumThreads(), Image.open

from ultralytics.nn.modules import Conv, Detect  # noqa: E402
from ultralytics.nn.tasks import DetectionModel, torch_safe_load  # noqa: E402
from ultralytics.utils.loss import BboxLoss, v8DetectionLoss  # noqa: E402
from ultralytics.utils.tal import make_anchors  # noqa: E402
from ultralytics.utils.torch_utils import ModelEMA, get_flops, initialize_weights  # noqa: E402

# It has switched threading off, and made Pillow try to install a plug-in for unreadable files.
torch.set_num_threads(_before[0])
cv2.setNumThreads(_before[1])
Image.open = _before[2]

__all__ = [
    "BboxLoss",
    "Conv",
    "Detect",
    "DetectionModel",
    "ModelEMA",
    "get_flops",
    "initialize_weights",
    "make_anchors",
    "torch_safe_load",
    "v8DetectionLoss",
]
