"""The app and its commands on 1,000 photos and on 100,000, which hold 1,000,000 boxes."""

import itertools
import shutil
import statistics
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path

import httpx
from playwright.sync_api import sync_playwright

from annotator.jobs.job import Job
from benchmarks.gradio_calls import GradioWindow
from benchmarks.harness import options, print_table, scratch, seconds
from benchmarks.large_project import make_project
from storage.project import Project
from tests.factories import survey_folder
from tests.review_window import Window, place
from tests.served import APP, Server, launch_chromium, lineside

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
    """Each tab's handlers, and those of the controls that answer at once."""
    window = GradioWindow(http)
    names = ("Photos", "Weather", "Retrain", "Models", "Findings")
    return {f"{name} tab": partial(window.fire, name, "select") for name in names} | {
        "Remove a survey, the question": partial(
            window.fire, "photos-surveys", action="ask-remove", id=5
        ),
        "Take an import back, the question": partial(
            window.fire, "photos-surveys", action="ask-take-back", id=5
        ),
        "Classes, with counts": lambda: http.get("/api/classes/counts").raise_for_status(),
        "Weather, a slider": partial(window.fire, "Fog", "change"),
        "Weather, Re-roll": partial(window.fire, "Re-roll"),
        "Weather, Next photo": partial(window.fire, "Next photo"),
        "Models, the threshold": partial(window.fire, "Confidence threshold", "input"),
        "Models, Export model file": partial(window.fire, "Export model file"),
        "Findings, a filter": partial(window.fire, "Severity", "change"),
        "Findings, Fit the map": lambda: http.get("/api/map").raise_for_status(),
    }


def long_work(http: httpx.Client, project: Project, out: Path) -> Actions:
    """Buttons that start a job or change many photos, each until its work is done."""
    window, editor = GradioWindow(http), Window(http, "inspector")
    for tab in ("Photos", "Weather", "Models", "Findings"):
        window.fire(tab, "select")
    window.fill("photos-path", str(survey_folder(out / "flight", 10)))
    window.fill("With the photos", False)

    def finish(job: str) -> None:
        while (state := Job(project, job).stored_state()).phase == "running":
            time.sleep(0.05)
        if state.phase != "done":
            raise RuntimeError(state.message)

    def press(name: str, job: str, **event_data: object) -> Callable[[], object]:
        return lambda: (window.fire(name, **event_data), finish(job))

    def suspects() -> None:
        editor.get("/wall", kind="suspect", survey=5)

    survey = {"survey": 5}
    return {
        "Score": press("Score", "compare"),
        "Score by scene": press("Score by scene", "scene-scores"),
        "Score each condition": press("Score each condition", "weather-scores"),
        "Export ONNX": press("Export ONNX", "export-model"),
        "Make report": press("Make report", "report"),
        "Export, COCO labels as a zip": press("photos-export-start", "export"),
        "Suspects of a survey, undescribed": suspects,
        "Approve a whole survey": lambda: editor.send(
            "/queue/status", status="approved", filter=survey
        ),
        "Undo that": lambda: editor.send("/undo"),
        "Merge two classes": lambda: http.post(
            "/api/classes/2/merge", json={"into": 1}
        ).raise_for_status(),
        "Relink moved photos": press("Relink moved photos", "import"),
        "Import this folder, 10 photos": press("Import this folder", "import"),
        "Remove a survey": press("photos-surveys", "import", action="remove", id=6, warned="yes"),
    }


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


def buttons(folders: list[Path], out: Path) -> Iterator[list[object]]:
    times = defaultdict(list)
    for folder in folders:
        # These change the project.
        copy = shutil.copytree(folder, out / f"pressed-{folder.name}")
        with serving(copy) as http, closing(Project(copy)) as project:
            for name, action in long_work(http, project, out).items():
                times[name].append(seconds(action))
    for name, (few, many) in times.items():
        yield [name, few, many, many / few]


def commands(folders: list[Path], out: Path) -> Iterator[list[object]]:
    flight = survey_folder(out / "flight", 10)
    copies = [shutil.copytree(folder, out / f"commanded-{folder.name}") for folder in folders]
    lines: dict[str, list[object]] = {
        "surveys": ["surveys"],
        "models": ["models"],
        "predict, nothing left": ["predict"],
        "evaluate": ["evaluate", "--split", "val"],
        "report": ["report", "--out"],
        "export, COCO labels": ["export", "--format", "coco", "--no-photos", "--out"],
        "backup": ["backup", "--out"],
        "check": ["check"],
        "train, 2 minutes": ["train", "--minutes", 2],
        "demo": ["demo"],
        "import, 10 photos": ["import", flight],
        "take-back": ["take-back"],
        "relink": ["relink", flight],
        "remove": ["remove", 6, "--force"],
        "restore": ["restore"],
    }
    for name, line in lines.items():
        times = []
        for folder in copies:
            target = [out / f"{line[0]}-{folder.name}"] if line[-1] == "--out" else []
            times.append(seconds(partial(lineside, folder, *line, *target)))
        yield [name, *times, times[1] / times[0]]
    few, many = (seconds(partial(begin_study, folder)) for folder in copies)
    yield ["study, until it cuts photos", few, many, many / few]


def begin_study(folder: Path) -> None:
    """From there on, a study's time is its epochs times its photos."""
    command = [*APP, "study", "weather", "--project", folder]
    with closing(Project(folder)) as project, subprocess.Popen(command) as study:
        while (
            study.poll() is None and "Cutting" not in Job(project, "train").stored_state().message
        ):
            time.sleep(0.1)
        study.kill()


@contextmanager
def serving(folder: Path) -> Iterator[httpx.Client]:
    server = Server(folder)
    try:
        with httpx.Client(base_url=server.start().url, timeout=300, trust_env=False) as http:
            yield http
    finally:
        server.kill()


def main() -> None:
    parser = options(__doc__)
    parts = ["reviewing", "tabs", "opening", "buttons", "commands"]
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the projects, or reuse them")
    arguments = parser.parse_args()
    with scratch() as temporary:
        folders = [(arguments.keep or temporary) / str(size) for size in SIZES]
        for folder, size in zip(folders, SIZES, strict=True):
            if not folder.exists():
                make_project(folder, size)
        # In the first round, a new project's predictions are still being matched with its boxes.
        for kind, repeats in ((reviewing, 21), (reviewing, 21), (tabs, 5)):
            if kind.__name__ in arguments.parts:
                with serving(folders[0]) as small, serving(folders[1]) as large:
                    compare(kind, [small, large], repeats)
        if "opening" in arguments.parts:
            print_table("Opening: s, median of 3", ["", *HEADER], open_window(folders, 3))
        if "buttons" in arguments.parts:
            print_table("Buttons: s, one run", ["", *HEADER], buttons(folders, temporary))
        if "commands" in arguments.parts:
            print_table("Commands: s, one run", ["", *HEADER], commands(folders, temporary))


if __name__ == "__main__":
    main()
