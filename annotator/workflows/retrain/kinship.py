"""Which photos show much the same thing, and so must not lie on both sides of a split."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from itertools import combinations
from pathlib import PurePath

import numpy as np

from detector.likeness import near_copies
from storage.photos.records import Photo

Pair = tuple[Photo, Photo]

# A drone at inspection speed has left its last view behind after this long.
NEIGHBOUR_SECONDS = 10

_FRAME_NUMBER = re.compile(r"(.*?)(\d+)(\D*)")
# Roboflow's copies, and those that weather scripts write beside their source.
_COPY_MARK = re.compile(r"(_jpe?g|_png)?\.rf\.\w+$|[-_ ](rain|snow|fog|aug).*$", re.I)


class Kinship:
    """By photo id. `close` kin are copies and the very next frames; `all` adds nearby frames."""

    def __init__(self, photos: Sequence[Photo], signatures: Mapping[int, np.ndarray]) -> None:
        frames = list(_frames_in_sequence(photos))
        close = [*_near_copies(photos, signatures), *_named_copies(photos), *_numbered(photos)]
        close += [(a, b) for a, b, frames_apart in frames if frames_apart == 1]
        self.close = _both_ways(close)
        self.all = _both_ways(close + [(a, b) for a, b, _ in frames])

    def groups(self, photos: Sequence[Photo]) -> list[list[Photo]]:
        """`photos` in groups with no kin in another group, each in capture order."""
        waiting = {photo.id: photo for photo in photos}
        groups = []
        while waiting:
            group = [waiting.popitem()[1]]
            for photo in group:
                group += [waiting.pop(kin) for kin in self.all[photo.id] if kin in waiting]
            groups.append(sorted(group, key=_capture_order))
        return groups


def _capture_order(photo: Photo) -> tuple[int, datetime, str]:
    return photo.survey_id, photo.taken_at or datetime.min, photo.path


def _both_ways(pairs: list[Pair]) -> defaultdict[int, set[int]]:
    kin = defaultdict(set)
    for a, b in pairs:
        kin[a.id].add(b.id)
        kin[b.id].add(a.id)
    return kin


def _frames_in_sequence(photos: Sequence[Photo]) -> Iterator[tuple[Photo, Photo, int]]:
    """Pairs that one flight took within seconds, and how many places apart they stand."""
    timed = [(p, p.taken_at) for p in sorted(photos, key=_capture_order) if p.taken_at]
    for index, (photo, taken) in enumerate(timed):
        # Frames cut from a video may all bear one time, so the reach is bounded in frames too.
        for apart, (later, later_taken) in enumerate(timed[index + 1 : index + 11], 1):
            soon = (later_taken - taken).total_seconds() <= NEIGHBOUR_SECONDS
            if soon and later.survey_id == photo.survey_id:
                yield photo, later, apart


def _numbered(photos: Sequence[Photo]) -> Iterator[Pair]:
    """Where there is no capture time, consecutive numbers in one folder stand in for it."""
    frames = {}
    for photo in photos:
        path = PurePath(photo.path)
        if not photo.taken_at and (parts := _FRAME_NUMBER.fullmatch(path.stem)):
            frames[(path.parent, parts[1], parts[3]), int(parts[2])] = photo
    for (series, number), photo in frames.items():
        if following := frames.get((series, number + 1)):
            yield photo, following


def _named_copies(photos: Sequence[Photo]) -> Iterator[Pair]:
    by_source = defaultdict(list)
    for photo in photos:
        by_source[photo.survey_id, _COPY_MARK.sub("", PurePath(photo.name).stem)].append(photo)
    for namesakes in by_source.values():
        # Two flights' DJI_0001 are namesakes too, but neither is marked as a copy.
        if any(_COPY_MARK.search(PurePath(photo.name).stem) for photo in namesakes):
            yield from combinations(namesakes, 2)


def _near_copies(photos: Sequence[Photo], signatures: Mapping[int, np.ndarray]) -> Iterator[Pair]:
    rows = np.array([signatures[photo.id] for photo in photos])
    return ((photos[a], photos[b]) for a, b in near_copies(rows))
