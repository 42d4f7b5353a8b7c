"""The ground: a short cross-section of the line that repeats, and stains on it that do not."""

from itertools import product

import cv2
import numpy as np
from numpy.typing import ArrayLike

from annotator.demo.camera import Camera
from annotator.demo.materials import TILE_M, TILE_PX, tile
from annotator.demo.paint import clouds

TRACKS_X = (-2.2, 2.2)
RAILS_X = tuple(track + side for track in TRACKS_X for side in (-0.75, 0.75))
BALLAST_EDGE_X = 4.7
FIELD_EDGE_X = 11.5
# How far from the middle of the picture things are placed.
REACH_M = 36.0
SECTION_M = 2 * TILE_M
# Beyond this the section repeats across the line too, as further fields.
SECTION_EDGE_X = 23.0
BLOCK_PX = 500
SLEEPER_SPACING_M = 0.6
# The value of a stain that changes nothing.
UNSTAINED = 128


class Section:
    """A map of the line's whole width, `SECTION_M` long, with a fourth channel that is unused.

    OpenCV warps four channels twice as fast as three.
    """

    def __init__(self, px_per_m: float, rng: np.random.Generator) -> None:
        self.tile_px = int(np.clip(px_per_m * TILE_M, 24, TILE_PX))
        self.px_per_m = self.tile_px / TILE_M
        self.pixels = np.empty((self.row(SECTION_EDGE_X), 2 * self.tile_px, 4), np.uint8)
        self.rng = rng

    def row(self, x: float) -> int:
        return round((x + SECTION_EDGE_X) * self.px_per_m)

    def sheet(self, material: str) -> np.ndarray:
        square = cv2.resize(tile(material), (self.tile_px,) * 2, interpolation=cv2.INTER_AREA)
        return np.tile(cv2.cvtColor(square, cv2.COLOR_RGB2RGBA), (1, 2, 1))

    def lay(self, material: str, x1: float, x2: float) -> None:
        band, sheet = self.pixels[self.row(x1) : self.row(x2)], self.sheet(material)
        for rows in self._tile_rows(band):
            rows[:] = sheet[: len(rows)]

    def spill(self, material: str, x1: float, x2: float, fray_m: float) -> None:
        """Lay a band whose edges fray into what is there."""
        band = self.pixels[self.row(x1 - fray_m) : self.row(x2 + fray_m)]
        inward = np.minimum(np.arange(len(band)), np.arange(len(band))[::-1]) / self.px_per_m
        depth = (3 * (inward / fray_m - 1)).astype(np.float32)[:, None]
        covered = clouds(band.shape[:2], 0.7 * self.px_per_m, self.rng, fading=0.85) < depth
        sheet = self.sheet(material)
        for rows, mask in zip(self._tile_rows(band), self._tile_rows(covered), strict=True):
            cv2.copyTo(sheet[: len(rows)], mask.view(np.uint8), rows)

    def patch(self, x: float, y: float, across_m: float, along_m: float) -> np.ndarray:
        """A view of the rectangle centred on (x, y)."""
        left, right = (round((y + side * along_m / 2) * self.px_per_m) for side in (-1, 1))
        return self.pixels[self.row(x - across_m / 2) : self.row(x + across_m / 2), left:right, :3]

    def seen_by(self, camera: Camera) -> np.ndarray:
        to_map = np.linalg.inv(camera.from_map(self.px_per_m, (-SECTION_EDGE_X, 0)))
        width, height = camera.size_wh
        picture = np.empty((height, width, 3), np.uint8)
        period = self.pixels.shape[1]
        for y, x in product(range(0, height, BLOCK_PX), range(0, width, BLOCK_PX)):
            block = picture[y : y + BLOCK_PX, x : x + BLOCK_PX]
            homography = to_map @ [[1, 0, x], [0, 1, y], [0, 0, 1]]
            # Wrapping is slow, so the block is moved to the section's first repeat.
            column, _, divisor = homography @ (BLOCK_PX / 2, BLOCK_PX / 2, 1)
            homography[0] -= column / divisor // period * period * homography[2]
            warped = cv2.warpPerspective(
                self.pixels,
                homography,
                block.shape[1::-1],
                flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
                borderMode=cv2.BORDER_WRAP,
            )
            cv2.cvtColor(warped, cv2.COLOR_RGBA2RGB, dst=block)
        return picture

    def _tile_rows(self, band: np.ndarray) -> list[np.ndarray]:
        return np.split(band, range(self.tile_px, len(band), self.tile_px))


def draw_ground(camera: Camera, rng: np.random.Generator) -> np.ndarray:
    section = Section(0.8 * camera.px_per_m, rng)
    first, second = rng.choice(
        ["wheat", "beet", "soil", "grass"], 2, False, [0.35, 0.35, 0.15, 0.15]
    )
    lane_side = rng.choice([-1, 1])
    section.lay(first, -SECTION_EDGE_X, 0)
    section.lay(second, 0, SECTION_EDGE_X)
    section.spill("grass", -FIELD_EDGE_X, -4, fray_m=0.5)
    section.spill("grass", 4, FIELD_EDGE_X, fray_m=0.5)
    for rut_x in (8.3, 9.8):
        section.spill("gravel", lane_side * rut_x - 0.33, lane_side * rut_x + 0.33, fray_m=0.35)
    section.spill("gravel", -BALLAST_EDGE_X - 0.7, BALLAST_EDGE_X + 0.7, fray_m=0.5)
    section.spill("ballast", -BALLAST_EDGE_X, BALLAST_EDGE_X, fray_m=0.25)
    _lay_concrete(section, duct_x=-lane_side * 6.5)
    return section.seen_by(camera)


def _lay_concrete(section: Section, duct_x: float) -> None:
    """Sleepers with their fastenings, and the lids of the cable duct."""
    concrete = section.sheet("concrete")[..., :3]

    def slab(x: float, y: float, across_m: float, along_m: float, tone: ArrayLike) -> None:
        area = section.patch(x, y, across_m, along_m)
        area[:] = (concrete[: area.shape[0], : area.shape[1]] * np.asarray(tone)).clip(0, 255)

    for y in np.arange(SLEEPER_SPACING_M / 2, SECTION_M, SLEEPER_SPACING_M):
        slab(duct_x, y, 0.46, SLEEPER_SPACING_M, 0.35)
        slab(duct_x, y, 0.42, SLEEPER_SPACING_M - 0.02, section.rng.uniform(0.85, 1))
        for track in TRACKS_X:
            x, tone = track + section.rng.normal(0, 0.012), section.rng.uniform(0.92, 1.06)
            section.patch(x, y, 2.65, 0.32)[:] //= 2
            slab(x, y, 2.6, 0.27, 0.8 * tone)
            slab(x, y, 2.55, 0.2, tone)
        for rail in RAILS_X:
            slab(rail, y, 0.38, 0.16, (0.45, 0.38, 0.34))
            for side in (-0.13, 0.13):
                slab(rail + side, y, 0.08, 0.11, (0.26, 0.2, 0.18))
                slab(rail + side, y, 0.035, 0.035, (0.75, 0.66, 0.6))


def draw_stains(camera: Camera, rng: np.random.Generator) -> np.ndarray:
    """Gains for the ground's colours: dry and lush patches, rust, and the ballast's slopes."""
    px_per_m = min(camera.px_per_m, 10)
    side = round(2 * REACH_M * px_per_m)
    x = (np.arange(side, dtype=np.float32) / px_per_m - REACH_M)[:, None, None]

    def noise(largest_m: float, fading: float) -> np.ndarray:
        return clouds((side, side), largest_m * px_per_m, rng, fading)[..., None]

    def near(places: ArrayLike, width_m: float) -> np.ndarray:
        return np.exp(-(((x - np.ravel(places)) / width_m) ** 2)).sum(axis=-1, keepdims=True)

    def tint(*gains: float) -> np.ndarray:
        return np.array(gains, np.float32)

    growing = (np.abs(x) - BALLAST_EDGE_X - 0.3).clip(0, 1)
    verge = growing * (FIELD_EDGE_X + 0.5 - np.abs(x)).clip(0, 1)
    mottle = noise(3, 0.85)
    gains = mottle * (0.035 + 0.02 * growing + 0.06 * verge)
    gains = gains + noise(9, 0.7) * (0.025 + 0.03 * growing + 0.09 * verge) * tint(1.25, 0.85, 0.75)
    gains += near(RAILS_X, 0.42) * (1 + 0.25 * mottle) * tint(-0.1, -0.22, -0.33)
    gains += near(TRACKS_X, 0.3) * (1 + 0.7 * mottle).clip(0) * -0.09
    gains += near((BALLAST_EDGE_X - 0.4,), 0.5) * 0.45 * camera.towards_sun[0]
    gains -= near((0.4 - BALLAST_EDGE_X,), 0.5) * 0.45 * camera.towards_sun[0]
    # A tractor's wheel tracks.
    gains -= 0.22 * near(np.outer([-1, 1], FIELD_EDGE_X + np.array([3, 4.8, 12, 13.8])), 0.2)
    stains = (UNSTAINED * np.exp(gains) * tint(1.07, 1.04, 0.99)).clip(0, 255).astype(np.uint8)
    homography = camera.from_map(px_per_m, (-REACH_M, -REACH_M))
    return cv2.warpPerspective(stains, homography, camera.size_wh, borderMode=cv2.BORDER_REFLECT)
