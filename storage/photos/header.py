"""What a photo's file says of itself. No pixel is decoded."""

import io
import struct
import warnings
from typing import Any, NamedTuple

from PIL import BmpImagePlugin, Image, PngImagePlugin, TiffImagePlugin, WebPImagePlugin
from PIL.ExifTags import Base

from storage.errors import StorageError
from storage.photos.capture import Capture, read_capture

SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".tif", ".tiff", ".webp", ".bmp"}
)
MAX_MEGAPIXELS = 250
MAX_FILE_BYTES = 2 * 10**9
JPEG_START = b"\xff\xd8\xff"

CUT_OFF = "The photo is cut off; copy it again from its source."
DAMAGED = "The photo is damaged."

# Baseline, extended and progressive. Lossless and arithmetic frames are not what cameras write.
_FRAME_MARKERS = (0xC0, 0xC1, 0xC2)
_XMP_SIGNATURE = b"http://ns.adobe.com/xap/1.0/"
# Opened without `Image.open`, whose own size guard refuses photos below our limit.
_OTHER_KINDS: dict[bytes, Any] = {
    b"\x89P": PngImagePlugin.PngImageFile,
    b"II": TiffImagePlugin.TiffImageFile,
    b"MM": TiffImagePlugin.TiffImageFile,
    b"RI": WebPImagePlugin.WebPImageFile,
    b"BM": BmpImagePlugin.BmpImageFile,
}


class Header(NamedTuple):
    """The size is the upright picture's."""

    width: int
    height: int
    capture: Capture


def read_header(content: bytes) -> Header:
    """Go by the content, whatever the file's suffix. Raises `StorageError` for no whole photo."""
    exif: bytes | Image.Exif
    if content.startswith(JPEG_START):
        width, height, exif, xmp = _read_jpeg(content)
    elif content[:2] in _OTHER_KINDS:
        with warnings.catch_warnings(action="ignore"):
            width, height, exif, xmp = _read_other(content)
    else:
        raise StorageError("This is not a JPEG, PNG, TIFF, WebP or BMP photo.")
    if width < 1 or height < 1:
        raise StorageError(DAMAGED)
    capture = read_capture(exif, xmp)
    if capture.orientation >= 5:
        width, height = height, width
    return Header(width, height, capture)


def _check_size(width: int, height: int) -> None:
    if width * height > MAX_MEGAPIXELS * 10**6:
        raise StorageError(f"At {width} × {height} it is past the limit of {MAX_MEGAPIXELS} MP.")


def _read_jpeg(content: bytes) -> tuple[int, int, bytes, bytes]:
    """Walk the segments up to the first scan: several times quicker than Pillow's full parse."""
    width = height = marker = 0
    exif = xmp = b""
    at = 2
    try:
        while marker != 0xDA:
            lead, marker, length = struct.unpack_from(">BBH", content, at)
            if lead != 0xFF or marker in (0x00, 0xFF):
                # Padding, which decoders pass over too.
                at = content.index(b"\xff", at + 1)
                continue
            if marker in _FRAME_MARKERS:
                height, width = struct.unpack_from(">HH", content, at + 5)
                _check_size(width, height)
            elif marker == 0xE1:
                segment = content[at + 4 : at + 2 + length]
                if segment.startswith(b"Exif\0"):
                    exif = exif or segment[6:]
                elif segment.startswith(_XMP_SIGNATURE):
                    xmp = segment
            at += 2 + length
    except (struct.error, ValueError):
        raise StorageError(CUT_OFF) from None
    # Scan data never holds the end marker, so one anywhere after it means a whole first picture.
    if content.rfind(b"\xff\xd9", at) < 0:
        raise StorageError(CUT_OFF)
    return width, height, exif, xmp


def _read_other(content: bytes) -> tuple[int, int, bytes | Image.Exif, bytes]:
    try:
        picture = _OTHER_KINDS[content[:2]](io.BytesIO(content))
        width, height = picture.size
        exif, xmp = picture.info.get("exif", b""), picture.info.get("xmp", b"")
        if picture.format == "TIFF":
            # Pillow has already turned its size.
            width, height = picture.tag_v2[Base.ImageWidth], picture.tag_v2[Base.ImageLength]
            exif = picture.getexif()
        _check_size(width, height)
        whole = _is_whole(picture, content)
    except Image.DecompressionBombError:
        # For WebP alone, Pillow's own guard cannot be avoided.
        raise StorageError("It is past the limit of 178 MP for WebP.") from None
    except (ArithmeticError, LookupError, OSError, SyntaxError, TypeError, ValueError):
        raise StorageError(DAMAGED) from None
    if not whole:
        raise StorageError(CUT_OFF)
    return width, height, exif, xmp if isinstance(xmp, bytes) else b""


def _is_whole(picture: Any, content: bytes) -> bool:
    match picture.format:
        case "PNG":
            return content.rfind(b"IEND\xaeB`\x82") > 0
        case "TIFF":
            tags = picture.tag_v2
            starts = tags.get(Base.StripOffsets) or tags[Base.TileOffsets]
            lengths = tags.get(Base.StripByteCounts) or tags[Base.TileByteCounts]
            return max(map(sum, zip(starts, lengths, strict=True))) <= len(content)
        case "BMP":
            return int.from_bytes(content[2:6], "little") <= len(content)
    # Pillow does not open a cut-off WebP at all.
    return True
