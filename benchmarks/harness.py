"""What every benchmark shares: its options, timing and tables."""

import argparse
import multiprocessing
import statistics
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path


def options(description: str | None) -> argparse.ArgumentParser:
    """A parser with `--data`. Add your own options, each with a default, then parse."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, metavar="DIR", help="the folder of public data sets")
    return parser


def data_set(data: Path | None, name: str) -> Path | None:
    """The folder of one public set, such as `cplid/test`. Says so when it is absent."""
    if data and (data / name).is_dir():
        return data / name
    print(f"Skipped what needs {name}: pass --data with a folder that holds it.")
    return None


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="lineside-", ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def apart[Result](function: Callable[..., Result], *arguments: object) -> Result:
    """Call it in a fresh process."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_seconds(work: Callable[[], object], repeats: int = 5, warm_up: int = 1) -> float:
    for _ in range(warm_up):
        work()
    return statistics.median(seconds(work) for _ in range(repeats))


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A Markdown table, ready for the docs."""
    cells = [list(header), *([_cell(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    print(f"\n{title}\n")
    for row in cells:
        print("|", " | ".join(map(str.ljust, row, widths)), "|", flush=True)


def _cell(value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:#.3g}"
