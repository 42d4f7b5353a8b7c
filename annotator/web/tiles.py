"""Tiles, thumbnails and crops."""

from typing import Annotated

from fastapi import APIRouter, Depends, Path, Query, Response

from annotator.web.context import OpenProject
from annotator.workflows.crops import Crop
from annotator.workflows.pictures import pictures_of
from storage.photos.records import Photo, get_photo

router = APIRouter(prefix="/api/photos/{photo_id}")

NUMBER = r"-?\d{1,9}(\.\d+)?(e-\d+)?"


def _photo(project: OpenProject, photo_id: Annotated[int, Path(ge=0, lt=2**63)]) -> Photo:
    with project.reading() as db:
        return get_photo(db, photo_id)


NamedPhoto = Annotated[Photo, Depends(_photo)]


@router.get("/tiles/{level}/{column}/{row}")
def tile(
    project: OpenProject,
    photo: NamedPhoto,
    level: Annotated[int, Path(ge=0, le=16)],
    column: int,
    row: int,
    v: str = "",
) -> Response:
    return _jpeg(pictures_of(project).tile(photo, level, column, row), photo, v)


@router.get("/thumbnail")
def thumbnail(project: OpenProject, photo: NamedPhoto, v: str = "") -> Response:
    return _jpeg(pictures_of(project).thumbnail(photo), photo, v)


@router.get("/crop")
def crop(
    project: OpenProject,
    photo: NamedPhoto,
    xyxy: Annotated[str, Query(pattern=rf"^{NUMBER}(,{NUMBER}){{3}}$")],
    size: Annotated[int, Query(ge=16, le=2048)] = Crop.size,
    margin: Annotated[float, Query(ge=0, le=20)] = Crop.margin,
    v: str = "",
) -> Response:
    wanted = Crop([float(side) for side in xyxy.split(",")], size, margin)
    return _jpeg(pictures_of(project).crop(photo, wanted), photo, v)


def _jpeg(picture: bytes, photo: Photo, version: str) -> Response:
    """The browser may keep it only if the address names the content: projects share ids."""
    keep = "private, max-age=604800, immutable" if version == photo.fingerprint else "no-cache"
    return Response(picture, media_type="image/jpeg", headers={"Cache-Control": keep})
