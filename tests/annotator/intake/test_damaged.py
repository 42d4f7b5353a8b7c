"""Whatever happens to a file's bytes, an import ends with a summary."""

import io
import json
import random
import re
import zipfile
from contextlib import suppress

import pytest
from PIL import Image

from annotator.workflows.importing import import_photos
from storage.errors import StorageError
from storage.photos.header import read_header
from tests.annotator.intake.test_formats import CLEAN, SCORED, SHAPES
from tests.factories import photo_file
from tests.held import held

SAMPLES = [*CLEAN.values(), *SCORED.values(), *(files for files, _ in SHAPES.values())]
ODD = [b"", b"null", b"[]", b"{}", b"-1", b"1e999", b"1e308", b"nan", b"true", b'"\\u0000"', b"0"]
ODD += [b'""', b"9" * 40, b"[" * 2000, b'{"a": 1}', b"[[1]]", b'"x"', b"\xff", b"../..", b"\n"]
TOKEN = re.compile(rb'"[^"]*"|[-\d.]+|\[[^][]*]|\w+')


def garbled(content, dice):
    start, end = dice.choice([found.span() for found in TOKEN.finditer(content)])
    return content[:start] + dice.choice(ODD) + content[end:]


def flipped(content, dice, places):
    damaged = bytearray(content)
    for _ in range(dice.randint(1, 4)):
        damaged[dice.choice(places)] = dice.choice([0, 1, 255, dice.randrange(256)])
    return bytes(damaged)


def test_garbled_label_files(project, tmp_path, seed=0):
    dice = random.Random(seed)
    photo = photo_file(tmp_path / "a.jpg", size_wh=(200, 100)).read_bytes()
    for number, files in enumerate(SAMPLES * 8):
        folder = tmp_path / "in" / str(number)
        victim = dice.choice(list(files))
        for name, text in files.items():
            content = text.encode() if isinstance(text, str) else text
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(garbled(content, dice) if name == victim else content)
        (folder / "a.jpg").write_bytes(photo + b"%d" % number)
    result = import_photos(project, [tmp_path / "in"])
    assert result["photos"] == len(SAMPLES) * 8
    assert json.dumps(result, ensure_ascii=False).encode()
    for _, _, boxes in held(project).values():
        assert all(0 <= x1 <= x2 <= 200 and 0 <= y1 <= y2 <= 100 for _, x1, y1, x2, y2 in boxes)


@pytest.mark.parametrize("format", ["jpeg", "png", "tiff", "webp", "bmp"])
def test_damaged_photo_headers(format, seed=0):
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x8769: {0x9003: "2024:05:06 07:08:09"}})
    exif[0x8825] = {1: "S", 2: (33.0, 30.0, 36.0), 4: (70.0, 15.0, 0.0), 6: 12.5}
    Image.new("RGB", (8, 6)).save(saved := io.BytesIO(), format, exif=exif.tobytes())
    content, dice = saved.getvalue(), random.Random(seed)
    for _ in range(400):
        with suppress(StorageError):
            width, height, capture = read_header(flipped(content, dice, range(len(content))))
            assert 0 < width * height <= 250e6
            assert isinstance(width * height, int)
            assert capture.orientation in range(1, 9)


def test_damaged_zips(project, tmp_path, seed=0):
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name in ("a.xml", "b/a.json", "b/a.json/c.txt", ".", "x" * 300 + ".txt"):
            archive.writestr(name, "<annotation/>")
    content, dice = saved.getvalue(), random.Random(seed)
    for number in range(150):
        (tmp_path / f"{number}.zip").write_bytes(flipped(content, dice, range(len(content))))
    assert len(import_photos(project, list(tmp_path.glob("*.zip")))["problems"]) >= 150


def test_a_webp_that_claims_a_vast_canvas():
    Image.new("RGB", (8, 6)).save(saved := io.BytesIO(), "webp", xmp=b"<x/>")
    content = saved.getvalue()
    with pytest.raises(StorageError, match=r"limit|damaged"):
        read_header(content[:24] + b"\xff" * 6 + content[30:])
