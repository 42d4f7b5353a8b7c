"""An endless, repeatable stream of training batches."""

import itertools
from collections.abc import Iterator

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from detector.training.pictures import PictureMaker

Batch = dict[str, Tensor]


class _Batches(Dataset[Batch]):
    """Each step's batch follows from the seed and the step alone, so a resumed run goes on."""

    def __init__(self, maker: PictureMaker, size: int, seed: int) -> None:
        self._maker, self._size, self._seed = maker, size, seed

    def __getitem__(self, step: int) -> Batch:
        rng = np.random.default_rng((self._seed, step))
        pictures = [self._maker.make(rng) for _ in range(self._size)]
        rows = [(i, *box) for i, picture in enumerate(pictures) for box in picture.boxes]
        boxes = torch.from_numpy(np.array(rows, np.float32).reshape(-1, 6))
        low, high = boxes[:, 2:4], boxes[:, 4:]
        unknown = np.zeros((self._size, max(len(p.unknown) for p in pictures), 5), np.float32)
        for padded, picture in zip(unknown, pictures, strict=True):
            padded[: len(picture.unknown)] = np.reshape(picture.unknown, (-1, 5))
        return {
            "pixels": torch.from_numpy(np.stack([picture.pixels for picture in pictures])),
            "unknown": torch.from_numpy(unknown),
            # As Ultralytics' loss takes them.
            "batch_idx": boxes[:, 0],
            "cls": boxes[:, 1],
            "bboxes": torch.cat([(low + high) / 2, high - low], 1) / self._maker.side,
        }


def stream_batches(
    maker: PictureMaker, *, size: int, seed: int, first_step: int, workers: int
) -> Iterator[Batch]:
    loader = DataLoader(
        _Batches(maker, size, seed),
        batch_size=None,
        sampler=itertools.count(first_step),
        num_workers=workers,
        multiprocessing_context="spawn" if workers else None,
        worker_init_fn=_use_one_thread,
    )
    return iter(loader)


def _use_one_thread(_worker: int) -> None:
    cv2.setNumThreads(0)
