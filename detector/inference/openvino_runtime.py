"""OpenVINO as the runtime on a CPU. It needs no torch, and uses bfloat16 where that is native."""

import math
import sys
import threading
from queue import SimpleQueue

import numpy as np
import psutil
from cachetools import LRUCache

from detector.architecture import Architecture
from detector.inference.runtime import LARGEST_WINDOW, Candidates, pixels_in_memory

# Its model converter reports every import to Intel and writes to the home folder. We do not use
# it, and OpenVINO carries on without it.
sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]

import openvino  # noqa: E402
import openvino.opset13  # noqa: E402

# Each lane holds a decoded photo.
MOST_LANES = 4
# Each compiled shape has its own copy of the weights, which takes about as much memory as this.
WEIGHTS_AS_PIXELS = 200_000


class OpenVinoRuntime:
    """With `one_at_a_time`, all cores work on each window, which gives one photo soonest.

    Otherwise each lane has cores of its own for both decoding and the network, so that none ever
    waits for another.
    """

    batch_pixels = 0

    def __init__(self, onnx: bytes, architecture: Architecture, *, one_at_a_time: bool) -> None:
        self._core = openvino.Core()
        precision = self._core.get_property("CPU", "INFERENCE_PRECISION_HINT")
        self.name = f"OpenVINO {precision.get_type_name()} on CPU"
        room = pixels_in_memory(architecture, precision.size)
        self.window_pixels = min(room, LARGEST_WINDOW)
        cores = psutil.cpu_count(logical=False) or 1
        self.lanes = 1 if one_at_a_time else min(cores, room // self.window_pixels, MOST_LANES)
        self._model = self._core.read_model(onnx)
        # Compiling for each shape takes 0.2 s, and runs a third faster than one for all shapes.
        self._requests: LRUCache[tuple[int, ...], tuple[SimpleQueue, int]] = LRUCache(
            1.5 * self.window_pixels + 3 * WEIGHTS_AS_PIXELS, getsizeof=lambda entry: entry[1]
        )
        self._compiling = threading.Lock()
        # OpenVINO sets up its Python bindings at the first inference, and deadlocks on the
        # interpreter's lock if two threads make that together. So make one here.
        nothing = openvino.opset13.parameter([1], np.uint8)
        trivial = openvino.Model([openvino.opset13.convert(nothing, np.float32)], [nothing])
        self._core.compile_model(trivial, "CPU")(np.zeros(1, np.uint8), share_inputs=True)

    def __call__(self, windows: np.ndarray) -> Candidates:
        idle = self._idle_requests(windows.shape)
        request = idle.get()
        try:
            return Candidates.decoded(*request.infer(windows, share_inputs=True).to_tuple())
        finally:
            idle.put(request)

    def _idle_requests(self, shape: tuple[int, ...]) -> SimpleQueue:
        with self._compiling:
            if shape not in self._requests:
                model = self._model.clone()
                model.reshape(list(shape))
                # Pinned threads could not move aside for the editor.
                settings = {"NUM_STREAMS": self.lanes, "ENABLE_CPU_PINNING": False}
                compiled = self._core.compile_model(model, "CPU", settings)
                idle: SimpleQueue = SimpleQueue()
                for _ in range(self.lanes):
                    idle.put(compiled.create_infer_request())
                self._requests[shape] = idle, math.prod(shape[:3]) + WEIGHTS_AS_PIXELS
            return self._requests[shape][0]
