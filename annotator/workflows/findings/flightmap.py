"""The drone's positions, laid out for an SVG. There is no base map, so nothing is downloaded."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Literal, NamedTuple

import numpy as np

from detector.boxes import as_xyxy, intersections
from storage.coverage import Flight, Shot
from storage.findings import SEVERITIES, Alert
from storage.reviews import FINISHED, STATUSES

Colouring = Literal["severity", "status"]

TAB_WH = (560, 340)
METRES_PER_DEGREE = 111_195
MARGIN = 40
# A drone that hovers must not fill the map with the noise of its GPS.
LEAST_METRES = 20
# Photos closer than this many pixels share a mark, so the map's size has a bound.
MARK_SPACING = 7
LETTER_WH = (7, 12)
MOST_LABELS = 150
SIDES = np.array([(1, 0), (-1, 0), (0, -1), (0, 1)])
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


class Label(NamedTuple):
    x: float
    y: float
    text: str


@dataclass(frozen=True)
class FlightMap:
    size_wh: tuple[int, int]
    view: View
    legend: tuple[str, ...]
    marks: list[Mark]
    labels: list[Label]
    tracks: list[list[list[float]]]
    # Pixel and degrees of each grid line.
    meridians: list[tuple[float, str]]
    parallels: list[tuple[float, str]]
    scale_metres: float


def lay_out_map(
    flights: Sequence[Flight],
    alerts: Sequence[Alert],
    colouring: Colouring = "severity",
    view: View | None = None,
    size_wh: tuple[int, int] = TAB_WH,
) -> FlightMap | None:
    """Without a `view`, the one that holds every position. None when there is no position."""
    shots = [*chain.from_iterable(flight.located for flight in flights)]
    if not shots:
        return None
    points = np.concatenate([flight.points for flight in flights])
    degrees = points["degrees"].T.copy()
    # A flight across the date line stays in one piece.
    degrees[0] -= 360 * np.rint((degrees[0] - (view.longitude if view else degrees[0, 0])) / 360)
    view = view or _fitted(degrees, size_wh)
    east, north = view.pixels_per_degree
    x = (degrees[0] - view.longitude) * east + size_wh[0] / 2
    y = (degrees[1] - view.latitude) * north + size_wh[1] / 2
    xy = np.array([x, y]).round(1)
    tracks = np.split(xy.T, np.cumsum([len(flight.located) for flight in flights])[:-1])
    return FlightMap(
        size_wh,
        view,
        LEGENDS[colouring],
        *_marks(shots, points, xy, alerts, size_wh, colouring),
        tracks=[track[:: len(shots) // TRACK_POINTS + 1].tolist() for track in tracks],
        meridians=_grid(view.longitude, east, size_wh[0]),
        parallels=_grid(view.latitude, north, size_wh[1]),
        scale_metres=_round_step(view.metres_per_pixel * size_wh[0] / 4),
    )


def _fitted(degrees: np.ndarray, size_wh: tuple[int, int]) -> View:
    longitude, latitude = (degrees.min(axis=1) + degrees.max(axis=1)) / 2
    metres = np.ptp(degrees, axis=1) * abs(View(latitude, longitude, 1).pixels_per_degree)
    room = np.subtract(size_wh, 2 * MARGIN)
    return View(latitude, longitude, max(*(metres / room), LEAST_METRES / room.max()))


def _marks(
    shots: Sequence[Shot],
    points: np.ndarray,
    xy: np.ndarray,
    alerts: Sequence[Alert],
    size_wh: tuple[int, int],
    colouring: Colouring,
) -> tuple[list[Mark], list[Label]]:
    """In drawing order: what needs attention most lies on top."""
    legend, (x, y) = LEGENDS[colouring], xy
    flagged = np.flatnonzero(np.isin(points["id"], [alert.photo_id for alert in alerts]))
    index_of = dict(zip(points["id"][flagged].tolist(), flagged.tolist(), strict=True))
    alerted = [(index_of[alert.photo_id], alert) for alert in alerts if alert.photo_id in index_of]
    urgency = np.array([legend.index(_plain_kind(each, colouring)) for each in STATUSES])
    urgency = urgency[points["status"]]
    for index, alert in alerted if colouring == "severity" else ():
        urgency[index] = max(urgency[index], legend.index(SEVERITIES[alert.severity]))

    # Cell 0 is for all that is out of sight.
    inside = (x >= 0) & (x <= size_wh[0]) & (y >= 0) & (y <= size_wh[1])
    column, row = (xy / MARK_SPACING).astype(int)
    cells = inside * (1 + column + row * (size_wh[0] // MARK_SPACING + 1))
    crowds = np.bincount(cells)
    ranks = np.full(len(crowds), -1)
    np.maximum.at(ranks, cells, urgency * len(shots) + np.arange(len(shots)))
    marks = {
        cells[i]: Mark(x[i], y[i], shots[i], crowds[cells[i]], legend[urgency[i]])
        for i in np.sort(ranks[1:][ranks[1:] >= 0]) % len(shots)
    }
    numbers: dict[Mark, dict[int, None]] = defaultdict(dict)
    for index, alert in alerted:
        if inside[index]:
            numbers[marks[cells[index]]][alert.finding_id] = None
    return list(marks.values()), _labels(numbers, marks.values(), size_wh)


def _plain_kind(status: str, colouring: Colouring) -> str:
    if colouring == "status":
        return status
    return "no open finding" if status in FINISHED else "not reviewed"


def _labels(
    numbers: Mapping[Mark, Iterable[int]], marks: Iterable[Mark], size_wh: tuple[int, int]
) -> list[Label]:
    """Each beside its mark where there is room, the most urgent first."""
    taken = as_xyxy([(m.x - 4, m.y - 4, m.x + 4, m.y + 4) for m in marks])
    labels = []
    for mark, own in islice(numbers.items(), MOST_LABELS):
        words = [f"#{number}" for number in own]
        text = " ".join(words if len(words) <= 2 else [*words[:2], "…"])
        half = np.multiply(LETTER_WH, (len(text), 1)) / 2
        centres = (mark.x, mark.y) + SIDES * (half + 9)
        places = np.hstack([centres - half, centres + half])
        on_the_map = ((places >= 0) & (places <= size_wh * 2)).all(axis=1)
        for side in np.flatnonzero(on_the_map & ~intersections(places, taken).any(axis=1))[:1]:
            taken = np.vstack([taken, places[side]])
            x, y = centres[side].round(1)
            labels.append(Label(x, y, text))
    return labels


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
