"""When and where a photo was taken, from its EXIF and DJI's XMP."""

import math
import re
import struct
import warnings
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

# DJI writes its values as attributes; photo editors save them again as elements.
_DJI_VALUE = re.compile(rb'drone-dji:(\w+)(?:="|>)([-+]?\d{1,6}(?:\.\d+)?)["<]')
_DJI_FIELDS = {
    b"RelativeAltitude": "relative_altitude",
    b"GimbalYawDegree": "gimbal_yaw",
    b"GimbalPitchDegree": "gimbal_pitch",
    b"GimbalRollDegree": "gimbal_roll",
    b"AbsoluteAltitude": "altitude",
}
_MALFORMED = (
    ArithmeticError,
    LookupError,
    OSError,
    SyntaxError,
    TypeError,
    ValueError,
    struct.error,
)


class Capture(NamedTuple):
    """Named as the columns of `photos`."""

    orientation: int = 1
    taken_at: datetime | None = None
    latitude: float | None = None
    longitude: float | None = None
    altitude: float | None = None
    relative_altitude: float | None = None
    gimbal_yaw: float | None = None
    gimbal_pitch: float | None = None
    gimbal_roll: float | None = None


UNKNOWN = Capture()


def read_capture(exif: bytes | Image.Exif, xmp: bytes) -> Capture:
    """Whatever can be read: a damaged tag costs its own value and no other."""
    if exif == xmp == b"":
        return UNKNOWN
    found: dict[str, Any] = {}
    tags = exif if isinstance(exif, Image.Exif) else Image.Exif()
    with warnings.catch_warnings(action="ignore"):
        if isinstance(exif, bytes):
            with suppress(*_MALFORMED):
                tags.load(exif)
        for read in (_orientation, _time, _position, _altitude):
            with suppress(*_MALFORMED):
                found |= read(tags)
    for name, value in _DJI_VALUE.findall(xmp):
        if name in _DJI_FIELDS:
            found.setdefault(_DJI_FIELDS[name], float(value))
    return Capture(**found)


def _orientation(tags: Image.Exif) -> dict[str, int]:
    value = tags[Base.Orientation]
    return {"orientation": int(value)} if value in range(1, 9) else {}


def _time(tags: Image.Exif) -> dict[str, datetime]:
    text = tags.get_ifd(IFD.Exif).get(Base.DateTimeOriginal) or tags[Base.DateTime]
    year, month, day, hour, minute, second = map(int, re.findall(r"\d+", text)[:6])
    return {"taken_at": datetime(year, month, day, hour, minute, second)}


def _position(tags: Image.Exif) -> dict[str, float]:
    gps = tags.get_ifd(IFD.GPSInfo)
    latitude = _degrees(gps, GPS.GPSLatitude, GPS.GPSLatitudeRef)
    longitude = _degrees(gps, GPS.GPSLongitude, GPS.GPSLongitudeRef)
    # A drone without a fix writes zeros.
    if abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude or longitude):
        return {"latitude": latitude, "longitude": longitude}
    return {}


def _degrees(gps: Mapping[int, Any], tag: int, hemisphere_tag: int) -> float:
    degrees = sum(float(part) / 60**place for place, part in enumerate(gps[tag]))
    return -degrees if str(gps.get(hemisphere_tag)).startswith(("S", "W")) else degrees


def _altitude(tags: Image.Exif) -> dict[str, float]:
    gps = tags.get_ifd(IFD.GPSInfo)
    metres = float(gps[GPS.GPSAltitude])
    below_sea = gps.get(GPS.GPSAltitudeRef) in (1, b"\x01")
    return {"altitude": -metres if below_sea else metres} if math.isfinite(metres) else {}
