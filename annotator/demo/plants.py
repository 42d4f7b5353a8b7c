"""Trees, bushes and weeds: a few crowns, painted once and placed many times."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from annotator.demo.camera import Camera, unit
from annotator.demo.ground import BALLAST_EDGE_X, FIELD_EDGE_X, REACH_M
from annotator.demo.paint import fill, leaves, overlap, paste

# In shade and in full sun.
FOLIAGE = (
    ((14, 26, 16), (132, 162, 72)),
    ((14, 24, 16), (106, 138, 74)),
    ((22, 30, 14), (160, 168, 78)),
)
CROWN_PX_PER_M = 170
TOWARDS_SUN = unit((-0.6, -0.45, 0.66))


@dataclass(frozen=True)
class Plant:
    centre: np.ndarray
    width_m: float
    foliage: int

    def draw(self, picture: np.ndarray, camera: Camera) -> None:
        if placed := self._placed(camera, self.centre, squash=1):
            paste(picture, *placed)

    def cast_shadow(self, shadows: np.ndarray, camera: Camera) -> None:
        if placed := self._placed(camera, camera.shadow_of(self.centre), squash=0.8):
            under, crown = overlap(shadows, *placed)
            np.maximum(under, crown[..., 3], out=under)

    def _placed(
        self, camera: Camera, centre: np.ndarray, squash: float
    ) -> tuple[np.ndarray, np.ndarray] | None:
        """The sprite and its corner, unless it is out of view."""
        size = np.ceil(self.width_m * camera.scale_at(centre) * np.array([1, squash])).astype(int)
        corner = camera.project(centre) - size / 2
        if (corner >= camera.size_wh).any() or (corner + size <= 0).any():
            return None
        painted_m = min((0.8, 2.4, 6.0), key=lambda width: abs(np.log(width / self.width_m)))
        halvings = max(int(np.log2(painted_m * CROWN_PX_PER_M / size[0])), 0)
        return cv2.resize(_crown(painted_m, self.foliage, halvings), size.tolist()), corner


def plant_verges(rng: np.random.Generator) -> list[Plant]:
    """Lowest first, the order in which they are drawn."""
    plants = []

    def plant(x: float, y: float, width_m: float, lift: float) -> None:
        centre = np.array([x, y, lift * width_m])
        plants.append(Plant(centre, width_m, int(rng.integers(len(FOLIAGE)))))

    for side in (-1, 1):
        for y in rng.uniform(-REACH_M, REACH_M, 130):
            x = rng.choice([BALLAST_EDGE_X + 1.1, 7.3, FIELD_EDGE_X - 0.6]) + rng.normal(0, 0.3)
            plant(side * x, y, rng.uniform(0.35, 1.1), lift=0.15)
        for thicket in rng.uniform(-REACH_M, REACH_M, 6):
            for y in rng.normal(thicket, 1.6, rng.integers(2, 7)):
                plant(side * rng.normal(FIELD_EDGE_X, 0.4), y, rng.uniform(1.5, 3.2), lift=0.28)
        for y in rng.uniform(-REACH_M, REACH_M, 5):
            plant(side * rng.normal(FIELD_EDGE_X + 1.5, 0.5), y, rng.uniform(5, 7.5), lift=0.45)
    return sorted(plants, key=lambda plant: plant.centre[2])


@cache
def _crown(width_m: float, foliage: int, halvings: int = 0) -> np.ndarray:
    """Premultiplied RGBA: clumps of leaves on a lumpy ball, each lit by where it faces."""
    if halvings:
        return cv2.pyrDown(_crown(width_m, foliage, halvings - 1))
    rng = np.random.default_rng(foliage)
    side = round(width_m * CROWN_PX_PER_M)
    boughs = unit(rng.normal((0, 0, 0.5), 1, (round(8 + 2.2 * width_m**2), 3)))
    clumps = boughs * rng.uniform(0.2, 0.37, (len(boughs), 1))
    clump = rng.integers(len(clumps), size=round(150 + 520 * width_m**2))
    outward = unit(rng.normal((0, 0, 0.4), 1, (len(clump), 3)))
    places = clumps[clump] + outward * rng.uniform(0.07, 0.115, (len(clump), 1))
    depth = np.linalg.norm(places, axis=1) / 0.48
    light = 0.42 * outward @ TOWARDS_SUN + 0.28 * unit(places) @ TOWARDS_SUN + 0.5 * depth
    tones = np.rint(11 * (light + rng.normal(-0.1, 0.08, len(clump))).clip(0, 1)).astype(int)
    sizes = rng.uniform(0.6, 1.3, (len(clump), 1)) * (17, 9) * (width_m / 2.4) ** 0.25
    shapes = leaves((places[:, :2] + 0.5) * side, sizes, rng.uniform(0, np.pi, len(clump)))
    palette = np.linspace(*FOLIAGE[foliage], 12)
    sprite = np.zeros((side, side, 4), np.uint8)
    for layer in np.array_split(np.argsort(places[:, 2]), 12):
        for tone in np.unique(tones[layer]):
            fill(sprite, shapes[layer[tones[layer] == tone]], (*palette[tone], 255), smooth=False)
    return cv2.GaussianBlur(sprite, (3, 3), 0.7)
