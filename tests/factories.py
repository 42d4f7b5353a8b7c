"""Small synthetic photos, and projects filled with them."""

import itertools
from pathlib import Path

import numpy as np
from PIL import Image
from sqlalchemy import func, insert, select

from storage.photos.fingerprint import fingerprint_file
from storage.photos.records import get_photo
from storage.project import now
from storage.schema.labels import boxes, classes, reviews
from storage.schema.photos import photos, surveys

SIZE_WH = (320, 256)
# What turns an upright picture into the pixels that a camera stores with each EXIF orientation.
STORED_AS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}
_seeds = itertools.count(1_000_000)


def scatter(seed, count=3, size_wh=SIZE_WH):
    """`count` (at most 6) rectangles that never touch, as xyxy lists."""
    random = np.random.default_rng(seed)
    cell_wh = np.array(size_wh) / (2, 3)
    rows = []
    for cell in random.permutation(6)[:count]:
        box_wh = cell_wh * random.uniform((0.35, 0.3), (0.6, 0.5))
        corner = cell_wh * (cell % 2, cell // 2) + 2 + random.random(2) * (cell_wh - box_wh - 4)
        rows.append(np.r_[corner, corner + box_wh].round().tolist())
    return rows


def scene(xyxy=(), size_wh=SIZE_WH, seed=0):
    """RGB pixels: dark blotchy ground, different for each seed, with a bright ribbed bar a box."""
    ground = np.random.default_rng(seed).integers(20, 110, (8, 8, 3), np.uint8)
    pixels = np.array(Image.fromarray(ground).resize(size_wh, Image.Resampling.BILINEAR))
    for x1, y1, x2, y2 in np.rint(xyxy).astype(int).reshape(-1, 4):
        bar = pixels[y1:y2, x1:x2]
        bar[:] = 250
        bar[:, np.arange(bar.shape[1]) * 9 // max(bar.shape[1], 1) % 2 == 1] = (250, 170, 40)
    return pixels


def photo_file(file, xyxy=(), *, size_wh=SIZE_WH, seed=None, orientation=1):
    """Save a `scene` in the format of the suffix. Without a seed, no two files are alike."""
    file = Path(file)
    file.parent.mkdir(parents=True, exist_ok=True)
    picture = Image.fromarray(scene(xyxy, size_wh, next(_seeds) if seed is None else seed))
    if orientation == 1:
        picture.save(file, quality=90)
    else:
        exif = Image.Exif()
        exif[0x0112] = orientation
        picture.transpose(STORED_AS[orientation]).save(file, quality=90, exif=exif)
    return file


def voc_file(file, xyxy=(), names="insulator", *, size_wh=SIZE_WH, filename=None):
    """A Pascal VOC file, by default for the JPEG of the same stem."""
    file = Path(file)
    file.parent.mkdir(parents=True, exist_ok=True)
    objects = "".join(
        f"<object><name>{name}</name><bndbox><xmin>{x1}</xmin><ymin>{y1}</ymin>"
        f"<xmax>{x2}</xmax><ymax>{y2}</ymax></bndbox></object>"
        for name, (x1, y1, x2, y2) in zip(_each(names, xyxy), xyxy, strict=True)
    )
    file.write_text(
        f"<annotation><filename>{filename or file.stem + '.jpg'}</filename><size>"
        f"<width>{size_wh[0]}</width><height>{size_wh[1]}</height></size>{objects}</annotation>",
        encoding="utf-8",
    )
    return file


def survey_folder(folder, count=8, *, labelled=None, size_wh=SIZE_WH, seed=0):
    """A folder to import: `count` photos of three bars, the first `labelled` with VOC files."""
    for index in range(count):
        xyxy = scatter(seed + index, size_wh=size_wh)
        file = photo_file(folder / f"{index:04}.jpg", xyxy, size_wh=size_wh, seed=seed + index)
        if labelled is None or index < labelled:
            voc_file(file.with_suffix(".xml"), xyxy, size_wh=size_wh)
    return folder


def class_id(db, name):
    """The id of the class, which is added when missing."""
    found = db.scalar(select(classes.c.id).where(classes.c.name == name))
    return found or db.scalar(insert(classes).values(name=name).returning(classes.c.id))


def add_photo(
    project,
    xyxy=(),
    *,
    names="insulator",
    status="done",
    labelled=True,
    survey="Flight",
    demo=False,
    name=None,
    size_wh=SIZE_WH,
    seed=None,
    orientation=1,
    **columns,
):
    """Put a photo showing `xyxy` straight into the project, and return its `Photo`.

    The bars get boxes unless `labelled` is false. `columns` are further columns of `photos`,
    such as split, taken_at or latitude. No history is written.
    """
    with project.writing() as db:
        number = (db.scalar(select(func.max(photos.c.id))) or 0) + 1
        name = name or f"{number:04}.jpg"
        file = project.folder.parent / f"{project.folder.name}-originals" / str(number) / name
        photo_file(file, xyxy, size_wh=size_wh, seed=seed, orientation=orientation)
        survey_id = db.scalar(select(surveys.c.id).where(surveys.c.name == survey)) or db.scalar(
            insert(surveys).values(name=survey, demo=demo, created_at=now()).returning(surveys.c.id)
        )
        row = {
            "survey_id": survey_id,
            "fingerprint": fingerprint_file(file),
            "path": str(file),
            "name": name,
            "width": size_wh[0],
            "height": size_wh[1],
            "file_size": file.stat().st_size,
            "modified_ns": file.stat().st_mtime_ns,
            "orientation": orientation,
        }
        photo_id = db.scalar(insert(photos).values(row | columns).returning(photos.c.id))
        if labelled:
            _add_boxes(db, photo_id, xyxy, names)
        last_class_id = db.scalar(select(func.max(classes.c.id))) or 0
        db.execute(
            insert(reviews).values(photo_id=photo_id, status=status, last_class_id=last_class_id)
        )
        return get_photo(db, photo_id)


def add_photos(project, count, *, seed=0, size_wh=SIZE_WH, **options):
    """`count` photos of three bars each, at `scatter(seed + index)`. Options as for `add_photo`."""
    return [
        add_photo(project, scatter(each, size_wh=size_wh), size_wh=size_wh, **options)
        for each in range(seed, seed + count)
    ]


def _add_boxes(db, photo_id, xyxy, names):
    for name, row in zip(_each(names, xyxy), xyxy, strict=True):
        corners = dict(zip(("x1", "y1", "x2", "y2"), map(float, row), strict=True))
        owner = {"photo_id": photo_id, "class_id": class_id(db, name)}
        db.execute(insert(boxes).values(**owner, **corners, origin="imported", revision=0))


def _each(names, xyxy):
    return [names] * len(xyxy) if isinstance(names, str) else names
