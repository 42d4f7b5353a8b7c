"""Labelme's JSON, which X-AnyLabeling extends."""

import math
from pathlib import Path, PurePosixPath
from typing import Any

import orjson

from storage.formats.entry import Entry, save
from storage.formats.sheet import Label, Sheet, bounds

NAME = "Labelme"
_NO_AREA = ("point", "points", "line", "linestrip")


def read(file: str, document: dict[str, Any]) -> Sheet:
    stated = document.get("imagePath")
    sheet = Sheet(file, NAME, (str(stated),) if stated else ())
    sheet.state_size(document.get("imageWidth"), document.get("imageHeight"))
    # X-AnyLabeling leaves its model's scores on shapes that a person has since checked.
    checked = document.get("checked") is True
    for shape in document["shapes"]:
        name = "" if shape["label"] is None else str(shape["label"])
        kind, points = shape.get("shape_type") or "polygon", shape["points"]
        ignored = (shape.get("flags") or {}).get("ignore") is True
        score = None if checked or shape.get("score") is None else float(shape["score"])
        if kind in _NO_AREA:
            sheet.pass_over(kind)
        elif kind == "rectangle":
            sheet.labels.append(Label(name, *bounds(points), ignored, score))
        elif kind == "circle":
            (x, y), radius = points[0], math.dist(*points)
            corners = [(x - radius, y - radius), (x + radius, y + radius)]
            sheet.add_outline(name, corners, ignored, score)
        else:
            sheet.add_outline(name, points, ignored, score)
    return sheet


def photo_place(entry: Entry) -> PurePosixPath:
    return (entry.split or "") / entry.name


def write(folder: Path, entries: list[Entry], classes: list[str]) -> None:
    for entry in entries:
        document: dict[str, Any] = {
            "version": "5.5.0",
            "flags": {},
            "shapes": [_shape(label) for label in entry.labels],
            "imagePath": entry.name.name,
            "imageData": None,
            "imageHeight": entry.height,
            "imageWidth": entry.width,
        }
        content = orjson.dumps(document, option=orjson.OPT_INDENT_2)
        save(folder / photo_place(entry).with_suffix(".json"), content)


def _shape(label: Label) -> dict[str, Any]:
    shape = {
        "label": label.name,
        "points": [[label.x1, label.y1], [label.x2, label.y2]],
        "group_id": None,
        "description": "",
        "shape_type": "rectangle",
        "flags": {"ignore": True} if label.ignored else {},
    }
    return shape if label.score is None else shape | {"score": label.score}
