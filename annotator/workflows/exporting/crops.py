"""Every box as a picture of its own, for defect analysis."""

import os
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PurePosixPath
from typing import Any

import orjson

from annotator.workflows.crops import Crop, as_jpeg, cut_crops
from storage.errors import StorageError
from storage.files import safe_name
from storage.formats.entry import Entry, save
from storage.photos.records import Photo
from storage.project import Project

MARGIN = 0.1
QUALITY = 95
# Each holds a whole decoded photo.
THREADS = min(os.cpu_count() or 1, 4)


def write_crops(
    project: Project, folder: Path, pairs: list[tuple[Photo, Entry]]
) -> Generator[str | None, None, None]:
    """A folder for each class, and `crops.json`. Yields for each photo its problem, if any."""
    index: list[dict[str, Any]] = []
    pool = ThreadPoolExecutor(THREADS)
    try:
        for future in [pool.submit(_cut, project, folder, *pair) for pair in pairs]:
            try:
                index += future.result()
                yield None
            except StorageError as error:
                yield str(error)
    finally:
        pool.shutdown(cancel_futures=True)
    save(folder / "crops.json", orjson.dumps(index, option=orjson.OPT_INDENT_2))


def _cut(project: Project, folder: Path, photo: Photo, entry: Entry) -> list[dict[str, Any]]:
    crops = [Crop(label[1:5], max(photo.size_wh), MARGIN) for label in entry.labels]
    pictures = cut_crops(project, photo, crops)
    rows = []
    for number, label in enumerate(entry.labels):
        name = entry.name.with_name(f"{entry.name.stem}-{number + 1}.jpg")
        file = PurePosixPath("crops", safe_name(label.name), name)
        save(folder / file, as_jpeg(pictures[number], QUALITY))
        row: dict[str, Any] = {"file": str(file), "photo": str(entry.name), "class": label.name}
        row |= {"xyxy": label[1:5], "window": crops[number].window(photo.size_wh)}
        rows.append(row if label.score is None else row | {"score": label.score})
    return rows
