"""Ultralytics' own YOLOv8 checkpoints, read without running anything in them."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from detector.architecture import Architecture, Size
from detector.errors import DetectorError
from detector.networks.network import Network
from detector.yolo import torch_safe_load

_SIZE_BY_STEM_WIDTH: dict[int, Size] = {16: "n", 32: "s"}


def load_stock(file: Path) -> tuple[Network, tuple[str, ...]]:
    """The network in a YOLOv8n or YOLOv8s `.pt`, and the names of its classes."""
    with TemporaryDirectory() as folder:
        # The loader drops apostrophes from a path, and downloads what it then cannot find.
        plain = shutil.copyfile(file, Path(folder) / "weights.pt")
        try:
            checkpoint, _ = torch_safe_load(plain, safe_only=True)
            stock = checkpoint.get("ema") or checkpoint["model"]
            weights = stock.state_dict()
            names = tuple(str(stock.names[output]) for output in range(len(stock.names)))
            size = _SIZE_BY_STEM_WIDTH[len(weights["model.0.conv.weight"])]
            network = Network(Architecture(size=size), len(names))
            network.load_state_dict(weights)
        except Exception as error:
            raise DetectorError(
                f"{file.name} is not a plain YOLOv8n or YOLOv8s detection checkpoint."
            ) from error
    return network.eval(), names
