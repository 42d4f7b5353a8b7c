"""CVAT for images, version 1.1."""

import math
from pathlib import Path, PurePosixPath
from xml.etree.ElementTree import Element, SubElement

from storage.errors import StorageError
from storage.formats.entry import Entry, number, save_xml
from storage.formats.sheet import Label, Point, Sheet, split_named, turned

NAME = "CVAT"
_CORNERS = ("xtl", "ytl", "xbr", "ybr")


def read(file: str, root: Element) -> list[Sheet]:
    if root.find("track") is not None:
        raise StorageError("This is 'CVAT for video'; export the task as 'CVAT for images'.")
    sheets = []
    for image in root.findall("image"):
        sheet = Sheet(file, NAME, (image.attrib["name"],), alone=False)
        sheet.split = split_named(image.get("subset", ""))
        with sheet.reading():
            sheet.state_size(image.get("width"), image.get("height"))
            for shape in image:
                _add(sheet, shape)
        sheets.append(sheet)
    return sheets


def _add(sheet: Sheet, shape: Element) -> None:
    name = shape.get("label", "")
    attributes = {each.get("name"): each.text or "" for each in shape.findall("attribute")}
    ignored = attributes.get("ignore") == "true"
    score = float(attributes["score"]) if attributes.get("score") else None
    if shape.tag == "box" and not float(shape.get("rotation", 0)):
        x1, y1, x2, y2 = _numbers(shape, *_CORNERS)
        sheet.labels.append(Label(name, x1, y1, x2, y2, ignored, score))
    elif outline := _outline(shape):
        sheet.add_outline(name, outline, ignored, score)
    else:
        sheet.pass_over(shape.tag)


def _outline(shape: Element) -> list[Point]:
    degrees = float(shape.get("rotation", 0))
    match shape.tag:
        case "box":
            x1, y1, x2, y2 = _numbers(shape, *_CORNERS)
            return turned((x1, y1, x2, y2), ((x1 + x2) / 2, (y1 + y2) / 2), degrees)
        case "polygon":
            points = shape.attrib["points"].split(";")
            return [[float(value) for value in point.split(",")] for point in points]
        case "ellipse":
            x, y, across, down = _numbers(shape, "cx", "cy", "rx", "ry")
            cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
            reach_x, reach_y = (
                math.hypot(across * cos, down * sin),
                math.hypot(across * sin, down * cos),
            )
            return [(x - reach_x, y - reach_y), (x + reach_x, y + reach_y)]
        case "mask":
            x, y, width, height = _numbers(shape, "left", "top", "width", "height")
            return [(x, y), (x + width, y + height)]
    return []


def _numbers(shape: Element, *names: str) -> list[float]:
    return [float(shape.attrib[name]) for name in names]


def photo_place(entry: Entry) -> PurePosixPath:
    return "images" / entry.name


def write(folder: Path, entries: list[Entry], classes: list[str]) -> None:
    root = Element("annotations")
    SubElement(root, "version").text = "1.1"
    listed = SubElement(SubElement(SubElement(root, "meta"), "task"), "labels")
    for name in classes:
        SubElement(SubElement(listed, "label"), "name").text = name
    for index, entry in enumerate(entries):
        image = SubElement(root, "image", id=str(index), name=str(entry.name))
        image.attrib |= {"width": str(entry.width), "height": str(entry.height)}
        if entry.split:
            image.set("subset", entry.split)
        for label in entry.labels:
            box = SubElement(image, "box", label=label.name, occluded="0", z_order="0")
            box.attrib.update(zip(_CORNERS, map(number, label[1:5]), strict=True))
            if label.ignored:
                SubElement(box, "attribute", name="ignore").text = "true"
            if label.score is not None:
                SubElement(box, "attribute", name="score").text = number(label.score, 5)
    save_xml(folder / "annotations.xml", root)
