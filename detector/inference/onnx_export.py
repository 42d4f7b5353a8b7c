"""Networks as ONNX: one for the drone, and a graph without weights for our own CPU runtime."""

import logging
import warnings
from typing import Any

import onnx
import torch
from onnxscript import ir, optimizer
from torch import Tensor, nn

from detector.architecture import Architecture
from detector.card import ModelCard
from detector.inference.candidate_network import CandidateNetwork, fused_copy
from detector.networks.network import Network

# Older than the exporter's own, for the runtimes that drones carry.
DRONE_OPSET, DRONE_IR_VERSION = 17, 8


def standalone_onnx(network: Network, card: ModelCard) -> bytes:
    """In the layout of a stock YOLOv8 export, so that the usual tools run it.

    `images` is RGB in 0-1, (batch, 3, height, width), with sides that are multiples of 32.
    `output0` is (batch, 4 + classes, cells): a box's centre and size, then each class's score.
    """
    fused = fused_copy(network)
    fused.head.export = fused.head.dynamic = True
    fused.head.format = "onnx"
    axes = {0: "batch", 2: "height", 3: "width"}
    example = torch.zeros(2, 3, 96, 128)
    model = _exported(fused, example, axes, ["images", "output0"], opset_version=DRONE_OPSET)
    # The exporter leaves this in from opset 18. Without it, a split is into equal parts anyway.
    for node in model.graph:
        node.attributes.pop("num_outputs", None)
    model.ir_version = DRONE_IR_VERSION
    model.graph.outputs[0].shape = ir.Shape(["batch", 4 + len(card.classes), "cells"])
    model.metadata_props.update(
        task="detect",
        stride="32",
        batch="1",
        imgsz="[640, 640]",
        names=repr(dict(enumerate(card.classes))),
        threshold=str(card.threshold),
        working_scale=card.scale.model_dump_json(),
    )
    return ir.to_proto(model).SerializeToString()


def candidate_graph(architecture: Architecture, *, sparse: bool) -> onnx.ModelProto:
    """A `CandidateNetwork` for one window of any size, and any number of classes.

    Its weights are inputs, named as in a model file.
    """
    network = CandidateNetwork(Network(architecture, 2), sparse=sparse)
    example = torch.zeros(1, 96, 128, 3, dtype=torch.uint8)
    names = ["pixels", "cells", "logits", "bins"]
    # Optimising would fold these weights in.
    model = _exported(network, example, {1: "height", 2: "width"}, names, optimize=False)
    weights = {name: each for name, each in model.graph.initializers.items() if each.uses()}
    model.graph.initializers.clear()
    for name, weight in weights.items():
        weight.const_value = None
        if name.startswith("class_head"):
            weight.shape = ir.Shape([None] * network.state_dict()[name].ndim)
    model.graph.inputs.extend(weights.values())
    optimizer.optimize(model)
    graph = ir.to_proto(model)
    del graph.graph.value_info[:]
    return graph


def _exported(
    module: nn.Module, example: Tensor, axes: dict[int, str], names: list[str], **options: Any
) -> ir.Model:
    """`axes` are those of the input whose length may vary. `names` begins with the input's."""
    # Its remarks are about the libraries, and nothing that a user can act on.
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            program = torch.onnx.export(
                module,
                (example,),
                input_names=names[:1],
                output_names=names[1:],
                dynamic_shapes=[axes],
                verbose=False,
                **options,
            )
    finally:
        logging.disable(logging.NOTSET)
    assert program is not None
    # It notes each node's stack trace, with this machine's paths in it.
    ir.passes.common.ClearMetadataAndDocStringPass()(program.model)
    return program.model
