"""A report of 500 findings, beside decoding their photos once with OpenCV on all cores.

The photos are synthetic, of 48 MP, and copies of a few files. CPLID's are real, and small.
"""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
from sqlalchemy import select

from annotator.workflows.findings.flagging import Details, flag
from annotator.workflows.importing import import_photos
from annotator.workflows.report import write_report
from benchmarks.composite import make_composite
from benchmarks.harness import data_set, options, print_table, scratch, seconds
from storage.history import Edit, Signature
from storage.photos.records import list_photos
from storage.project import Project
from storage.schema.findings import sightings
from storage.schema.labels import boxes
from storage.schema.photos import photos
from tests.served import lineside

FINDINGS = 500
DISTINCT_COMPOSITES = 4


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--photos", type=int, default=100, help="how many 48 MP photos")
    arguments = parser.parse_args()
    if not (cplid := data_set(arguments.data, "cplid/train")):
        return
    with scratch() as folder:
        composites = make_composite(cplid, folder / "composites", DISTINCT_COMPOSITES)
        flight = _copies(composites, folder / "flight", arguments.photos)
        rows = [
            (name, *measure(flagged_project(folder / name, source)))
            for name, source in (("48 MP composites", flight), ("CPLID", cplid))
        ]
    header = ("photos", "count", "decode s", "report s", "ratio", "whole command s", "report MB")
    print_table(f"A report of {FINDINGS} findings", header, rows)


def flagged_project(folder: Path, source: Path) -> Project:
    """With findings spread evenly over its boxes."""
    project = Project(folder)
    import_photos(project, [source])
    with project.writing() as db:
        box_ids = db.scalars(select(boxes.c.id).order_by(boxes.c.id)).all()
        chosen = [box_ids[number * len(box_ids) // FINDINGS] for number in range(FINDINGS)]
        flag(
            Edit(db, Signature("benchmark"), "flagged"),
            chosen,
            Details(defect="broken", severity=2),
        )
    return project


def measure(project: Project) -> tuple[float, ...]:
    with project.reading() as db:
        shown_in = list_photos(db, photos.c.id.in_(select(sightings.c.photo_id)))
    files = [str(photo.file(project.folder)) for photo in shown_in]
    out = project.folder / "out"
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        decoding = seconds(lambda: list(pool.map(lambda file: np.shape(cv2.imread(file)), files)))
    reporting = seconds(lambda: write_report(project, out=out))
    command = seconds(lambda: lineside(project.folder, "report", "--out", out))
    megabytes = (out / "report.html").stat().st_size / 1e6
    return len(files), decoding, reporting, reporting / decoding, command, megabytes


def _copies(source: Path, out: Path, count: int) -> Path:
    """A trailing number makes each copy another photo."""
    out.mkdir()
    originals = sorted(source.glob("*.jpg"))
    for number in range(count):
        original = originals[number % len(originals)]
        (out / f"{number}.jpg").write_bytes(original.read_bytes() + str(number).encode())
        shutil.copyfile(original.with_suffix(".xml"), out / f"{number}.xml")
    return out


if __name__ == "__main__":
    main()
