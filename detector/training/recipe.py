"""How a network is trained: Lineside's own way, and each paper's."""

from typing import Literal

from pydantic import BaseModel

RecipeName = Literal["lineside", "general", "c5ls-paper", "sr-yolo-paper"]


class Variety(BaseModel, frozen=True):
    """How far training pictures stray from the photos."""

    zoom: tuple[float, float] = (0.65, 1.35)
    stretch: float = 0.1
    # The chance that a picture is a mosaic of several photos.
    mosaic: float = 0.5
    hue: float = 0.015
    saturation: float = 0.5
    brightness: float = 0.35
    # The chance of colours that no camera gave, so that shape counts for more than colour.
    false_colour: float = 0.0
    # Whether up stays up. Left and right are always mirrored at random.
    upright: bool = True


class Recipe(BaseModel, frozen=True):
    optimiser: Literal["muon", "sgd"] = "muon"
    learning_rate: float = 0.005
    # For a network that starts from trained weights.
    fine_tuning_rate: float = 0.001
    weight_decay: float = 0.03
    # Empty: fit the hardware.
    batch: int | None = None
    # Set: shrink each whole photo to this side instead of cropping at the working scale.
    whole_photo_side: int | None = None
    variety: Variety = Variety()


# Both papers take Ultralytics' default augmentation.
_PAPERS = Recipe(
    optimiser="sgd",
    learning_rate=0.01,
    fine_tuning_rate=0.01,
    weight_decay=0.0005,
    whole_photo_side=640,
    variety=Variety(zoom=(0.5, 1.5), stretch=0, mosaic=1, saturation=0.7, brightness=0.4),
)

RECIPES: dict[RecipeName, Recipe] = {
    "lineside": Recipe(),
    # For a model that must work on flights unlike its own, as the starter must.
    "general": Recipe(
        learning_rate=0.003,
        fine_tuning_rate=0.002,
        weight_decay=0.05,
        variety=Variety(zoom=(0.2, 1.2), stretch=0.2, hue=0.04, false_colour=0.45, upright=False),
    ),
    "c5ls-paper": _PAPERS.model_copy(update={"batch": 8}),
    "sr-yolo-paper": _PAPERS.model_copy(update={"batch": 16}),
}
