"""The demo flight as files: JPEGs with a time and a position, most with labels beside them."""

import json
import math
from datetime import datetime, timedelta
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from annotator.demo.scene import render_scene

# Chosen for their variety, and for a few broken sheds.
SEEDS = (3, 1, 14, 5, 9, 12, 7, 20, 19, 10)
LABELLED = 7
JPEG_QUALITY = 85

TAKE_OFF = datetime(2025, 6, 17, 9, 30)
# Far enough apart that no two photos count as neighbouring frames.
INTERVAL = timedelta(seconds=24)


def write_photo(folder: Path, number: int, size_wh: tuple[int, int]) -> None:
    """The flight's photo of that number, from 0."""
    pixels, boxes = render_scene(SEEDS[number], size_wh)
    file = folder / f"synthetic_{number + 1:02}.jpg"
    bgr = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR, dst=pixels)
    _, jpeg = cv2.imencodeWithMetadata(
        ".jpg",
        bgr,
        [cv2.IMAGE_METADATA_EXIF],
        [_exif(number)],
        [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY],
    )
    file.write_bytes(jpeg.data)
    if number < LABELLED:
        shapes = [
            {"label": "insulator", "shape_type": "rectangle", "points": corners}
            for corners in boxes.xyxy.reshape(-1, 2, 2).tolist()
        ]
        labelme = {
            "imagePath": file.name,
            "imageWidth": size_wh[0],
            "imageHeight": size_wh[1],
            "shapes": shapes,
        }
        file.with_suffix(".json").write_text(json.dumps(labelme), encoding="utf-8")


def _exif(number: int) -> np.ndarray:
    tags = Image.Exif()
    tags[Base.ImageDescription] = "Synthetic: rendered by Lineside"
    tags.get_ifd(IFD.Exif)[Base.DateTimeOriginal] = (
        f"{TAKE_OFF + number * INTERVAL:%Y:%m:%d %H:%M:%S}"
    )
    # A gentle curve, with some 120 m between photos. There is no such line.
    tags.get_ifd(IFD.GPSInfo).update(
        {
            GPS.GPSLatitudeRef: "N",
            GPS.GPSLatitude: (36, 30, round(14 * math.sin(number / 6), 3)),
            GPS.GPSLongitudeRef: "E",
            GPS.GPSLongitude: (116, 30, 4.4 * number),
        }
    )
    return np.frombuffer(tags.tobytes().removeprefix(b"Exif\0\0"), np.uint8)
