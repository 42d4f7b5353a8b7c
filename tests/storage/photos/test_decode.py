import os
import struct

import cv2
import numpy as np
import pytest
from PIL import Image

from storage.errors import StorageError
from storage.photos.decode import decode
from storage.photos.header import read_header
from tests.factories import SIZE_WH, add_photo, photo_file, scene

BAR = [(20, 30, 120, 70)]
PICTURE = scene(BAR, seed=1)


def pixels_of(file, reduction=1):
    header = read_header(file.read_bytes())
    return decode(file, (header.width, header.height), reduction)


def distance(a, b):
    assert (a.shape, a.dtype) == (b.shape, b.dtype)
    return np.abs(a.astype(float) - b).mean()


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_comes_out_upright(tmp_path, suffix, orientation):
    file = photo_file(tmp_path / f"a.{suffix}", BAR, seed=1, orientation=orientation)
    assert distance(pixels_of(file), PICTURE) < 3
    small = cv2.resize(PICTURE, (80, 64), interpolation=cv2.INTER_AREA)
    assert distance(pixels_of(file, 4), small) < 3


@pytest.mark.parametrize(
    ("suffix", "mode", "options"),
    [
        ("jpg", "RGB", {"progressive": True}),
        ("jpg", "CMYK", {}),
        ("jpg", "L", {}),
        ("png", "RGBA", {}),
        ("png", "LA", {}),
        ("png", "P", {}),
        ("tif", "RGBA", {}),
        ("tif", "CMYK", {}),
        ("tif", "L", {"compression": "tiff_lzw"}),
        ("tif", "RGB", {"big_tiff": True}),
        ("webp", "RGBA", {}),
        ("bmp", "RGB", {}),
        ("bmp", "L", {}),
    ],
)
def test_colour_modes_match_pillow(tmp_path, suffix, mode, options):
    file = tmp_path / f"Пролёт 绝缘子.{suffix.upper()}"
    Image.fromarray(PICTURE).convert(mode).save(file, **options)
    with Image.open(file) as expected:
        assert distance(pixels_of(file), np.array(expected.convert("RGB"))) < 2


def test_a_big_tiff_is_turned_too(tmp_path):
    stored = Image.fromarray(PICTURE).transpose(Image.Transpose.ROTATE_90)
    stored.save(tmp_path / "a.tif", big_tiff=True, tiffinfo={0x0112: 6})
    assert distance(pixels_of(tmp_path / "a.tif"), PICTURE) == 0


def test_mpo_with_trailing_bytes_is_its_first_picture(tmp_path):
    file = tmp_path / "DJI_0001.JPG"
    preview = Image.new("RGB", (40, 30))
    Image.fromarray(PICTURE).save(file, "MPO", save_all=True, append_images=[preview], quality=90)
    file.write_bytes(file.read_bytes() + b"\0maker's data" * 500)
    assert distance(pixels_of(file), PICTURE) < 3


@pytest.mark.parametrize("suffix", ["tif", "png"])
def test_sixteen_bits_become_eight(tmp_path, suffix):
    file = tmp_path / f"a.{suffix}"
    cv2.imwrite(str(file), PICTURE[..., ::-1].astype(np.uint16) * 257)
    assert distance(pixels_of(file), PICTURE) == 0


@pytest.mark.parametrize("dtype", [np.uint16, np.float32])
def test_raw_thermal_counts_are_stretched(tmp_path, dtype):
    file = tmp_path / "thermal.tif"
    Image.fromarray(np.array([[7000, 7100, 7500]], dtype)).save(file)
    assert pixels_of(file).tolist() == [[[0] * 3, [51] * 3, [255] * 3]]


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp", "bmp"])
def test_a_cut_off_photo_is_refused(tmp_path, suffix):
    content = photo_file(tmp_path / f"a.{suffix}").read_bytes()
    for length in (10, 200, len(content) * 2 // 3):
        with pytest.raises(StorageError, match=r"cut off|damaged"):
            read_header(content[:length])


def test_the_size_limit_is_250_megapixels(tmp_path):
    content = photo_file(tmp_path / "a.bmp").read_bytes()

    def claiming(width, height):
        return content[:18] + struct.pack("<ii", width, height) + content[26:]

    assert read_header(claiming(20_000, 12_500))[:2] == (20_000, 12_500)
    with pytest.raises(StorageError, match="limit of 250 MP"):
        read_header(claiming(20_000, 12_501))


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif"])
def test_time_position_and_gimbal_are_read(tmp_path, suffix):
    exif = Image.Exif()
    exif[0x8769] = {0x9003: "2024:05:06 07:08:09"}
    exif[0x8825] = {1: "S", 2: (33.0, 30.0, 36.0), 3: "W", 4: (70.0, 15.0, 0.0), 5: 1, 6: 12.5}
    xmp = b'<x drone-dji:RelativeAltitude="+15.90"><drone-dji:GimbalPitchDegree>-12.9</drone-dji>'
    file = tmp_path / f"a.{suffix}"
    Image.fromarray(PICTURE).save(file, exif=exif.tobytes(), xmp=xmp)
    capture = read_header(file.read_bytes()).capture
    assert str(capture.taken_at) == "2024-05-06 07:08:09"
    assert capture[2:5] == pytest.approx((-33.51, -70.25, -12.5))
    if suffix in ("jpg", "webp"):
        assert (capture.relative_altitude, capture.gimbal_pitch) == (15.9, -12.9)


def test_an_unset_clock_and_no_fix_are_unknown(tmp_path):
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x0132: "0000:00:00 00:00:00"})
    exif[0x8825] = {2: (0.0, 0.0, 0.0), 4: (0.0, 0.0, 0.0)}
    Image.fromarray(PICTURE).save(tmp_path / "a.jpg", exif=exif)
    assert read_header((tmp_path / "a.jpg").read_bytes()).capture[:4] == (6, None, None, None)


def test_a_touched_file_opens_and_a_changed_or_missing_one_says_so(project):
    photo = add_photo(project)
    file = photo.file(project.folder)
    os.utime(file, (1, 1))
    assert photo.pixels(project.folder).shape[1::-1] == SIZE_WH
    content = bytearray(file.read_bytes())
    content[len(content) // 2] ^= 1
    file.write_bytes(content)
    with pytest.raises(StorageError, match="has changed"):
        photo.pixels(project.folder)
    file.unlink()
    with pytest.raises(StorageError, match="plug in its drive"):
        photo.pixels(project.folder)
