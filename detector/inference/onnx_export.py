"""Networks as ONNX: one for the drone, and one for our own CPU runtime."""

import io
import warnings

import onnx
import torch
from torch import Tensor, nn

from detector.card import ModelCard
from detector.inference.candidate_network import CandidateNetwork, fused_copy
from detector.networks.network import Network

OPSET = 17


def standalone_onnx(network: Network, card: ModelCard) -> bytes:
    """In the layout of a stock YOLOv8 export, so that the usual tools run it.

    `images` is RGB in 0-1, (batch, 3, height, width), with sides that are multiples of 32.
    `output0` is (batch, 4 + classes, cells): a box's centre and size, then each class's score.
    """
    fused = fused_copy(network)
    fused.head.export = fused.head.dynamic = True
    fused.head.format = "onnx"
    axes = {"images": {0: "batch", 2: "height", 3: "width"}, "output0": {0: "batch", 2: "cells"}}
    model = onnx.load_from_string(_traced(fused, torch.zeros(1, 3, 64, 64), axes))
    metadata = {
        "task": "detect",
        "stride": "32",
        "batch": "1",
        "imgsz": "[640, 640]",
        "names": repr(dict(enumerate(card.classes))),
        "threshold": str(card.threshold),
        "working_scale": card.scale.model_dump_json(),
    }
    onnx.helper.set_model_props(model, metadata)
    return model.SerializeToString()


def candidate_onnx(network: Network, *, sparse: bool = True) -> bytes:
    """A `CandidateNetwork` for one window of any size."""
    axes = {"pixels": {1: "height", 2: "width"}}
    axes |= {name: {0: "candidates"} for name in ("cells", "logits", "bins")}
    example = torch.zeros(1, 64, 64, 3, dtype=torch.uint8)
    return _traced(CandidateNetwork(network, sparse=sparse), example, axes)


def _traced(module: nn.Module, example: Tensor, axes: dict[str, dict[int, str]]) -> bytes:
    """`axes` names the input, then the outputs, each with the axes whose length may vary."""
    input_name, *output_names = axes
    content = io.BytesIO()
    # The tracing exporter takes a second where its successor takes ten, but it warns a lot.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            module,
            (example,),
            content,  # type: ignore[arg-type]
            input_names=[input_name],
            output_names=output_names,
            dynamic_axes=axes,
            opset_version=OPSET,
            dynamo=False,
        )
    return content.getvalue()
