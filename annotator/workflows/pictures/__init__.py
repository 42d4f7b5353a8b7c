"""The JPEGs that the browser gets in place of a photo: tiles, thumbnails and crops."""

from collections.abc import Callable
from functools import cache

import numpy as np

from annotator.errors import WorkflowError
from annotator.workflows.crops import Crop, as_jpeg, resample
from annotator.workflows.pictures.decoded import DecodedPhotos
from annotator.workflows.pictures.stored import StoredPictures
from storage.photos.decode import reduced_size
from storage.photos.records import Photo
from storage.project import Project

TILE_SIZE = 512
THUMBNAIL_SIZE = 240
# A JPEG decodes no faster at a greater reduction, and this one also serves the fitted view.
COARSEST_DECODE = 8
# Crops of one photo come in separate requests. This keeps them to two decodes at most.
COARSEST_CROP_DECODE = 2


class Pictures:
    def __init__(self, project: Project) -> None:
        self._decoded = DecodedPhotos(project.folder)
        self._stored = StoredPictures(project.cache / "pictures")

    def tile(self, photo: Photo, level: int, column: int, row: int) -> bytes:
        """One square of the photo halved `level` times. Those at the far edges are smaller."""
        reduction = 1 << level
        span = TILE_SIZE * reduction
        left, top = column * span, row * span
        if not (0 <= left < photo.width and 0 <= top < photo.height):
            raise WorkflowError("That tile lies outside the photo.")
        right, bottom = min(left + span, photo.width), min(top + span, photo.height)
        shape_wh = reduced_size((right - left, bottom - top), reduction)

        def render() -> np.ndarray:
            decoded = self._decoded.get(photo, min(reduction, COARSEST_DECODE))
            return resample(*decoded, (left, top, right, bottom), shape_wh)

        return self._picture(photo, f"tile-{level}-{column}-{row}", render)

    def thumbnail(self, photo: Photo) -> bytes:
        whole = Crop((0, 0, *photo.size_wh), THUMBNAIL_SIZE, margin=0)
        return self.crop(photo, whole, COARSEST_DECODE)

    def crop(self, photo: Photo, crop: Crop, coarsest: int = COARSEST_CROP_DECODE) -> bytes:
        def render() -> np.ndarray:
            decoded = self._decoded.get(photo, min(crop.reduction(photo.size_wh), coarsest))
            return crop.cut(*decoded, photo.size_wh)

        place = "-".join(map(str, crop.window(photo.size_wh)))
        return self._picture(photo, f"crop-{place}-{crop.size}", render)

    def _picture(self, photo: Photo, part: str, render: Callable[[], np.ndarray]) -> bytes:
        name = f"{photo.fingerprint}-{part}.jpg"
        jpeg = self._stored.read(name)
        if not jpeg:
            jpeg = as_jpeg(render())
            self._stored.write(name, jpeg)
        return jpeg


@cache
def pictures_of(project: Project) -> Pictures:
    """One for each project, so that all windows share its decodes."""
    return Pictures(project)
