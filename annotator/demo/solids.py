"""The shapes that everything built is made of."""

from dataclasses import dataclass
from itertools import pairwise, product

import cv2
import numpy as np
from numpy.typing import ArrayLike

from annotator.demo.camera import Camera, unit
from annotator.demo.paint import SUBPIXEL_BITS, Colour, fill


def lit(colour: Colour, normal: np.ndarray, camera: Camera) -> np.ndarray:
    sunlight = max(normal @ camera.towards_sun, 0) * np.array([0.74, 0.7, 0.62])
    return colour * (sunlight + (1 + 0.25 * normal[2]) * np.array([0.44, 0.46, 0.5]))


@dataclass(frozen=True)
class Block:
    """A box between two opposite corners."""

    low: ArrayLike
    high: ArrayLike
    colour: Colour

    @property
    def corners(self) -> np.ndarray:
        return np.array(list(product(*np.sort([self.low, self.high], axis=0).T)))

    def draw(self, picture: np.ndarray, camera: Camera) -> None:
        cube = self.corners.reshape(2, 2, 2, 3)
        for axis, far in product(range(3), (0, 1)):
            face = cube.take(far, axis).reshape(4, 3)[[0, 1, 3, 2]]
            normal = np.eye(3)[axis] * (2 * far - 1)
            if normal @ (camera.position - face[0]) > 0:
                fill(picture, [camera.project(face)], lit(self.colour, normal, camera))

    def cast_shadow(self, shadows: np.ndarray, camera: Camera) -> None:
        outline = camera.project(camera.shadow_of(self.corners)).astype(np.float32)
        fill(shadows, [cv2.convexHull(outline).reshape(-1, 2)], 255)


@dataclass(frozen=True)
class Tube:
    """A pipe or a wire through `points` (n, 3)."""

    points: ArrayLike
    radius_m: float
    colour: Colour

    def draw(self, picture: np.ndarray, camera: Camera) -> None:
        points = np.asarray(self.points)
        sight = unit(points.mean(axis=0) - camera.position)
        side = unit(np.cross(points[-1] - points[0], sight))
        front = np.cross(unit(points[-1] - points[0]), side)
        width_px = 2 * self.radius_m * camera.px_per_m
        if width_px < 1.5:
            _hairline(picture, camera.project(points), lit(self.colour, front, camera))
            return
        # Lengthwise strips, each in one shade.
        for first, last in pairwise(np.linspace(-1, 1, 2 + min(int(width_px / 2), 14))):
            middle = (first + last) / 2
            normal = middle * side + np.sqrt(1 - middle**2) * front
            glint = 70 * max(normal @ unit(camera.towards_sun - sight), 0) ** 14
            strip = [points + first * self.radius_m * side, points[::-1] + self.radius_m * side]
            fill(
                picture,
                [camera.project(np.concatenate(strip))],
                lit(self.colour, normal, camera) + glint,
            )

    def cast_shadow(self, shadows: np.ndarray, camera: Camera) -> None:
        line = np.rint(camera.project(camera.shadow_of(self.points))).astype(np.int32)
        width_px = 2 * self.radius_m * camera.px_per_m
        # The sun's width makes a thin wire's shadow faint.
        darkness = min(255, 7000 * self.radius_m, 255 * width_px)
        if darkness > 60:
            cv2.polylines(shadows, [line], False, darkness, max(round(width_px), 1), cv2.LINE_AA)


def _hairline(picture: np.ndarray, points_xy: np.ndarray, colour: np.ndarray) -> None:
    fixed = np.rint(points_xy * (1 << SUBPIXEL_BITS)).astype(np.int32)
    cv2.polylines(picture, [fixed], False, colour.tolist(), 1, cv2.LINE_AA, SUBPIXEL_BITS)
