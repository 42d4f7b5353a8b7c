"""What the ground is made of, as square tiles that join without a seam."""

from collections.abc import Callable
from functools import cache

import cv2
import numpy as np
from numpy.typing import ArrayLike

from annotator.demo.paint import Colour, fill, leaves

TILE_M = 3.6
TILE_PX = 720


@cache
def tile(material: str) -> np.ndarray:
    return cv2.GaussianBlur(MATERIALS[material](np.random.default_rng(1)), (3, 3), 0.6)


def _plain(colour: Colour, roughness: float, rng: np.random.Generator) -> np.ndarray:
    grain = rng.normal(1, roughness, (TILE_PX, TILE_PX, 1))
    return (grain * colour).clip(0, 255).astype(np.uint8)


def _fill_wrapped(picture: np.ndarray, polygons: np.ndarray, colour: ArrayLike) -> None:
    """Fill, and repeat on the far side whatever crosses an edge."""
    for axis in (0, 1):
        step = TILE_PX * np.eye(2)[axis]
        before, after = polygons[..., axis].min(1) < 0, polygons[..., axis].max(1) > TILE_PX - 1
        polygons = np.concatenate([polygons, polygons[before] + step, polygons[after] - step])
    fill(picture, polygons, colour, smooth=False)


def _stones(
    picture: np.ndarray, colour: Colour, radius_px: float, count: int, rng: np.random.Generator
) -> np.ndarray:
    """Heap up angular stones, each with a shadow and a lit face. Lower ones are darker."""
    layers = 24
    for height in np.linspace(0.65, 1, layers):
        shape = (count // layers, 6)
        angles = (
            np.arange(6) + rng.uniform(-0.4, 0.4, shape) + 6 * rng.random((shape[0], 1))
        ) * 1.05
        radii = radius_px * rng.uniform(0.6, 1.3, shape) * rng.uniform(0.6, 1.3, (shape[0], 1))
        outlines = radii[..., None] * np.stack([np.cos(angles), np.sin(angles)], axis=-1)
        centres = rng.uniform(0, TILE_PX, (shape[0], 1, 2))
        shade = height * rng.uniform(0.8, 1.2) * (1 + rng.normal(0, 0.035) * np.array([1, 0, -1]))
        _fill_wrapped(picture, centres + 1.15 * outlines + 0.2 * radius_px, 0.42 * shade * colour)
        _fill_wrapped(picture, centres + outlines, 0.92 * shade * colour)
        _fill_wrapped(picture, centres + 0.9 * outlines[:, :4], 1.15 * shade * colour)
    return picture


def _growth(
    picture: np.ndarray,
    colours: tuple[Colour, Colour],
    leaf_wh: tuple[float, float],
    roots: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """Grow tufts of leaves round the roots, from the first colour below to the second on top."""
    for colour in np.linspace(*colours, 18):
        tufts = roots[rng.random(len(roots)) < 0.6]
        angles = rng.uniform(0, 2 * np.pi, len(tufts))
        reach = leaf_wh[0] * rng.uniform(0.2, 0.9, (len(tufts), 1))
        centres = tufts + reach * np.column_stack([np.cos(angles), np.sin(angles)])
        sizes = rng.uniform(0.6, 1.3, (len(tufts), 1)) * leaf_wh
        blades = leaves(centres % TILE_PX, sizes, angles + rng.normal(0, 0.4, len(tufts)))
        _fill_wrapped(picture, blades, colour * rng.normal(1, 0.04, 3))
    return picture


def _scattered(count: int, rng: np.random.Generator) -> np.ndarray:
    return rng.uniform(0, TILE_PX, (count, 2))


def _in_rows(count: int, rows: int, spread_px: float, rng: np.random.Generator) -> np.ndarray:
    across = (rng.integers(rows, size=count) + 0.5) * TILE_PX / rows
    return np.column_stack([rng.uniform(0, TILE_PX, count), rng.normal(across, spread_px)])


def _ballast(rng: np.random.Generator) -> np.ndarray:
    return _stones(_plain((58, 54, 50), 0.1, rng), (158, 153, 147), 6.5, 16000, rng)


def _gravel(rng: np.random.Generator) -> np.ndarray:
    return _stones(_plain((158, 144, 122), 0.1, rng), (196, 184, 164), 2.2, 7000, rng)


def _concrete(rng: np.random.Generator) -> np.ndarray:
    return _plain((186, 182, 172), 0.06, rng)


def _soil(rng: np.random.Generator) -> np.ndarray:
    clods = _stones(_plain((112, 94, 76), 0.12, rng), (146, 126, 102), 4, 7000, rng)
    furrows = 1 + 0.16 * np.sin(np.linspace(0, 12 * np.pi, TILE_PX, endpoint=False))
    return (clods * furrows[:, None, None]).clip(0, 255).astype(np.uint8)


def _grass(rng: np.random.Generator) -> np.ndarray:
    greens = (56, 72, 40), (126, 140, 82)
    return _growth(_plain((58, 66, 38), 0.2, rng), greens, (17, 1.4), _scattered(2600, rng), rng)


def _wheat(rng: np.random.Generator) -> np.ndarray:
    straws = (138, 120, 76), (204, 186, 134)
    roots = _in_rows(3200, 12, 13, rng)
    return _growth(_plain((128, 110, 74), 0.2, rng), straws, (14, 1.8), roots, rng)


def _beet(rng: np.random.Generator) -> np.ndarray:
    greens = (30, 58, 28), (108, 150, 72)
    return _growth(tile("soil").copy(), greens, (22, 12), _in_rows(330, 6, 7, rng), rng)


MATERIALS: dict[str, Callable[[np.random.Generator], np.ndarray]] = {
    "ballast": _ballast,
    "gravel": _gravel,
    "concrete": _concrete,
    "soil": _soil,
    "grass": _grass,
    "wheat": _wheat,
    "beet": _beet,
}
