"""Marks on a picture: polygons, noise and sprites."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

Colour = tuple[int, int, int]

SUBPIXEL_BITS = 4


def fill(picture: np.ndarray, polygons: ArrayLike, colour: ArrayLike, smooth: bool = True) -> None:
    """Fill polygons (n, corners, 2) in one colour."""
    fixed = np.rint(np.multiply(polygons, 1 << SUBPIXEL_BITS)).astype(np.int32)
    edge = cv2.LINE_AA if smooth else cv2.LINE_8
    cv2.fillPoly(picture, list(fixed), np.atleast_1d(colour).tolist(), edge, SUBPIXEL_BITS)


def leaves(centres: np.ndarray, size_wh: ArrayLike, angles: np.ndarray) -> np.ndarray:
    """Pointed ovals (n, 6, 2); `size_wh` is one size or one for each."""
    outline = np.array([[-1, 0], [-0.4, 0.9], [0.35, 0.8], [1, 0], [0.35, -0.8], [-0.4, -0.9]]) / 2
    shaped = outline * np.reshape(size_wh, (-1, 1, 2))
    turned = (shaped[..., 0] + 1j * shaped[..., 1]) * np.exp(1j * angles)[:, None]
    return centres[:, None] + np.stack([turned.real, turned.imag], axis=-1)


def clouds(
    shape_hw: tuple[int, int], largest_px: float, rng: np.random.Generator, fading: float = 0.65
) -> np.ndarray:
    """Fractal noise with a deviation of about 1; each finer octave is `fading` times as strong."""
    octaves = max(int(np.log2(max(largest_px, 1))), 1)
    noise: np.ndarray = np.zeros((1, 1), np.float32)
    for octave in range(octaves):
        height, width = (int(side * 2**octave / largest_px) + 2 for side in shape_hw)
        noise = cv2.resize(noise, (width, height), interpolation=cv2.INTER_CUBIC)
        noise = noise + fading**octave * rng.standard_normal(noise.shape, np.float32)
    return cv2.resize(noise, shape_hw[::-1], interpolation=cv2.INTER_CUBIC) * (1 - fading**2) ** 0.5


def overlap(
    picture: np.ndarray, sprite: np.ndarray, corner_xy: ArrayLike
) -> tuple[np.ndarray, np.ndarray]:
    """Views of what the two share when the sprite's top left is at `corner_xy`. May be empty."""
    corner = np.rint(corner_xy).astype(int)
    start = corner.clip(0)
    end = np.minimum(corner + sprite.shape[1::-1], picture.shape[1::-1]).clip(start)
    (x1, y1), (x2, y2), (u1, v1), (u2, v2) = start, end, start - corner, end - corner
    return picture[y1:y2, x1:x2], sprite[v1:v2, u1:u2]


def paste(picture: np.ndarray, sprite: np.ndarray, corner_xy: ArrayLike) -> None:
    """Lay a premultiplied RGBA sprite on the picture."""
    under, over = overlap(picture, sprite, corner_xy)
    if under.size:
        clear = cv2.cvtColor(cv2.bitwise_not(cv2.extractChannel(over, 3)), cv2.COLOR_GRAY2RGB)
        kept = cv2.multiply(under, clear, scale=1 / 255)
        under[:] = cv2.add(kept, cv2.cvtColor(over, cv2.COLOR_RGBA2RGB))
