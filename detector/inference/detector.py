"""A model at work on whole photos."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import batched

import cv2
import numpy as np

from detector.boxes import Boxes, sides
from detector.inference.merge import merge_passes
from detector.inference.runtime import Candidates, Runtime
from detector.inference.windows import Window, plan_windows
from detector.scale import WorkingScale

Size = tuple[int, int]
Read = Callable[[float], np.ndarray]
"""Gives a photo's upright RGB pixels, so many times smaller than the original."""


@dataclass
class _Pass:
    """One look at one photo, and what it has found so far, in pixels of the original."""

    size_wh: Size
    pixels: np.ndarray
    found: list[Boxes] = field(default_factory=list)

    def take(self, window: Window, boxes: Boxes, cells_xy: np.ndarray) -> None:
        corner = np.array(window.xyxy[:2])
        boxes = boxes[window.owns(cells_xy + corner)]
        enlargement = np.divide(self.size_wh, self.pixels.shape[1::-1])
        xyxy = (boxes.xyxy + np.tile(corner, 2)) * np.tile(enlargement, 2)
        xyxy = xyxy.clip(0, np.tile(self.size_wh, 2))
        self.found.append(Boxes(xyxy, boxes.classes, boxes.scores)[sides(xyxy).min(axis=1) >= 1])


@dataclass(frozen=True)
class Source[Key]:
    """A photo to look at. `key` is the caller's own, and comes back with the result."""

    key: Key
    size_wh: Size
    read: Read


class Detector:
    """Predictions are in pixels of the original, surest first, down to `LOWEST_SCORE`.

    `class_ids` renames the network's outputs. Outputs that share an id merge as one class.
    """

    def __init__(
        self, runtime: Runtime, scale: WorkingScale, class_ids: Sequence[int] | None = None
    ) -> None:
        self.runtime = runtime
        self.scale = scale
        self._class_ids = None if class_ids is None else np.array(class_ids)

    def detect(self, size_wh: Size, read: Read) -> Boxes:
        passes = self._passes(size_wh, read)
        self._look(passes)
        return self._merged(passes)

    def stream[Key](
        self, sources: Iterable[Source[Key]], tolerated: tuple[type[Exception], ...] = ()
    ) -> Iterator[tuple[Key, Boxes | Exception]]:
        """Results in order, with decoding and the network overlapped.

        `sources` is drawn only a little ahead, so it may change its mind about what comes next. A
        `tolerated` failure to read a photo is given in place of that photo's predictions.
        """
        waiting: deque[Future[list[tuple[Key, Boxes | Exception]]]] = deque()
        with ThreadPoolExecutor(self.runtime.lanes, "detect") as lanes:
            try:
                for batch in self._batches(sources):
                    waiting.append(lanes.submit(self._detect_all, batch, tolerated))
                    while waiting and (len(waiting) > self.runtime.lanes or waiting[0].done()):
                        yield from waiting.popleft().result()
                while waiting:
                    yield from waiting.popleft().result()
            finally:
                lanes.shutdown(cancel_futures=True)

    def _batches[Key](self, sources: Iterable[Source[Key]]) -> Iterator[list[Source[Key]]]:
        batch: list[Source[Key]] = []
        pixels = 0.0
        for source in sources:
            batch.append(source)
            cost = self.scale.pixels_for(source.size_wh)
            pixels += cost
            if pixels + cost > self.runtime.batch_pixels:
                yield batch
                batch, pixels = [], 0
        if batch:
            yield batch

    def _detect_all[Key](
        self, sources: list[Source[Key]], tolerated: tuple[type[Exception], ...]
    ) -> list[tuple[Key, Boxes | Exception]]:
        photos: list[list[_Pass] | Exception] = []
        for source in sources:
            try:
                photos.append(self._passes(source.size_wh, source.read))
            except tolerated as error:
                photos.append(error)
        self._look([each for photo in photos if isinstance(photo, list) for each in photo])
        return [
            (source.key, self._merged(photo) if isinstance(photo, list) else photo)
            for source, photo in zip(sources, photos, strict=True)
        ]

    def _passes(self, size_wh: Size, read: Read) -> list[_Pass]:
        """The photo is decoded once; coarser passes shrink that."""
        finest, *coarser = self.scale.reductions_for(size_wh)
        pictures = [read(finest)]
        for reduction in coarser:
            width, height = np.ceil(np.divide(size_wh, reduction)).astype(int).tolist()
            pictures.append(cv2.resize(pictures[-1], (width, height), interpolation=cv2.INTER_AREA))
        return [_Pass(size_wh, pixels) for pixels in pictures]

    def _look(self, passes: list[_Pass]) -> None:
        by_shape: dict[Size, list[tuple[_Pass, Window]]] = defaultdict(list)
        for each in passes:
            height, width = each.pixels.shape[:2]
            for window in plan_windows((width, height), self.runtime.window_pixels):
                by_shape[window.size_wh].append((each, window))
        for (width, height), alike in by_shape.items():
            step = max(self.runtime.batch_pixels // (width * height), 1)
            for batch in batched(alike, step):
                found = self.runtime(np.stack([window.cut(each.pixels) for each, window in batch]))
                self._hand_out(found, batch)

    def _hand_out(self, found: Candidates, batch: Sequence[tuple[_Pass, Window]]) -> None:
        boxes = found.boxes
        if self._class_ids is not None:
            boxes = Boxes(boxes.xyxy, self._class_ids[boxes.classes], boxes.scores)
        for number, (each, window) in enumerate(batch):
            mine = found.windows == number
            each.take(window, boxes[mine], found.cells_xy[mine])

    def _merged(self, passes: list[_Pass]) -> Boxes:
        size_wh = passes[0].size_wh
        found = [Boxes.joined(each.found) for each in passes]
        merged = merge_passes(found, self.scale.reductions_for(size_wh))
        # Averaging can put a corner a rounding error outside the photo.
        return replace(merged, xyxy=merged.xyxy.clip(0, np.tile(size_wh, 2)))
