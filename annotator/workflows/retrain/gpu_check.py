"""Tell the user of a graphics card that training cannot use."""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from functools import cache

from detector.nvidia import has_card


def gpu_warning() -> str:
    """The cause and its cure, or nothing. This imports torch where there is a card."""
    hidden_on_purpose = os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1")
    if hidden_on_purpose or not has_card():
        return ""
    from detector.hardware import cuda_problem

    problem = cuda_problem()
    return problem and f"Training cannot use this computer's NVIDIA card, and is slow. {problem}"


@cache
def gpu_warning_for_server() -> str:
    """From a process of its own, since the server holds no torch."""
    if not has_card():
        return ""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(gpu_warning).result()
