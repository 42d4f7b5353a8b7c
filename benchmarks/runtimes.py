"""The network alone, in each runtime, on one window the size of a 48 MP photo at a quarter."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import onnxruntime
import torch

from benchmarks.harness import median_seconds, options, print_table, scratch
from detector.architecture import FAMILIES
from detector.inference.graphs import export_graph, with_weights
from detector.inference.openvino_runtime import OpenVinoRuntime
from detector.inference.torch_runtime import TorchRuntime
from detector.modelfile import save_model
from detector.networks.network import Network
from tests.stand_ins import card

WINDOW = np.random.default_rng(0).integers(256, size=(1, 1504, 2016, 3), dtype=np.uint8)


def main() -> None:
    options(__doc__).parse_args()
    network = Network(FAMILIES["c5ls"], 1).eval()
    with scratch() as folder:
        save_model(folder / "model", network, card())
        sparse, dense = (
            with_weights(export_graph(network.architecture, sparse=each), folder / "model")
            for each in (True, False)
        )
    rows: list[tuple[str, float]] = []
    for dtype in (torch.float32, torch.bfloat16):
        in_torch = TorchRuntime(network, torch.device("cpu"), dtype)
        rows.append((in_torch.name, milliseconds(partial(in_torch, WINDOW))))
    onnxruntime.disable_telemetry_events()
    session = onnxruntime.InferenceSession(sparse)
    rows.append(
        ("ONNX Runtime float32", milliseconds(lambda: session.run(None, {"pixels": WINDOW})))
    )
    for note, onnx, one_at_a_time in (
        ("one window at a time", sparse, True),
        ("box branch on every cell", dense, False),
        ("as used", sparse, False),
    ):
        runtime = OpenVinoRuntime(onnx, network.architecture, one_at_a_time=one_at_a_time)
        took = milliseconds(partial(runtime, WINDOW), runtime.lanes)
        rows.append((f"{runtime.name}, {note}", took))
    print_table("C5LS-s with random weights, 2016 x 1504 px", ["Runtime", "ms a window"], rows)


def milliseconds(run: Callable[[], object], lanes: int = 1) -> float:
    with ThreadPoolExecutor(lanes) as pool:
        return 1000 * median_seconds(lambda: list(pool.map(lambda _: run(), range(lanes)))) / lanes


if __name__ == "__main__":
    main()
