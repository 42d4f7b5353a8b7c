"""All that a model file says about itself. Reading it needs no torch."""

from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, ValidationError
from safetensors import SafetensorError, safe_open

from detector.architecture import Architecture
from detector.errors import DetectorError
from detector.scale import WorkingScale

FORMAT = 1


class ModelCard(BaseModel, frozen=True):
    architecture: Architecture
    # The name of each output, in order.
    classes: Annotated[tuple[str, ...], Field(min_length=1, max_length=1000)]
    scale: WorkingScale
    threshold: Annotated[float, Field(ge=0, le=1)] = 0.25
    scores: dict[str, float] = {}
    # Fingerprints of the photos that this model or an ancestor trained on.
    seen: frozenset[str] = frozenset()
    description: str = ""

    def as_metadata(self) -> dict[str, str]:
        return {"lineside_format": str(FORMAT), "card": self.model_dump_json()}


def read_card(file: Path) -> ModelCard:
    if not file.is_file():
        raise DetectorError(f"There is no model file at {file}.")
    try:
        with safe_open(file, "numpy") as opened:
            metadata = opened.metadata() or {}
        if int(metadata["lineside_format"]) > FORMAT:
            raise DetectorError(f"{file.name} needs a newer version of Lineside.")
        return ModelCard.model_validate_json(metadata["card"])
    except (SafetensorError, KeyError, ValueError, ValidationError) as error:
        raise DetectorError(f"{file.name} is not a Lineside model file, or is damaged.") from error
