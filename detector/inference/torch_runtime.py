"""PyTorch as the runtime: for GPUs, and for weights that are still being trained."""

import os
import threading

import numpy as np
import torch

from detector.hardware import cpu_has_bf16, describe_device
from detector.inference.candidate_network import CandidateNetwork, fused_copy
from detector.inference.runtime import LARGEST_WINDOW, Candidates, pixels_in_memory
from detector.networks.network import Network

MOST_DECODERS = 12
CPU_BATCH_PIXELS = 500_000
GPU_BATCH_PIXELS = 5_000_000


class TorchRuntime:
    def __init__(
        self, network: Network, device: torch.device, dtype: torch.dtype | None = None
    ) -> None:
        dtype = dtype or _best_dtype(device)
        self.name = f"PyTorch {str(dtype).removeprefix('torch.')} on {describe_device(device)}"
        room = pixels_in_memory(network.architecture, dtype.itemsize)
        self.window_pixels = min(room, LARGEST_WINDOW)
        on_cpu = device.type == "cpu"
        self.batch_pixels = min(room, CPU_BATCH_PIXELS if on_cpu else GPU_BATCH_PIXELS)
        # One lane is in the network while the others decode.
        self.lanes = 2 if on_cpu else min(max(os.cpu_count() or 1, 2), MOST_DECODERS)
        self._device = device
        self._network = CandidateNetwork(fused_copy(network)).to(device, dtype)
        self._network.to(memory_format=torch.channels_last)
        self._turn = threading.Lock()

    def __call__(self, windows: np.ndarray) -> Candidates:
        with self._turn, torch.inference_mode():
            outputs = self._network(torch.from_numpy(windows).to(self._device))
            arrays = [output.cpu().numpy() for output in outputs]
        return Candidates.decoded(*arrays)


def _best_dtype(device: torch.device) -> torch.dtype:
    if device.type != "cpu":
        return torch.float16
    return torch.bfloat16 if cpu_has_bf16() else torch.float32
