"""Import: 48 MP photos beside decoding them, and labelled data sets beside supervision."""

import io
import os
import shutil
import statistics
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import mkdtemp

import cv2
import numpy as np
from PIL import Image

from annotator.workflows.exporting import WRITERS
from annotator.workflows.importing import import_photos
from benchmarks.composite import make_composite
from benchmarks.harness import data_set, median_seconds, options, print_table, scratch, seconds
from storage.formats.entry import Entry
from storage.formats.sheet import Label
from storage.project import Project

FORMATS = ("yolo", "voc", "coco")
CLASSES = ["insulator", "mast", "nest"]
FRAME_WH = (640, 512)
BOXES_A_PHOTO = 8


def make_data_set(folder: Path, format: str, count: int) -> Path:
    """Synthetic frames of about 40 kB with random boxes. A numbered comment tells them apart."""
    random = np.random.default_rng(0)
    blotches = Image.fromarray(random.integers(0, 255, (40, 50, 3), np.uint8))
    blotches.resize(FRAME_WH).save(jpeg := io.BytesIO(), "JPEG", quality=50, comment="#" * 8)
    writer, entries = WRITERS[format], []
    for number in range(count):
        corners = random.uniform(1, 440, (BOXES_A_PHOTO, 2))
        xyxy = np.c_[corners, corners + random.uniform(10, 60, corners.shape)].round(1).tolist()
        labels = [Label(CLASSES[index % len(CLASSES)], *row) for index, row in enumerate(xyxy)]
        entries.append(Entry(PurePosixPath(f"{number:06}.jpg"), *FRAME_WH, "train", labels))
        file = folder / writer.photo_place(entries[-1])
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(jpeg.getvalue().replace(b"#" * 8, b"%08d" % number, 1))
    writer.write(folder, entries, CLASSES)
    return folder


def import_seconds(source: Path, work: Path, count: int, repeats: int = 3) -> float:
    """From the folder to the last commit, each time into a new project."""
    times = []
    for _ in range(repeats):
        project = Project(Path(mkdtemp(dir=work)))
        times.append(seconds(partial(_import_all, project, source, count)))
        project.close()
        shutil.rmtree(project.folder)
    return statistics.median(times)


def _import_all(project: Project, source: Path, count: int) -> None:
    result = import_photos(project, [source])
    assert (result["photos"], result["problems"]) == (count, []), result["problems"][:3]


def supervision_loader(format: str, folder: Path) -> Callable[[], object]:
    from supervision import DetectionDataset

    load = getattr(DetectionDataset, "from_pascal_voc" if format == "voc" else f"from_{format}")
    places = {
        "yolo": ("images/train", "labels/train", "data.yaml"),
        "voc": ("JPEGImages", "Annotations"),
        "coco": ("images", "annotations.json"),
    }[format]
    return partial(load, *(str(folder / place) for place in places))


def labelled_sets(work: Path, count: int) -> None:
    rows = []
    for format in FORMATS:
        large = make_data_set(work / format, format, count)
        small = make_data_set(work / f"small-{format}", format, count // 10)
        tenth, ours = import_seconds(small, work, count // 10), import_seconds(large, work, count)
        theirs = median_seconds(supervision_loader(format, large), 3 if format != "voc" else 1, 0)
        rows.append((format, ours, theirs, theirs / ours, tenth, ours / tenth))
        shutil.rmtree(large)
    header = ("Format", "Lineside, s", "supervision, s", "Speed-up", "A tenth, s", "Growth")
    print_table(f"{count:,} synthetic photos of {BOXES_A_PHOTO} boxes", header, rows)


def large_photos(survey: Path, work: Path) -> None:
    files = sorted(survey.rglob("*.jpg"))
    ours = import_seconds(survey, work, len(files), 5)

    def decode_all() -> None:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            assert not any(pool.map(lambda file: cv2.imread(str(file)) is None, files))

    theirs = median_seconds(decode_all, 3, 0)
    row = (len(files), 1000 * ours / len(files), 1000 * theirs / len(files), theirs / ours)
    header = ("Photos", "Import, ms a photo", "Decoding on all cores, ms a photo", "Speed-up")
    print_table("48 MP composites", header, [row])


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--photos", type=int, default=10_000)
    parser.add_argument("--composite", type=Path, metavar="DIR", help="a survey made earlier")
    arguments = parser.parse_args()
    with scratch() as work:
        if arguments.composite:
            large_photos(arguments.composite, work)
        elif sources := data_set(arguments.data, "cplid/train"):
            large_photos(make_composite(sources, work / "composite", 12), work)
        labelled_sets(work, arguments.photos)


if __name__ == "__main__":
    main()
