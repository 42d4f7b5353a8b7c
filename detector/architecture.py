"""One small description of a network, and the three that have names."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

Family = Literal["c5ls", "sr-yolo", "yolov8"]
Size = Literal["n", "s"]
Level = Literal[2, 3, 4, 5]
BoxLossName = Literal["ciou", "giou", "eiou", "wiou", "mpdiou", "siou", "nwd", "nwd-ciou"]


class Architecture(BaseModel, frozen=True):
    """Plain YOLOv8, unless a part is switched on."""

    size: Size = "s"
    # The pyramid levels that detect: level k has a stride of 2**k.
    heads: Annotated[tuple[Level, ...], Field(min_length=1)] = (3, 4, 5)
    lska_kernel: Literal[7, 11, 23] | None = None
    sr_conv: bool = False
    bifpn: bool = False
    box_loss: BoxLossName = "ciou"
    # The SR-YOLO paper's alpha.
    nwd_share: Annotated[float, Field(ge=0, le=1)] = 0.2
    # The paper gives NWD's constant no value; its authors use 12.8 for AI-TOD.
    nwd_pixels: Annotated[float, Field(gt=0)] = 12.8

    def but(self, **changes: object) -> "Architecture":
        return Architecture.model_validate(self.model_dump() | changes)

    @property
    def title(self) -> str:
        for family, named in FAMILIES.items():
            if named.but(size=self.size) == self:
                return f"{FAMILY_TITLES[family]}-{self.size}"
        return f"custom-{self.size}"


FAMILIES: dict[Family, Architecture] = {
    # The text keeps blocks 0-18, as we do; the paper's parameter count suggests 0-15.
    "c5ls": Architecture(heads=(3, 4), lska_kernel=11, box_loss="siou"),
    "sr-yolo": Architecture(heads=(2, 3, 4, 5), sr_conv=True, bifpn=True, box_loss="nwd-ciou"),
    "yolov8": Architecture(),
}
FAMILY_TITLES: dict[Family, str] = {"c5ls": "C5LS", "sr-yolo": "SR-YOLO", "yolov8": "YOLOv8"}
