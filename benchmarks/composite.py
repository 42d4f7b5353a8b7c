"""A composite survey: small labelled photos pasted onto a rendered line without insulators.

No public labelled photo has 48 MP, so this stands in for one. Keep the sources of training and
test surveys apart, and call every figure from it a composite's.
"""

from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np
from PIL import Image

from annotator.demo.scene import render_scene
from annotator.workflows.crops import as_jpeg
from detector.boxes import as_xyxy, intersections
from tests.factories import voc_file

SIZE_WH = (8000, 6000)
SOURCES_PER_PHOTO = 6
SCALES = (0.3, 1.2)
# About 20 MB, as from a drone.
JPEG_QUALITY = 93


def source_photos(folder: Path) -> list[Path]:
    """The photos of a set laid out as CPLID is: `images/NAME.jpg` and `labels/NAME.xml`."""
    return sorted((folder / "images").glob("*.jpg"))


def make_composite(sources: Path | Sequence[Path], out: Path, photos: int, seed: int = 0) -> Path:
    """Write JPEGs with VOC files beside them into `out`. No source recurs until all are used."""
    rng = np.random.default_rng(seed)
    files = source_photos(sources) if isinstance(sources, Path) else sources
    shuffled = cycle([files[index] for index in rng.permutation(len(files))])
    out.mkdir(parents=True, exist_ok=True)
    for number in range(photos):
        picture, _ = render_scene(int(rng.integers(100, 1000)), SIZE_WH, insulators=False)
        xyxy = _paste(picture, list(islice(shuffled, SOURCES_PER_PHOTO)), rng)
        file = out / f"composite_{seed}_{number:03}.jpg"
        file.write_bytes(as_jpeg(picture, JPEG_QUALITY))
        voc_file(file.with_suffix(".xml"), xyxy.round(2).tolist(), size_wh=SIZE_WH)
    return out


def _paste(picture: np.ndarray, sources: list[Path], rng: np.random.Generator) -> np.ndarray:
    """Paste each source where no other lies, and return all their boxes."""
    taken, boxes = as_xyxy(), []
    for source in sources:
        pixels = np.array(Image.open(source))
        scale = rng.uniform(*SCALES)
        scaled = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        size_wh = np.array(scaled.shape[1::-1])
        corners = rng.integers(picture.shape[1::-1] - size_wh, size=(200, 2))
        places = np.hstack([corners, corners + size_wh])
        x1, y1, x2, y2 = place = places[~intersections(places, taken).any(axis=1)][0]
        picture[y1:y2, x1:x2] = scaled
        taken = np.vstack([taken, place])
        boxes.append(_labelled_xyxy(source) * scale + (x1, y1, x1, y1))
    return np.concatenate(boxes)


def _labelled_xyxy(source: Path) -> np.ndarray:
    labels = ElementTree.parse(source.parent.parent / "labels" / f"{source.stem}.xml")
    corners = ("xmin", "ymin", "xmax", "ymax")
    return as_xyxy(
        [[float(box.findtext(name, "")) for name in corners] for box in labels.iter("bndbox")]
    )
