"""COCO's JSON: a data set, or the bare list of results that a detector writes for one."""

import json
from collections.abc import Iterator
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Any

import orjson

from storage.errors import StorageError
from storage.formats.entry import Entry
from storage.formats.sheet import MALFORMED, Label, Sheet, pairs, split_named

NAME = "COCO"
Document = dict[str, Any]

_KEYS = (
    *("images", "annotations", "categories", "id", "name", "file_name", "width", "height"),
    *("image_id", "category_id", "bbox", "segmentation", "iscrowd", "score"),
)
_SPELLINGS = {key.replace("_", ""): key for key in _KEYS} | {
    "imagename": "file_name",
    "imgid": "image_id",
    "catid": "category_id",
    "annotation": "annotations",
    "category": "categories",
}


def respelt(entry: Document) -> Document:
    """With COCO's own keys for such as `filename` and `imageId`."""
    if not isinstance(entry, dict):
        raise StorageError("An entry is not an object with named values.")
    spellings = (_SPELLINGS.get(key.lower().replace("_", "").strip(), key) for key in entry)
    return dict(zip(spellings, entry.values(), strict=True)) | entry


def read(file: str, document: Document) -> list[Sheet]:
    """`document` is already `respelt`."""
    if "annotations" not in document:
        raise StorageError("It lists photos but has no 'annotations', so it labels none of them.")
    names = class_names(document)
    sheets = _sheets_by_id(file, document["images"])
    strays = 0
    for note in document["annotations"]:
        if not ("image_id" in note and "category_id" in note and "bbox" in note):
            note = respelt(note)
        sheet = sheets.get(_id(note["image_id"]))
        if sheet is None:
            strays += 1
        elif not sheet.unreadable:
            try:
                _add(sheet, note, names)
            except MALFORMED as error:
                sheet.fail(error)
    found = list(sheets.values())
    if strays:
        # They belong to some photo, so none of those without a box can be trusted to be empty.
        found = [sheet for sheet in found if sheet.labels or sheet.unreadable]
        found.append(Sheet(file, NAME, alone=False))
        found[-1].fail(StorageError(f"{strays} of its annotations are of no photo that it lists."))
    return found


def class_names(document: Document) -> dict[Any, str]:
    categories = map(respelt, document.get("categories") or ())
    return {
        _id(each["id"]): "" if each["name"] is None else str(each["name"]) for each in categories
    }


def _id(value: Any) -> Any:
    """The same for 7 and "7"."""
    return int(value) if isinstance(value, str) and value.isdecimal() else value


def _sheets_by_id(file: str, images: list[Document]) -> dict[Any, Sheet]:
    sheets = {}
    for image in images:
        if not ("file_name" in image and "id" in image):
            image = respelt(image)
        if _id(image["id"]) in sheets:
            raise StorageError(f"Two of its photos have the id {image['id']}.")
        sheet = Sheet(file, NAME, (str(image["file_name"]),), alone=False)
        sheet.state_size(image.get("width"), image.get("height"))
        sheet.split = split_named(image["split"]) if image.get("split") else None
        sheets[_id(image["id"])] = sheet
    return sheets


def _add(sheet: Sheet, note: Document, names: dict[Any, str]) -> None:
    name = names.get(_id(note["category_id"]))
    if name is None:
        raise StorageError(f"The category {note['category_id']} is not among its categories.")
    ignored = note.get("iscrowd") in (1, "1") or note.get("ignore") == 1
    score = None if note.get("score") is None else float(note["score"])
    if note.get("bbox"):
        x, y, width, height = map(float, note["bbox"])
        sheet.labels.append(Label(name, x, y, x + width, y + height, ignored, score))
        sheet.enclosed += _is_outline(note.get("segmentation"))
    elif isinstance(note.get("segmentation"), list):
        points = [point for part in note["segmentation"] for point in pairs(part)]
        sheet.add_outline(name, points, ignored, score)
    else:
        raise KeyError("bbox")


def _is_outline(segmentation: Any) -> bool:
    """Many tools fill this in with the box's own four corners."""
    return bool(segmentation) and (isinstance(segmentation, dict) or len(segmentation[0]) > 10)


def photo_place(entry: Entry) -> PurePosixPath:
    return "images" / entry.name


def write(folder: Path, entries: list[Entry], classes: list[str]) -> None:
    class_ids = {name: class_id for class_id, name in enumerate(classes, 1)}
    tables = {
        "info": {"description": "Exported by Lineside"},
        "licenses": [],
        "categories": [{"id": class_ids[name], "name": name} for name in classes],
        "images": [_image(image_id, entry) for image_id, entry in enumerate(entries, 1)],
    }
    with (folder / "annotations.json").open("wb") as file:
        # Escaped to ASCII: pycocotools reads in the system's code page.
        file.write(json.dumps(tables).encode()[:-1] + b', "annotations": [')
        # One at a time, since a million of them would take a gigabyte.
        for index, note in enumerate(_annotations(entries, class_ids)):
            file.write((b",\n" if index else b"\n") + orjson.dumps(note))
        file.write(b"]}")


def _image(image_id: int, entry: Entry) -> Document:
    size = {"width": entry.width, "height": entry.height}
    split = {"split": entry.split} if entry.split else {}
    return {"id": image_id, "file_name": str(entry.name), **size, **split}


def _annotations(entries: list[Entry], class_ids: dict[str, int]) -> Iterator[Document]:
    ids = count(1)
    for image_id, entry in enumerate(entries, 1):
        for name, x1, y1, x2, y2, ignored, score in entry.labels:
            note = {
                "id": next(ids),
                "image_id": image_id,
                "category_id": class_ids[name],
                "bbox": [x1, y1, x2 - x1, y2 - y1],
                "area": (x2 - x1) * (y2 - y1),
                "segmentation": [],
                "iscrowd": int(ignored),
            }
            yield note if score is None else note | {"score": score}
