"""The optimisation itself, one step at a time.

Ultralytics gives the network, the loss and the weight average. Its trainer is not used: it
schedules by epochs, reads label folders, pickles its checkpoints and downloads files.
"""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psutil
import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from detector.errors import DetectorError
from detector.hardware import training_dtype
from detector.networks.network import Network
from detector.training.batches import Batch, stream_batches
from detector.training.criterion import Criterion
from detector.training.muon import Muon
from detector.training.pictures import PictureMaker
from detector.training.recipe import Recipe
from detector.yolo import ModelEMA

WARM_UP = 0.05
FINAL_RATE = 0.02
# What batch normalisation remembers. Stock's 33 batches lag behind Muon's long strides.
STATISTICS_BATCHES = 10
# The averaged weights look back over this share of the steps so far.
AVERAGE_SPAN = 0.04


class Trainer:
    def __init__(
        self,
        network: Network,
        pictures: PictureMaker,
        recipe: Recipe,
        device: torch.device,
        *,
        fine_tuning: bool,
        seed: int = 0,
    ) -> None:
        self.device = device
        self.dtype = training_dtype(device)
        self.batch_size = recipe.batch or _fitting_batch(device, len(pictures.patches))
        self.steps = 0
        self.pictures_seen = 0
        # Channels last is the quicker layout on CPUs and CUDA; Apple's GPU gets the usual one.
        self._layout = torch.contiguous_format if device.type == "mps" else torch.channels_last
        self._network = network.to(device, memory_format=self._layout).train()
        self._average = ModelEMA(network)
        self._average.decay = lambda steps: 1 - 1 / (1 + AVERAGE_SPAN * steps)
        self._criterion = Criterion(network, pictures.side)
        self._peak_rate = recipe.fine_tuning_rate if fine_tuning else recipe.learning_rate
        self._optimisers = _optimisers(network, recipe, self.dtype)
        self._scaler = torch.amp.GradScaler(device.type, enabled=self.dtype == torch.float16)
        self._pictures = pictures
        self._seed = seed
        self._fine_tuning = fine_tuning
        self._norms = [each for each in network.modules() if isinstance(each, nn.BatchNorm2d)]
        self._batches: Iterator[Batch] | None = None

    @property
    def averaged(self) -> Network:
        """The weights to score and to keep."""
        return self._average.ema

    def step(self, schedule: float) -> Tensor:
        """Learn from one batch, `schedule` (0-1) of the way through the run; give its losses."""
        for optimiser in self._optimisers:
            for group in optimiser.param_groups:
                group["lr"] = self._peak_rate * _rate_at(schedule)
        while True:
            try:
                return self._learn(self._next_batch())
            except (RuntimeError, MemoryError) as error:
                if not isinstance(error, MemoryError) and "memory" not in str(error):
                    raise
            self._halve_batch()

    def close(self) -> None:
        """End the processes that make batches."""
        self._batches = None

    def save(self, file: Path) -> None:
        counters = (self.steps, self.pictures_seen, self.batch_size)
        state = {name: part.state_dict() for name, part in self._parts().items()}
        with file.open("wb") as opened:
            torch.serialization.save(state | {"counters": counters}, opened)

    def restore(self, file: Path) -> None:
        state = torch.load(file, map_location="cpu", weights_only=True)
        for name, part in self._parts().items():
            part.load_state_dict(state[name])
        self.steps, self.pictures_seen, self.batch_size = state["counters"]
        self._average.updates = self.steps

    def _parts(self) -> dict[str, Network | Optimizer]:
        optimisers = {type(optimiser).__name__: optimiser for optimiser in self._optimisers}
        return {"network": self._network, "averaged": self.averaged, **optimisers}

    def _next_batch(self) -> Batch:
        if self._batches is None:
            # On the CPU the network needs every core, and a batch takes a twentieth of a step.
            spare_cores = 0 if self.device.type == "cpu" else (psutil.cpu_count() or 1) - 1
            self._batches = stream_batches(
                self._pictures,
                size=self.batch_size,
                seed=self._seed,
                first_step=self.steps,
                workers=min(spare_cores, self.batch_size // 4, 12),
            )
        return {name: tensor.to(self.device) for name, tensor in next(self._batches).items()}

    def _learn(self, batch: Batch) -> Tensor:
        self._network.zero_grad()
        losses = self._criterion.losses(*self._outputs(batch["pixels"]), batch)
        self._scaler.scale(losses.sum() * self.batch_size).backward()
        for optimiser in self._optimisers:
            self._scaler.unscale_(optimiser)
        torch.nn.utils.clip_grad_norm_(self._network.parameters(), 10.0)
        for optimiser in self._optimisers:
            self._scaler.step(optimiser)
        self._scaler.update()
        self._average.update(self._network)
        self.steps += 1
        self.pictures_seen += self.batch_size
        return losses.detach()

    def _outputs(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """The head's raw outputs in float32, whatever the network runs in."""
        # A new network's statistics are made up, so its first batches replace them.
        known = STATISTICS_BATCHES if self._fine_tuning else self.steps + 1
        for layer in self._norms:
            layer.momentum = 1 / min(known, STATISTICS_BATCHES)
        with torch.autocast(self.device.type, self.dtype, enabled=self.dtype != torch.float32):
            outputs = self._network(
                pixels.permute(0, 3, 1, 2).contiguous(memory_format=self._layout) / 255
            )
        return outputs["boxes"].float(), outputs["scores"].float()

    def _halve_batch(self) -> None:
        if self.batch_size == 1:
            raise DetectorError("Even one picture at a time does not fit in memory; try size n.")
        self.batch_size //= 2
        self._batches = None
        torch.cuda.empty_cache()


def _rate_at(schedule: float) -> float:
    if schedule < WARM_UP:
        return 0.05 + 0.95 * schedule / WARM_UP
    return FINAL_RATE + (1 - FINAL_RATE) * (1 - schedule) / (1 - WARM_UP)


def _fitting_batch(device: torch.device, patch_count: int) -> int:
    """A CPU gains nothing from large batches, and more steps learn more."""
    if device.type != "cuda":
        return 8
    free_gigabytes = torch.cuda.mem_get_info(device)[0] / 1e9
    return 2 ** int(math.log2(max(min(6 * free_gigabytes, patch_count / 4, 64), 8)))


def _optimisers(network: Network, recipe: Recipe, dtype: torch.dtype) -> list[Optimizer]:
    trained = [parameter for parameter in network.parameters() if parameter.requires_grad]
    matrices = [p for p in trained if p.ndim > 1]
    # Biases, normalisation and fusion weights are not decayed.
    plain: dict[str, Any] = {"params": [p for p in trained if p.ndim <= 1], "weight_decay": 0.0}
    if recipe.optimiser == "sgd":
        decayed = {"params": matrices, "weight_decay": recipe.weight_decay}
        return [torch.optim.SGD([decayed, plain], momentum=0.937, nesterov=True)]
    # The stem, depthwise filters and class outputs are too thin to be worth orthogonalising.
    wide = [p for p in matrices if min(p.shape[:2]) >= 16]
    thin: dict[str, Any] = {"params": [p for p in matrices if min(p.shape[:2]) < 16]}
    decay = recipe.weight_decay
    return [
        torch.optim.AdamW([thin, plain], betas=(0.9, 0.99), weight_decay=decay, fused=True),
        # Gradients underflow in float16.
        Muon(wide, decay, torch.float32 if dtype == torch.float16 else dtype),
    ]
