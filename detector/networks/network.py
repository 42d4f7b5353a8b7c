"""An Ultralytics detection model with the papers' parts in it."""

from typing import Any

from torch import Tensor, nn

from detector.architecture import Architecture
from detector.networks.fusion import WeightedConcat
from detector.networks.graph import Layer, layers_of, ultralytics_config
from detector.networks.lska import LSKA
from detector.networks.sr_conv import SRConv
from detector.yolo import Detect, DetectionModel, initialize_weights


class Network(DetectionModel):
    """Takes RGB in 0-1, (batch, 3, height, width), with sides that are multiples of 32."""

    def __init__(self, architecture: Architecture, class_count: int) -> None:
        # The parser knows no outside block, so it builds stock ones of the same output shape.
        super().__init__(ultralytics_config(architecture, class_count), verbose=False)
        self.architecture = architecture
        self.class_count = class_count
        layers = layers_of(architecture)
        self.layer_names = [layer.name for layer in layers]
        for index, layer in enumerate(layers):
            if (ours := self._replacement(layer)) is not None:
                for attribute in ("i", "f", "np", "type"):
                    setattr(ours, attribute, getattr(self.model[index], attribute))
                self.model[index] = ours
        initialize_weights(self)

    @property
    def head(self) -> Detect:
        return self.model[-1]

    def layer(self, name: str) -> Any:
        return self.model[self.layer_names.index(name)]

    def parts(self) -> dict[str, nn.Module]:
        """Every layer by name, with each level's box and class branch as a part of its own."""
        parts = dict(zip(self.layer_names[:-1], self.model, strict=False))
        for position, level in enumerate(sorted(set(self.architecture.heads))):
            parts[f"box_head{level}"] = self.head.cv2[position]
            parts[f"class_head{level}"] = self.head.cv3[position]
        return parts

    def named_weights(self) -> dict[str, Tensor]:
        """The live tensors, under names that do not depend on a layer's position."""
        return nn.ModuleDict(self.parts()).state_dict()

    def _replacement(self, layer: Layer) -> nn.Module | None:
        architecture = self.architecture
        if layer.name == "lska" and architecture.lska_kernel:
            return LSKA(self.layer("sppf").cv1.conv.in_channels, architecture.lska_kernel)
        if layer.name.startswith("reduce") and architecture.sr_conv:
            stock = self.layer(layer.name).conv
            return SRConv(stock.in_channels, stock.out_channels)
        if layer.block == "Concat" and architecture.bifpn:
            return WeightedConcat(len(layer.inputs))
        return None
