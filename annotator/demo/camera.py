"""The drone's camera, and the sun."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

DISTANCE_M = 48.0


def unit(vectors: ArrayLike) -> np.ndarray:
    return np.asarray(vectors) / np.linalg.norm(vectors, axis=-1, keepdims=True)


@dataclass(frozen=True)
class Camera:
    size_wh: tuple[int, int]
    position: np.ndarray
    # Rows: the picture's right, its down, and the line of sight.
    axes: np.ndarray
    # At the point aimed at.
    px_per_m: float
    towards_sun: np.ndarray

    @classmethod
    def over_the_line(cls, size_wh: tuple[int, int], rng: np.random.Generator) -> Self:
        heading = np.radians(rng.uniform(20, 44)) * rng.choice([-1, 1])
        pitch = np.radians(rng.uniform(42, 52))
        ahead = np.array([np.sin(heading), np.cos(heading), 0])
        right = np.array([ahead[1], -ahead[0], 0])
        sight = ahead * np.cos(pitch) - [0, 0, np.sin(pitch)]
        aim = np.array([rng.uniform(-1.5, 1.5), 0, 4.2])
        # Always from the picture's left, because plants are painted once, lit from there.
        sun = unit(-right + rng.uniform(-0.6, 0.3) * ahead + [0, 0, rng.uniform(1.1, 1.6)])
        axes = np.array([right, np.cross(sight, right), sight])
        return cls(size_wh, aim - DISTANCE_M * sight, axes, max(size_wh) / rng.uniform(29, 33), sun)

    def reduced(self, times: int) -> Self:
        width, height = (-(-side // times) for side in self.size_wh)
        return replace(self, size_wh=(width, height), px_per_m=self.px_per_m / times)

    @property
    def matrix(self) -> np.ndarray:
        """(3, 4), from homogeneous world points to homogeneous pixels."""
        focal = self.px_per_m * DISTANCE_M
        width, height = self.size_wh
        lens = np.array([[focal, 0, width / 2], [0, focal, height / 2], [0, 0, 1]])
        return lens @ np.column_stack([self.axes, -self.axes @ self.position])

    def project(self, points: ArrayLike) -> np.ndarray:
        """World points (..., 3) as pixels (..., 2)."""
        seen = (np.asarray(points) - self.position) @ self.axes.T
        return seen[..., :2] / seen[..., 2:] * self.px_per_m * DISTANCE_M + np.divide(
            self.size_wh, 2
        )

    def scale_at(self, point: ArrayLike) -> float:
        """Pixels per metre."""
        return self.px_per_m * DISTANCE_M / float((point - self.position) @ self.axes[2])

    def shadow_of(self, points: ArrayLike) -> np.ndarray:
        """Where on the ground the points' shadows fall."""
        points = np.asarray(points)
        return points - points[..., 2:] * self.towards_sun / self.towards_sun[2]

    def from_map(self, px_per_m: float, origin_xy: tuple[float, float]) -> np.ndarray:
        """The homography from a map of the ground, whose rows run along the line, to pixels."""
        x, y = origin_xy
        return self.matrix @ [[0, 1 / px_per_m, x], [1 / px_per_m, 0, y], [0, 0, 0], [0, 0, 1]]
