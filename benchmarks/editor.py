"""The Review tab in Chromium on 48 MP composites, beside gradio_image_annotation."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from typing import Literal

import numpy as np
import psutil
from playwright.sync_api import sync_playwright

from annotator.jobs.job import Work
from annotator.jobs.workers import end_workers, job_state, start_job
from annotator.workflows import survey_prediction
from annotator.workflows.models import STARTER
from annotator.workflows.retrain import training
from annotator.workflows.retrain.runs import Settings
from benchmarks.composite import make_composite
from benchmarks.harness import data_set, median_seconds, options, print_table, scratch
from benchmarks.viewing.survey import make_survey, scatter_boxes
from storage.project import Project
from tests.editor_page import WINDOW, EditorPage
from tests.served import Server, free_port, launch_chromium, wait_for_answer

REPEATS = 5
LONG_FLIGHT = 500
# The reviewer's look at a photo before the next key.
LOOK_MS = 1200
# Further apart than anything that the editor fetches ahead or shows in the queue.
FAR = 25


@dataclass
class Desk:
    project: Project
    server: Server
    editor: EditorPage
    files: list[Path]
    unseen: Iterator[int]

    def probe(self, name: str, *arguments: int) -> float:
        return self.editor.page.evaluate(f"given => probes.{name}(...given)", arguments)

    def look(self, milliseconds: float = LOOK_MS) -> None:
        self.editor.page.wait_for_timeout(milliseconds)

    def next_photo(self) -> float:
        return self.probe("next", self.editor.photo_id + 1)


def opening(desk: Desk) -> None:
    cold, listed, warm = [], [], []
    for _ in range(REPEATS):
        cold.append(desk.probe("open", next(desk.unseen)))
        desk.look()
        warm.append(desk.next_photo())
        desk.look(3 * LOOK_MS)
        listed.append(desk.probe("open", desk.editor.photo_id - 4))
        desk.look()
    peer = median(peer_times(desk))
    times = {
        "Never opened or listed": cold,
        "Never opened, listed in the queue": listed,
        "Next in the queue": warm,
    }
    print_table(
        "From the click or key to the sharp photo, ms",
        ("Photo", "Median", "Worst", "gradio_image_annotation", "Times sooner"),
        [(name, median(ms), max(ms), peer, peer / median(ms)) for name, ms in times.items()],
    )


def peer_times(desk: Desk) -> list[float]:
    if not find_spec("gradio_image_annotation"):
        print("Skipped the peer: install requirements-bench.txt.")
        return [np.nan]
    port = free_port()
    command = [sys.executable, "-m", "benchmarks.viewing.peer", str(port), *map(str, desk.files)]
    settings = {"GRADIO_TEMP_DIR": str(desk.project.cache / "peer")}
    desk.editor.page.goto("about:blank")
    with subprocess.Popen(command, env=os.environ | settings, stdout=subprocess.DEVNULL) as peer:
        try:
            wait_for_answer(peer, port)
            desk.editor.page.goto(f"http://127.0.0.1:{port}")
            desk.editor.page.wait_for_selector("#next")
            desk.probe("watchDrawing")
            times = []
            for _ in desk.files[: REPEATS + 1]:
                desk.look()
                times.append(desk.probe("peerNext"))
        finally:
            peer.kill()
    desk.editor.load(1)
    # The first one also warms it up.
    return times[1:]


def zooming(desk: Desk) -> None:
    rows = []
    for name, pause in (("At once", 0), (f"After {LOOK_MS} ms", LOOK_MS)):
        zooms = []
        for _ in range(3):
            photo_id = desk.editor.open(next(desk.unseen)).photo_id
            desk.look(pause)
            zooms.append(desk.probe("zoom", photo_id))
        times, blanks = zip(*zooms, strict=True)
        rows.append((name, median(times), sum(blanks)))
    print_table(
        "Tab to a proposal at native size", ("When", "Sharp, ms", "Frames with a blank"), rows
    )


def frames(desk: Desk) -> None:
    measured = {}
    for count in (10, 5000):
        photo_id = next(desk.unseen)
        scatter_boxes(desk.project, photo_id, count)
        desk.editor.open(photo_id)
        desk.look(3 * LOOK_MS)
        measured[count] = {
            "Dragging a box": frame_time(desk, "left"),
            "Panning, fitted": frame_time(desk, "right"),
        }
        desk.editor.press("+", "+", "+").wait_for()
        measured[count]["Panning, zoomed"] = frame_time(desk, "right")
    few, many = measured.values()
    print_table(
        "Mean time between frames, ms",
        ("Gesture", "10 boxes", "5,000 boxes", "Ratio"),
        [(name, few[name], many[name], many[name] / few[name]) for name in few],
    )


def frame_time(desk: Desk, button: Literal["left", "right"]) -> float:
    """While the pointer goes twice round a circle, from the middle of the photo."""
    mouse = desk.editor.page.mouse
    corner, size = desk.editor.viewport()
    angles = np.linspace(0, 4 * np.pi, 120)
    path = corner + size / 2 + 120 * np.c_[np.sin(angles), 1 - np.cos(angles)]
    mouse.move(*path[0])
    mouse.down(button=button)
    desk.probe("recordFrames")
    for point in path:
        mouse.move(*point)
    times = desk.probe("takeFrames")
    mouse.up(button=button)
    desk.editor.wait_for()
    return float(np.diff(times).mean())


def under_load(desk: Desk) -> None:
    model = str(STARTER)
    jobs: dict[str, tuple[str, Work]] = {
        "Predicting": (
            survey_prediction.JOB,
            partial(survey_prediction.predict_survey, model=model),
        ),
        "Training": (training.JOB, partial(training.retrain, settings=Settings(start=model))),
    }
    idle = review_a_while(desk)
    rows: list[tuple[object, ...]] = [("Idle", *idle, 1.0, 1.0)]
    for name, (job, work) in jobs.items():
        start_job(desk.project, job, work)
        wait_until_at_work(desk, job)
        busy = review_a_while(desk)
        assert job_state(desk.project, job).phase == "running", f"{name} ended too soon."
        end_workers()
        rows.append((name, *busy, *np.divide(busy, idle).tolist()))
    header = ("Meanwhile", "Saving", "Next photo", "Saving / idle", "Next photo / idle")
    print_table("While a worker runs, median ms", header, rows)


def wait_until_at_work(desk: Desk, job: str) -> None:
    while (state := job_state(desk.project, job)).phase == "running":
        if state.done and (job != training.JOB or state.message.startswith("Learning")):
            return
        desk.look(200)
    raise RuntimeError(state.message)


def review_a_while(desk: Desk) -> tuple[float, float]:
    desk.editor.open(next(desk.unseen))
    saves, steps = [], []
    for _ in range(REPEATS):
        desk.editor.press("Shift+Y", "Control+a").wait_for()
        for _ in range(3):
            desk.look(LOOK_MS / 3)
            saves.append(desk.probe("save"))
        steps.append(desk.next_photo())
    return median(saves), median(steps)


def busy_machine(desk: Desk) -> None:
    """Other programs, as many as there are cores, compute without a pause."""

    def until_predicted() -> None:
        desk.editor.open(next(desk.unseen))
        while not desk.editor.state()["predicted"]:
            desk.look(50)

    idle = median_seconds(until_predicted, repeats=3)
    command = [sys.executable, "-c", "while True: pass"]
    others = [subprocess.Popen(command) for _ in range(os.cpu_count() or 1)]
    try:
        busy = median_seconds(until_predicted, repeats=3, warm_up=0)
    finally:
        for other in others:
            other.kill()
    print_table("From opening a photo to its predictions, s", ("Idle", "Busy"), [(idle, busy)])


def memory(desk: Desk) -> None:
    """Straight through a flight, with a look at every fifth photo at native size."""
    assert desk.server.process
    server = psutil.Process(desk.server.process.pid)
    desk.editor.open(1)
    rows, highest = [], 0
    for count in range(1, LONG_FLIGHT + 1):
        desk.next_photo()
        if count % 5 == 0:
            desk.editor.press("0").wait_for()
        highest = max(highest, server.memory_info().rss)
        if count % 100 == 0:
            stored = sum(file.stat().st_size for file in desk.project.cache.glob("pictures/*.jpg"))
            rows.append((count, highest / 1e6, stored / 1e6))
            highest = 0
    print_table("The server, MB", ("Photos", "Most memory in the last 100", "Disk cache"), rows)


PARTS: dict[str, Callable[[Desk], None]] = {
    part.__name__: part for part in (opening, zooming, frames, under_load, busy_machine, memory)
}


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--composites", type=Path, help="use these, and make none")
    args = parser.parse_args()
    sources = args.composites or data_set(args.data, "cplid/train")
    if not sources:
        return
    with scratch() as folder, sync_playwright() as playwright:
        composites = args.composites or make_composite(sources, folder / "photos", REPEATS + 1)
        project = Project(folder / "project")
        ids = make_survey(project, composites, LONG_FLIGHT + 2 * FAR)
        browser = launch_chromium(playwright)
        context = browser.new_context(viewport=WINDOW)
        context.add_init_script(path=Path(__file__).parent / "viewing" / "probes.js")
        server = Server(project.folder).start()
        try:
            editor = EditorPage(context, server.url).load(1)
            files = sorted(composites.resolve().glob("*.jpg"))
            desk = Desk(project, server, editor, files, iter(ids[FAR::FAR]))
            desk.look(3 * LOOK_MS)
            for name in args.parts:
                PARTS[name](desk)
        finally:
            end_workers()
            server.kill()


if __name__ == "__main__":
    main()
