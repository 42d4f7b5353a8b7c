"""The app and its commands on 1,000 photos and on 100,000, which hold 1,000,000 boxes."""

import itertools
import json
import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import httpx
from playwright.sync_api import sync_playwright

from benchmarks.harness import options, print_table, scratch, seconds
from benchmarks.large_project import make_project
from tests.factories import survey_folder
from tests.review_window import Window, place
from tests.served import Server, launch_chromium, lineside

SIZES = (1000, 100_000)
HEADER = ["1,000 photos", "100,000 photos", "Ratio"]
Actions = dict[str, Callable[[], object]]


def reviewing(http: httpx.Client, size: int) -> Actions:
    """What a reviewer waits for, in the middle of the project."""
    window = Window(http, "reviewer")
    turn = itertools.count(1)
    window.open(size // 2)

    def whole(path: str, **wanted: object) -> None:
        while window.get(path, **wanted)["pending"]:
            pass

    def next_photo() -> None:
        around = window.get("/queue/neighbours", photo_id=window.state["id"], status="unfinished")
        window.open(around["next"][0])

    def undo_and_redo() -> None:
        window.send("/undo")
        window.send("/redo")

    queue = partial(whole, "/queue")
    return {
        "Next photo": next_photo,
        "Save a box": lambda: window.edit(place("add", window.state["id"], [1, 1, 9, 9])),
        "Mark done": lambda: window.mark("done"),
        "Undo and redo": undo_and_redo,
        "History": lambda: window.get(f"/photos/{window.state['id']}/history"),
        "Poll for news": lambda: window.get("/pulse", photo_id=window.state["id"]),
        "Another page of the queue": lambda: queue(offset=next(turn) * 7919 % (size - 50)),
        "Filter by survey and status": lambda: queue(survey=5, status="done"),
        "Filter by name": lambda: queue(name=f"dji_000{next(turn) % 10}"),
        "Filter by class and verdict": lambda: queue(class_id=2, verdict="miss"),
        "Page by disagreement": lambda: queue(order="disagreement", offset=100),
        "Page by worth labelling": lambda: queue(order="worth", offset=100),
        "Sort anew by disagreement": lambda: queue(order="disagreement", resort=True),
        "Sort anew by worth labelling": lambda: queue(order="worth", resort=True),
        "Crop wall, proposals": lambda: whole("/wall", kind="proposal"),
        "Crop wall, boxes of a survey": lambda: whole("/wall", kind="box", survey=5),
    }


def tabs(http: httpx.Client, _size: int) -> Actions:
    """Each tab's handlers, called as the browser calls them when the tab is chosen."""
    config = http.get("/config").json()
    # An empty number is one that the browser fills with the open photo's id.
    values = {
        each["id"]: each["props"].get("value", 1 if each["type"] == "number" else None)
        for each in config["components"]
    }

    def call(handler: dict[str, Any]) -> None:
        data = [values[each] for each in handler["inputs"]]
        sent = {"fn_index": handler["id"], "data": data, "session_hash": "scale"}
        if handler["backend_fn"]:
            http.post("/gradio_api/queue/join", json=sent).raise_for_status()
            stream = http.get("/gradio_api/queue/data", params={"session_hash": "scale"}).text
            events = [json.loads(line[5:]) for line in stream.splitlines() if line]
            if not any(event.get("success") for event in events):
                raise RuntimeError(f"A handler failed: {events}")
        for follower in config["dependencies"]:
            if follower["trigger_after"] == handler["id"]:
                call(follower)

    def show(handlers: list[dict[str, Any]]) -> None:
        for handler in handlers:
            call(handler)

    on_select = {
        f"{tab['props']['label']} tab": [
            each for each in config["dependencies"] if [tab["id"], "select"] in each["targets"]
        ]
        for tab in config["components"]
        if tab["type"] == "tabitem"
    }
    return {name: partial(show, handlers) for name, handlers in on_select.items() if handlers}


def compare(kind: Callable[..., Actions], clients: list[httpx.Client], repeats: int) -> None:
    """The two sizes take turns, so that any drift of the machine falls on both."""
    small, large = map(kind, clients, SIZES)
    rows = []
    for name in small:
        times = [(seconds(small[name]), seconds(large[name])) for _ in range(repeats + 1)]
        few, many = (1000 * statistics.median(each) for each in zip(*times[1:], strict=True))
        rows.append([name, few, many, many / few, 1000 * times[0][1]])
    title = f"{kind.__name__.capitalize()}: ms, median of {repeats}"
    print_table(title, ["", *HEADER, "First time, 100,000"], rows)


def open_window(folders: list[Path], repeats: int) -> Iterator[list[object]]:
    times = defaultdict(list)
    with sync_playwright() as playwright:
        browser = launch_chromium(playwright)
        for folder in folders * repeats:
            with browser.new_page() as page, ExitStack() as stack:
                server, start = Server(folder), time.perf_counter()
                stack.callback(server.kill)
                page.goto(server.start().url, wait_until="commit")
                page.wait_for_function("document.querySelector('#editor[data-view=sharp]')")
                times[folder].append(time.perf_counter() - start)
    few, many = map(statistics.median, times.values())
    yield ["Command to first photo sharp", few, many, many / few]


def commands(folders: list[Path], out: Path) -> Iterator[list[object]]:
    flight = survey_folder(out / "flight", 10)
    lines: dict[str, list[object]] = {
        "predict, nothing left": ["predict"],
        "evaluate": ["evaluate", "--split", "val"],
        "report": ["report", "--out"],
        "export, COCO labels": ["export", "--format", "coco", "--no-photos", "--out"],
        "backup": ["backup", "--out"],
        "check": ["check"],
        "import, 10 photos": ["import", flight],
    }
    for name, line in lines.items():
        times = []
        for folder in folders:
            target = [out / f"{line[0]}-{folder.name}"] if line[-1] == "--out" else []
            times.append(seconds(partial(lineside, folder, *line, *target)))
        yield [name, *times, times[1] / times[0]]


def main() -> None:
    parser = options(__doc__)
    parts = ["reviewing", "tabs", "opening", "commands"]
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the projects, or reuse them")
    arguments = parser.parse_args()
    with scratch() as temporary:
        folders = [(arguments.keep or temporary) / str(size) for size in SIZES]
        for folder, size in zip(folders, SIZES, strict=True):
            if not folder.exists():
                make_project(folder, size)
        if {"reviewing", "tabs"} & set(arguments.parts):
            with ExitStack() as stack:
                clients = []
                for server in map(Server, folders):
                    stack.callback(server.kill)
                    http = httpx.Client(base_url=server.start().url, timeout=300, trust_env=False)
                    clients.append(stack.enter_context(http))
                for kind, repeats in ((reviewing, 21), (tabs, 3)):
                    if kind.__name__ in arguments.parts:
                        compare(kind, clients, repeats)
        if "opening" in arguments.parts:
            print_table("Opening: s, median of 3", ["", *HEADER], open_window(folders, 3))
        if "commands" in arguments.parts:
            print_table("Commands: s, one run", ["", *HEADER], commands(folders, temporary))


if __name__ == "__main__":
    main()
