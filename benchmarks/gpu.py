"""Check a GPU, with no network and no outside data.

Each part runs in a process of its own and reports by itself. The output suits a bug report.
"""

import sys
import time
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from annotator.demo.scene import render_scene
from annotator.workflows.crops import as_jpeg
from benchmarks import gpu_checks, gpu_speed
from benchmarks.composite import JPEG_QUALITY
from benchmarks.gpu_checks import FULL, SMALL, Bench
from benchmarks.harness import apart, options, scratch
from tests.factories import voc_file

PARTS: dict[str, Callable[[Bench], str]] = {
    "machine": gpu_checks.machine,
    "boxes": gpu_checks.boxes,
    "resume": gpu_checks.resume,
    "memory": gpu_checks.memory,
    "commands": gpu_checks.commands,
    "training-speed": gpu_speed.training,
    "prediction-speed": gpu_speed.prediction,
}


def render(folder: Path, size_wh: tuple[int, int], seed: int) -> None:
    pixels, boxes = render_scene(seed, size_wh)
    # No number at the end, or they would count as neighbouring frames.
    file = folder / f"scene-{seed}-.jpg"
    voc_file(file.with_suffix(".xml"), boxes.xyxy.round(2).tolist(), size_wh=size_wh)
    file.write_bytes(as_jpeg(pixels, JPEG_QUALITY))


def render_surveys(bench: Bench) -> None:
    sizes = bench.sizes
    with ThreadPoolExecutor() as pool:
        for folder, size_wh, seeds in (
            (bench.train, sizes.train_wh, range(100, 100 + sizes.train_photos)),
            (bench.test, sizes.test_wh, range(500, 500 + sizes.test_photos)),
        ):
            list(pool.map(partial(render, folder, size_wh), seeds))


def passes(name: str, bench: Bench) -> bool:
    began = time.monotonic()
    try:
        report, passed = apart(PARTS[name], bench), True
    except Exception:
        report, passed = traceback.format_exc(), False
    verdict = "passed" if passed else "FAILED"
    print(f"\n## {name}: {verdict} in {time.monotonic() - began:.0f} s\n{report}", flush=True)
    return passed


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--device", help="default: the fastest")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    args = parser.parse_args()
    device = apart(gpu_checks.device_name, args.device)
    with scratch() as folder:
        bench = Bench(folder, device, SMALL if device == "cpu" else FULL)
        render_surveys(bench)
        print(f"On {device}. All photos are synthetic.")
        failed = [name for name in args.parts if not passes(name, bench)]
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}.")


if __name__ == "__main__":
    main()
