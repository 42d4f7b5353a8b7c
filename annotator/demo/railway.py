"""What is built along the line: rails, masts, cantilevers, wires and insulators."""

from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from annotator.demo.camera import Camera, unit
from annotator.demo.ground import RAILS_X, REACH_M, TRACKS_X
from annotator.demo.insulators import Look, draw_insulator
from annotator.demo.paint import Colour
from annotator.demo.solids import Block, Tube

GALVANISED = (176, 182, 186)
CONCRETE = (190, 186, 176)
RUST = (142, 104, 80)
POLISHED = (176, 180, 188)
COPPER = (206, 186, 164)
ALUMINIUM = (168, 172, 176)
YELLOW = (236, 196, 48)

MAST_X = 5.5
MAST_HEIGHT_M = 8.4
CONTACT_Z = 5.3
MESSENGER_Z = 6.9
BROKEN_SHARE = 0.05


@dataclass(frozen=True)
class Insulator:
    ends: np.ndarray
    look: Look

    def draw(self, picture: np.ndarray, camera: Camera) -> np.ndarray | None:
        sight = unit(self.ends.mean(axis=0) - camera.position)
        tilt = np.arcsin(unit(self.ends[1] - self.ends[0]) @ sight)
        sun = camera.axes @ camera.towards_sun
        return draw_insulator(picture, self.look, camera.project(self.ends), tilt, sun)

    def cast_shadow(self, shadows: np.ndarray, camera: Camera) -> None:
        length = float(np.linalg.norm(self.ends[1] - self.ends[0]))
        Tube(self.ends, 0.4 * length / self.look.slenderness, GALVANISED).cast_shadow(
            shadows, camera
        )


def _rail_part(half_width: float, bottom: float, top: float, colour: Colour) -> list[Block]:
    return [
        Block((x - half_width, -REACH_M, bottom), (x + half_width, 2 * REACH_M, top), colour)
        for x in RAILS_X
    ]


# Foot, web and head.
RAILS = [
    *_rail_part(0.07, 0, 0.025, RUST),
    *_rail_part(0.012, 0.025, 0.12, RUST),
    *_rail_part(0.036, 0.12, 0.165, RUST),
]
RUNNING_SURFACES = _rail_part(0.026, 0.165, 0.168, POLISHED)


@dataclass
class Catenary:
    """Each list is in the order of drawing, and so are the lists."""

    rng: np.random.Generator
    steelwork: list[Block | Tube] = field(default_factory=list)
    insulators: list[Insulator] = field(default_factory=list)
    wires: list[Tube] = field(default_factory=list)

    def build(self, camera: Camera) -> None:
        span = self.rng.uniform(14, 17)
        stations = span * (np.arange(-2, 3) + self.rng.uniform(0.1, 0.45))
        far_side = -int(np.sign(camera.position[0]))
        erect = self._lattice_mast if self.rng.random() < 0.6 else self._concrete_mast
        for side in (far_side, -far_side):
            staggers = 0.2 * (-1) ** np.arange(len(stations))
            wire_x = side * (TRACKS_X[1] + staggers)
            for x, y in zip(wire_x, stations, strict=True):
                self._footing(side * MAST_X, y)
                erect(side * MAST_X, y, camera)
                self._cantilever(side, x, y)
            self._contact_line(np.column_stack([wire_x, stations]))
            if side == far_side:
                self._feeder(side, stations)

    def _tube(self, start: ArrayLike, end: ArrayLike, radius_m: float) -> None:
        self.steelwork.append(Tube(np.array([start, end]), radius_m, GALVANISED))

    def _clamp(self, centre: np.ndarray, half_size: ArrayLike = (0.06, 0.05, 0.05)) -> None:
        self.steelwork.append(Block(centre - half_size, centre + half_size, GALVANISED))

    def _insulate(self, start: np.ndarray, end: np.ndarray, look: Look) -> None:
        if self.rng.random() < BROKEN_SHARE:
            look = replace(look, broken_at=self.rng.uniform(0.2, 0.8))
        self.insulators.append(Insulator(np.array([start, end]), look))

    def _footing(self, x: float, y: float) -> None:
        self.steelwork.append(Block((x - 0.5, y - 0.45, 0), (x + 0.5, y + 0.45, 0.3), CONCRETE))
        self._clamp(np.array([x, y, 0.32]), (0.34, 0.3, 0.02))

    def _concrete_mast(self, x: float, y: float, camera: Camera) -> None:
        self.steelwork.append(Tube([(x, y, 0.25), (x, y, MAST_HEIGHT_M)], 0.16, CONCRETE))
        self._clamp(np.array([x, y, MAST_HEIGHT_M]), (0.15, 0.15, 0.03))
        self.steelwork.append(Block((x - 0.17, y - 0.19, 2.3), (x + 0.17, y - 0.18, 2.7), YELLOW))

    def _lattice_mast(self, x: float, y: float, camera: Camera) -> None:
        """Two channels, laced together."""
        far, near = x + np.array([-0.2, 0.2]) * np.sign(camera.position[0] - x)

        def channel(at: float) -> Block:
            return Block(
                (at - 0.03, y - 0.1, 0.34), (at + 0.03, y + 0.1, MAST_HEIGHT_M), GALVANISED
            )

        self.steelwork.append(channel(far))
        for step, (low, high) in enumerate(pairwise(np.linspace(0.4, MAST_HEIGHT_M - 0.1, 19))):
            start, end = (far, near) if step % 2 else (near, far)
            self._tube((start, y - 0.07, low), (end, y - 0.07, high), 0.022)
        self.steelwork.append(channel(near))
        self._clamp(np.array([x, y, MAST_HEIGHT_M]), (0.25, 0.12, 0.015))
        self.steelwork.append(Block((x - 0.17, y - 0.12, 2.3), (x + 0.17, y - 0.11, 2.7), YELLOW))

    def _cantilever(self, side: int, wire_x: float, y: float) -> None:
        """A top tube and a strut, each insulated from the mast, and the arm that holds the wire."""
        look = Look.random(self.rng, slenderness=self.rng.uniform(3.4, 4.6))
        length = self.rng.uniform(1.05, 1.35)
        tip = np.array([wire_x, y, MESSENGER_Z])
        top, foot = (np.array([side * (MAST_X - 0.22), y, z]) for z in (MESSENGER_Z + 0.2, 4.7))
        elbow = foot + 0.55 * (tip - foot)
        reach = np.array([wire_x - side * 1.0, y, CONTACT_Z + 0.45])
        drop = np.array([reach[0] + side * 0.1, y, CONTACT_Z + 0.25])
        self._tube(drop, (wire_x, y, CONTACT_Z), 0.016)
        self._tube(drop, (drop[0], y, reach[2]), 0.022)
        self._tube(elbow, reach, 0.024)
        self._tube((reach[0] + side * 0.3, y, reach[2]), tip, 0.007)
        for root in (foot, top):
            along = unit(tip - root)
            self._clamp(root, (0.07, 0.12, 0.08))
            self._tube(root, tip + 0.25 * along * (root is top), 0.034)
            self._insulate(root + 0.22 * along, root + (0.22 + length) * along, look)
        self._clamp(elbow)
        self._clamp(tip, (0.09, 0.06, 0.06))

    def _contact_line(self, supports_xy: np.ndarray) -> None:
        """The level contact wire, hung by droppers from the sagging messenger."""
        for start, end in pairwise(supports_xy):
            messenger = _sagging((*start, MESSENGER_Z + 0.06), (*end, MESSENGER_Z + 0.06), 0.7)
            contact = messenger * (1, 1, 0) + (0, 0, CONTACT_Z)
            self.wires.append(Tube(contact[[0, -1]], 0.016, COPPER))
            for dropper in zip(contact[2::4], messenger[2::4], strict=True):
                self.wires.append(Tube(np.array(dropper), 0.007, COPPER))
            self.wires.append(Tube(messenger, 0.015, COPPER))

    def _feeder(self, side: int, stations: np.ndarray) -> None:
        """A wire on the field side: hung from a bracket, or made off there with two strings."""
        x, z = side * (MAST_X + 1.5), MAST_HEIGHT_M - 0.15
        look = Look.random(self.rng, slenderness=self.rng.uniform(4.5, 6.5))
        holds = []
        for y in stations:
            hook = np.array([x, y, z])
            self._tube((side * (MAST_X + 0.2), y, z - 1), hook - (side * 0.4, 0, 0), 0.024)
            self._tube((side * MAST_X, y, z), hook, 0.04)
            self._clamp(hook)
            strained = self.rng.random() < 0.35
            pulls = np.array([(0, -1, -0.12), (0, 1, -0.12)] if strained else [(0, 0, -1)])
            for pull in pulls:
                self._tube(hook, hook + 1.85 * pull, 0.018)
                self._insulate(hook + 0.18 * pull, hook + 1.7 * pull, look)
            holds.append(hook + 1.85 * pulls[[0, -1]])
            if strained:
                self.wires.append(Tube(_sagging(holds[-1][0], holds[-1][1], 1.1), 0.012, ALUMINIUM))
        for before, after in pairwise(holds):
            self.wires.append(Tube(_sagging(before[1], after[0], 0.5), 0.014, ALUMINIUM))


def _sagging(start: ArrayLike, end: ArrayLike, sag_m: float) -> np.ndarray:
    along = np.linspace(0, 1, 25)[:, None]
    return (
        np.asarray(start) * (1 - along)
        + np.asarray(end) * along
        - 4 * along * (1 - along) * (0, 0, sag_m)
    )
