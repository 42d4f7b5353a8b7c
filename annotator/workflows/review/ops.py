"""What a reviewer can do to labels. An edit is a list of these."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, FiniteFloat

from storage.reviews import Status

# The sender chooses ids for new rows, so it can go on editing them while the server is away.
Id = Annotated[int, Field(gt=0, lt=2**53)]
Corners = tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]
Note = Annotated[str, Field(max_length=2000)]
Score = Annotated[float, Field(ge=0, le=1)]


class Place(BaseModel):
    """Draw a box, or accept or reject a prediction.

    A prediction is named by where it is, so the answer outlasts a change of model.
    """

    op: Literal["add", "accept", "reject"]
    id: Id
    photo_id: Id
    xyxy: Corners
    class_id: Id


class Move(BaseModel):
    op: Literal["move"]
    id: Id
    xyxy: Corners


class Reclass(BaseModel):
    op: Literal["reclass"]
    id: Id
    class_id: Id


class Replace(BaseModel):
    """Give a box the corners and class of a prediction."""

    op: Literal["replace"]
    id: Id
    xyxy: Corners
    class_id: Id


class Remove(BaseModel):
    """Delete a box, or take back a rejection."""

    op: Literal["delete", "unreject"]
    id: Id


class SetStatus(BaseModel):
    op: Literal["status"]
    photo_id: Id
    status: Status
    note: Note = ""
    # Where the reviewer's confidence slider stood.
    threshold: Score | None = None


Op = Annotated[Place | Move | Reclass | Replace | Remove | SetStatus, Field(discriminator="op")]
