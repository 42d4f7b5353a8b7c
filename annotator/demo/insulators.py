"""Insulators: solids of revolution, cut into slices and shaded pixel by pixel."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.typing import ArrayLike

from annotator.demo.camera import unit
from annotator.demo.paint import Colour, overlap, paste

STEEL = (150, 154, 158)
FRACTURE = (226, 218, 200)
# The least of an insulator that is still drawn at the picture's edge.
LEAST_IN_VIEW = 0.35


@dataclass(frozen=True)
class Make:
    """Lengths are in shed radii."""

    colours: tuple[Colour, ...]
    pitch: float
    core: float
    gloss: float
    # The radius of every second shed.
    lesser_shed: float = 1.0
    # A string of discs, with a steel cap on each.
    capped: bool = False


BROWNS = ((112, 56, 38), (88, 46, 36), (134, 72, 44))
WHITES = ((226, 226, 218), (196, 202, 204))
GLASSES = ((104, 186, 164), (110, 172, 198), (150, 200, 190), (62, 136, 116))
RUBBERS = ((166, 62, 52), (140, 72, 70), (146, 152, 160), (104, 112, 124))
MAKES = (
    Make(BROWNS, pitch=0.56, core=0.46, gloss=0.9),
    Make(BROWNS + WHITES, pitch=0.46, core=0.44, gloss=0.8, lesser_shed=0.82),
    Make(GLASSES, pitch=0.92, core=0.33, gloss=1.0, capped=True),
    Make(BROWNS + WHITES + GLASSES, pitch=0.85, core=0.35, gloss=0.8, capped=True),
    Make(RUBBERS, pitch=0.42, core=0.27, gloss=0.25, lesser_shed=0.74),
)


@dataclass(frozen=True)
class Look:
    make: Make
    colour: np.ndarray
    # Length over width.
    slenderness: float
    # How far along it the broken shed is, from 0 to 1.
    broken_at: float | None = None

    @classmethod
    def random(cls, rng: np.random.Generator, slenderness: float) -> Self:
        make = MAKES[rng.integers(len(MAKES))]
        colour = np.array(rng.choice(make.colours)) * rng.uniform(0.9, 1.1)
        return cls(make, colour, slenderness)


def draw_random_insulator(
    picture: np.ndarray, centre_xy: ArrayLike, length_px: float, rng: np.random.Generator
) -> np.ndarray | None:
    """Any make at any angle, from a stubby post to a long string. See `draw_insulator`."""
    look = Look.random(rng, slenderness=np.exp(rng.uniform(np.log(2.5), np.log(14))))
    angle = rng.uniform(0, 2 * np.pi)
    half = length_px / 2 * np.array([np.cos(angle), np.sin(angle)])
    ends_xy = np.array([centre_xy - half, centre_xy + half])
    return draw_insulator(
        picture, look, ends_xy, rng.uniform(-0.8, 0.8), unit(rng.normal((0, 0, -1), 0.6))
    )


def draw_insulator(
    picture: np.ndarray, look: Look, ends_xy: np.ndarray, tilt: float, towards_sun: np.ndarray
) -> np.ndarray | None:
    """Draw it and return its `xyxy`, or draw nothing where it is mostly outside the picture.

    `tilt` is the angle by which the second end leans away from the viewer. `towards_sun` is in the
    camera's axes: right, down, away.
    """
    span = ends_xy[1] - ends_xy[0]
    radius_px = float(np.hypot(*span)) / np.cos(tilt) / look.slenderness / 2
    low, high = ends_xy.min(axis=0) - 1.5 * radius_px, ends_xy.max(axis=0) + 1.5 * radius_px
    if (high < 0).any() or (low > picture.shape[1::-1]).any():
        return None
    cos, sin = unit(span)
    turn = np.array([[cos, -sin], [sin, cos]])
    # Painted lying flat and at least twice too large, which smooths its edges.
    zoom = max(2, int(np.ceil(16 / radius_px)))
    sun = np.array([*towards_sun[:2] @ turn, towards_sun[2]])
    flat = _paint_flat(look, radius_px * zoom, tilt, sun)
    corner = np.floor(low)
    size = np.ceil(high - corner).astype(int)
    shift = (ends_xy.mean(axis=0) - corner) * zoom - turn @ flat.shape[1::-1] / 2
    large = cv2.warpAffine(flat, np.column_stack([turn, shift]), (size * zoom).tolist())
    sprite = cv2.resize(large, size.tolist(), interpolation=cv2.INTER_AREA)

    solid = (sprite[..., 3] > 64).view(np.uint8)
    _, in_view = overlap(picture, solid, corner)
    if in_view.sum() <= LEAST_IN_VIEW * solid.sum():
        return None
    paste(picture, sprite, corner)
    x, y, width, height = cv2.boundingRect(in_view)
    return np.array([x, y, x + width, y + height]) + np.tile(corner.clip(0), 2)


def _profile(look: Look) -> np.ndarray:
    """Corners of the outline as rows of: place along the axis, radius, is steel, is broken."""
    make, length, fitting = look.make, 2 * look.slenderness, 0.6
    sheds = max(round((length - 2 * fitting) / make.pitch), 2)
    pitch = (length - 2 * fitting) / sheds
    broken_shed = None if look.broken_at is None else int(look.broken_at * sheds) // 2 * 2
    collar = make.core + 0.06
    end = [(0, 0.02), (0, 0.24), (0.16, 0.26), (0.2, collar), (fitting, collar)]
    corners = [(place, radius, True, False) for place, radius in end]
    for shed in range(sheds):
        rim = make.lesser_shed if shed % 2 else 1
        stem = [(0.02, make.core * 0.8), (0.1, make.core), (0.42, make.core * 1.1)]
        dish = [(0.44, make.core * 1.15), (0.58, 0.75 * rim), (0.72, 0.96 * rim), (0.8, rim)]
        dish += [(0.88, 0.97 * rim), (0.9, 0.85 * rim), (0.92, make.core)]
        start = fitting + shed * pitch
        corners += [(start + at * pitch, radius, make.capped, False) for at, radius in stem]
        corners += [(start + at * pitch, radius, False, shed == broken_shed) for at, radius in dish]
    corners += [(length - place, radius, True, False) for place, radius in end[::-1]]
    return np.array(corners, np.float32) - (length / 2, 0, 0, 0)


def _slices(look: Look, radius_px: float) -> np.ndarray:
    """The profile at even steps, close enough to look smooth."""
    corners = _profile(look)
    travelled = np.append(0, np.hypot(*np.diff(corners[:, :2], axis=0).T).cumsum())
    steps = np.arange(0, travelled[-1], max(1.5 / radius_px, 0.05))
    return np.array([np.interp(steps, travelled, column) for column in corners.T], np.float32)


def _paint_flat(look: Look, radius_px: float, tilt: float, sun: np.ndarray) -> np.ndarray:
    """Premultiplied RGBA, centred, with the axis from left to right."""
    place, radius, steel, broken = _slices(look, radius_px)
    lean, along = float(np.sin(tilt)), float(np.cos(tilt))
    half_wh = np.ceil(radius_px * np.array([look.slenderness * along + 1, 1.05])).astype(int)

    # Each slice is an ellipse. Drawn from far to near, they leave every pixel its slice's number.
    around = np.linspace(-np.pi, np.pi, 40, endpoint=False)
    bite = np.where(
        np.abs(around - 0.9) < 1.25, look.make.core + 0.07 * (1 + np.sin(7 * around)), 1
    )
    reach = np.minimum(radius[:, None], np.where(broken[:, None] > 0.5, bite, 1))
    rings = np.stack(
        [place[:, None] * along + reach * np.cos(around) * lean, reach * np.sin(around)], axis=-1
    )
    rings = np.rint(rings * radius_px + half_wh).astype(np.int32)
    numbers = np.zeros(2 * half_wh[::-1], np.uint16)
    for number in range(len(place))[:: -1 if lean > 0 else 1]:
        cv2.fillPoly(numbers, [rings[number]], number + 1)

    rows, columns = np.nonzero(numbers)
    seen = numbers[rows, columns] - 1
    sideways = ((rows - half_wh[1]) / radius_px / radius[seen]).clip(-1, 1)
    facing = ((columns - half_wh[0]) / radius_px - place[seen] * along) * lean
    forward = np.sqrt(1 - sideways**2) * np.where(facing < -0.02, -1, 1)
    axial, outward = unit(np.column_stack([-np.gradient(radius), np.gradient(place)]) + 1e-6)[
        seen
    ].T
    normals = np.column_stack(
        [
            axial * along + outward * forward * lean,
            outward * sideways,
            axial * lean - outward * forward * along,
        ]
    )
    is_steel = steel[seen] > 0.5
    snapped = (broken[seen] > 0.5) & (
        radius[seen] > np.interp(np.arctan2(sideways, forward), around, bite)
    )
    colours = np.array([look.colour, STEEL, FRACTURE])[is_steel + 2 * snapped]
    # Little light gets in between the sheds.
    open_air = np.where(is_steel, 0.85, 0.25 + 0.75 * radius[seen] ** 1.3)
    sprite = np.zeros((*numbers.shape, 4), np.uint8)
    sprite[rows, columns, :3] = _shade(
        colours, normals, open_air, np.where(is_steel, 0.35, look.make.gloss), sun
    )
    sprite[rows, columns, 3] = 255
    return sprite


def _shade(
    colours: np.ndarray,
    normals: np.ndarray,
    open_air: np.ndarray,
    gloss: np.ndarray,
    sun: np.ndarray,
) -> np.ndarray:
    diffuse = 0.5 + 0.75 * (normals @ sun).clip(0)
    glint = (normals @ unit(sun - (0, 0, 1))).clip(0, 1) ** 36
    sky = (1 - np.abs(normals[:, 2])).clip(0) ** 2
    shine = gloss * (215 * glint + 50 * sky)
    return ((colours * diffuse[:, None] + shine[:, None]) * open_air[:, None]).clip(0, 255)
