"""The drone's positions, laid out for an SVG. There is no base map, so nothing is downloaded."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from storage.coverage import Shot
from storage.findings import SEVERITIES, Finding

Colouring = Literal["severity", "status"]

METRES_PER_DEGREE = 111_195
MARGIN = 40
# A drone that hovers must not fill the map with the noise of its GPS.
LEAST_METRES = 20
# Photos closer than this many pixels share a mark, so the map's size has a bound.
MARK_SPACING = 7
LABEL_WH = (64, 18)
TRACK_POINTS = 2000

# From the least to the most in need of attention: where photos share a mark, the last wins.
LEGENDS: dict[Colouring, tuple[str, ...]] = {
    "severity": ("no open finding", "not reviewed", *SEVERITIES.values()),
    "status": ("approved", "done", "new", "started", "returned"),
}


class View(NamedTuple):
    latitude: float
    longitude: float
    metres_per_pixel: float

    @property
    def pixels_per_degree(self) -> np.ndarray:
        """East and north. North is up, so that one is negative."""
        squeeze = max(math.cos(math.radians(self.latitude)), 1e-3)
        return np.array([squeeze, -1]) * METRES_PER_DEGREE / self.metres_per_pixel


class Mark(NamedTuple):
    x: float
    y: float
    # The photo that needs attention most, of all the `photos` here.
    shot: Shot
    photos: int
    kind: str
    label: str


@dataclass(frozen=True)
class FlightMap:
    size_wh: tuple[int, int]
    view: View
    legend: tuple[str, ...]
    marks: list[Mark]
    tracks: list[list[list[float]]]
    # Pixel and degrees of each grid line.
    meridians: list[tuple[float, str]]
    parallels: list[tuple[float, str]]
    scale_metres: float


def lay_out_map(
    shots: Iterable[Shot],
    findings: Iterable[Finding],
    size_wh: tuple[int, int],
    colouring: Colouring = "severity",
    view: View | None = None,
) -> FlightMap | None:
    """Without a `view`, the one that holds every position. None when there is no position."""
    located = [shot for shot in shots if shot.latitude is not None]
    if not located:
        return None
    degrees = np.array([(shot.longitude, shot.latitude) for shot in located], float)
    # A flight across the date line stays in one piece.
    reference = view.longitude if view else degrees[0, 0]
    degrees[:, 0] = (degrees[:, 0] - reference + 180) % 360 - 180 + reference
    view = view or _fitted(degrees, size_wh)
    east, north = view.pixels_per_degree
    xy = (degrees - (view.longitude, view.latitude)) * (east, north) + np.divide(size_wh, 2)
    xy = xy.round(1)
    return FlightMap(
        size_wh,
        view,
        LEGENDS[colouring],
        _marks(located, xy, findings, size_wh, colouring),
        _tracks(located, xy),
        meridians=_grid(view.longitude, east, size_wh[0]),
        parallels=_grid(view.latitude, north, size_wh[1]),
        scale_metres=_round_step(view.metres_per_pixel * size_wh[0] / 4),
    )


def _fitted(degrees: np.ndarray, size_wh: tuple[int, int]) -> View:
    longitude, latitude = (degrees.min(axis=0) + degrees.max(axis=0)) / 2
    metres = np.ptp(degrees, axis=0) * abs(View(latitude, longitude, 1).pixels_per_degree)
    room = np.subtract(size_wh, 2 * MARGIN)
    return View(latitude, longitude, max(*(metres / room), LEAST_METRES / room.max()))


def _marks(
    shots: Sequence[Shot],
    xy: np.ndarray,
    findings: Iterable[Finding],
    size_wh: tuple[int, int],
    colouring: Colouring,
) -> list[Mark]:
    """In drawing order: what needs attention most lies on top."""
    outstanding = defaultdict(list)
    for finding in findings:
        for sighting in finding.sightings if finding.outstanding else ():
            outstanding[sighting.photo.id].append(finding)
    kinds = [_kind(shot, outstanding.get(shot.id, []), colouring) for shot in shots]
    urgency = np.array([LEGENDS[colouring].index(kind) for kind in kinds])
    inside = np.flatnonzero(((xy >= 0) & (xy <= size_wh)).all(axis=1))
    inside = inside[np.argsort(-urgency[inside], kind="stable")]
    cells = xy[inside] // MARK_SPACING @ (1, size_wh[0])
    sharing = defaultdict(list)
    for cell, index in zip(cells.tolist(), inside.tolist(), strict=True):
        sharing[cell].append(index)
    marks: list[Mark] = []
    labelled = np.empty((0, 2))
    for indices in sharing.values():
        first, label = indices[0], ""
        here = [finding for index in indices for finding in outstanding.get(shots[index].id, ())]
        if here and not (abs(labelled - xy[first]) < LABEL_WH).all(axis=1).any():
            labelled, label = np.vstack([labelled, xy[first]]), _label(here)
        x, y = xy[first]
        marks.append(Mark(x, y, shots[first], len(indices), kinds[first], label))
    return marks[::-1]


def _label(findings: list[Finding]) -> str:
    numbers = list(dict.fromkeys(f"#{finding.id}" for finding in findings))
    return " ".join(numbers if len(numbers) <= 2 else [*numbers[:2], "…"])


def _kind(shot: Shot, outstanding: list[Finding], colouring: Colouring) -> str:
    if colouring == "status":
        return shot.status
    if outstanding:
        return SEVERITIES[max(finding.severity for finding in outstanding)]
    return "no open finding" if shot.reviewed else "not reviewed"


def _tracks(shots: Sequence[Shot], xy: np.ndarray) -> list[list[list[float]]]:
    """The drone's path, one line a survey."""
    step = len(shots) // TRACK_POINTS + 1
    survey_starts = np.flatnonzero(np.diff([shot.survey_id for shot in shots])) + 1
    return [track[::step].tolist() for track in np.split(xy, survey_starts)]


def _grid(centre: float, pixels_per_degree: float, length: int) -> list[tuple[float, str]]:
    reach = length / 2 / abs(pixels_per_degree)
    step = _round_step(reach)
    decimals = max(0, -math.floor(math.log10(step)))
    lines = np.arange(math.ceil((centre - reach) / step), (centre + reach) / step) * step
    return [
        (
            round((line - centre) * pixels_per_degree + length / 2, 1),
            f"{(line + 180) % 360 - 180:.{decimals}f}°",
        )
        for line in lines
    ]


def _round_step(most: float) -> float:
    """The largest of 1, 2, 5, 10, 20... (or 0.5, 0.2...) that is at most `most`."""
    power = 10.0 ** math.floor(math.log10(most))
    return power * next((step for step in (5, 2) if step * power <= most), 1)
