"""A simulation: what a scripted reviewer who knows the truth presses, clicks and drags.

It works the real editor in Chromium, on photos whose labels the project has not been given.
"""

import shutil
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from playwright.sync_api import Browser, sync_playwright

from annotator.workflows.importing import import_photos
from annotator.workflows.models import activate, resolve_model
from annotator.workflows.truth import truths_of
from benchmarks.harness import data_set, options, print_table, scratch
from detector.boxes import as_xyxy, iou, sides
from storage.photos.records import Photo, list_photos
from storage.project import Project
from tests.editor_page import WINDOW, EditorPage
from tests.served import Server, launch_chromium, lineside

RIGHT_IOU = 0.75
# A proposal this near is accepted and adjusted, and any other is rejected.
USEFUL_IOU = 0.3
# The editor shows the handles of a thinner box only once it is selected.
THIN_PIXELS = 30
MOST_CORRECTIONS = 30
HANDLES = [np.array(each) for each in product((-1, 0, 1), repeat=2) if any(each)]
Truths = dict[Photo, np.ndarray]


def pair_up(found: np.ndarray, truth: np.ndarray, least_iou: float) -> dict[int, int]:
    """The row of `truth` for rows of `found`, the closest pair first."""
    overlap, pairs = iou(found, truth), {}
    while overlap.max(initial=0) >= least_iou:
        row, column = np.unravel_index(overlap.argmax(), overlap.shape)
        pairs[int(row)] = int(column)
        overlap[row], overlap[:, column] = 0, 0
    return pairs


def is_right(found: np.ndarray, truth: np.ndarray) -> bool:
    return len(found) == len(truth) == len(pair_up(found, truth, RIGHT_IOU))


def corners_of(things: list[dict[str, Any]]) -> np.ndarray:
    return as_xyxy([each["xyxy"] for each in things])


class Hands:
    """Counts everything that it does, scrolling aside."""

    def __init__(self, editor: EditorPage) -> None:
        self.editor = editor
        self.page = editor.page
        self.counts: Counter[str] = Counter()

    def press(self, *keys: str) -> None:
        self.counts["keys"] += len(keys)
        self.editor.press(*keys)

    def click(self, selector: str) -> None:
        self.counts["clicks"] += 1
        self.page.click(selector)

    def correct(self, photo: Photo, truth: np.ndarray) -> None:
        """Draw and adjust until the open photo is right. A drag that goes astray counts too."""
        for _ in range(MOST_CORRECTIONS):
            found = self.editor.corners()
            if is_right(found, truth):
                return
            pairs = pair_up(found, truth, 0.01)
            if missing := [row for number, row in enumerate(truth) if number not in pairs.values()]:
                self.press("w")
                self._drag(photo, missing[0][:2], missing[0][2:])
            else:
                worst = min(pairs, key=lambda row: iou(found, truth)[row, pairs[row]])
                self._adjust(photo, found[worst], truth[pairs[worst]])
        raise RuntimeError(f"{photo.name} could not be put right: {found} for {truth}.")

    def _adjust(self, photo: Photo, box: np.ndarray, wanted: np.ndarray) -> None:
        def after(handle: np.ndarray) -> np.ndarray:
            return np.where(np.r_[handle < 0, handle > 0], wanted, box)

        def point(xyxy: np.ndarray, handle: np.ndarray) -> np.ndarray:
            return xyxy[:2] + (handle + 1) / 2 * (xyxy[2:] - xyxy[:2])

        handle = max(HANDLES, key=lambda each: iou(after(each)[None], wanted[None]).item())
        on_screen = self.editor.fitted(photo.size_wh)
        scale = (on_screen(1, 0) - on_screen(0, 0))[0]
        lack = (THIN_PIXELS / scale - sides(box[None])[0]).clip(0) / 2
        if lack.any():
            self.counts["clicks"] += 1
            self.editor.click(on_screen(*point(box, np.zeros(2))))
        start = point(box, handle) + lack * handle
        move = (point(after(handle), handle) - point(box, handle)) * abs(handle)
        self._drag(photo, start, start + move)

    def _drag(self, photo: Photo, start: np.ndarray, end: np.ndarray) -> None:
        self.counts["drags"] += 1
        on_screen = self.editor.fitted(photo.size_wh)
        inside = start.clip(2, np.subtract(photo.size_wh, 2))
        self.editor.drag(on_screen(*inside), on_screen(*end))


def photo_by_photo(hands: Hands, truths: Truths) -> None:
    for photo, truth in truths.items():
        state = hands.editor.wait_for(photo.id).state()
        threshold = state["model"]["threshold"]
        shown = corners_of([each for each in state["predictions"] if each["score"] >= threshold])
        useful = pair_up(shown, truth, USEFUL_IOU)
        _reject(hands, [row not in useful for row in range(len(shown))])
        if is_right(shown[list(useful)], truth):
            hands.press("Shift+Enter")
            continue
        if useful:
            hands.press("Shift+Y")
        hands.correct(photo, truth)
        hands.press("Enter")


def _reject(hands: Hands, unwanted: list[bool]) -> None:
    """Go backwards round the proposals, since the least sure are the likeliest to be wrong."""
    here = 0
    selected = False
    while any(unwanted):
        if selected and unwanted[here]:
            hands.press("x")
            hands.editor.wait_for()
            unwanted.pop(here)
        else:
            hands.press("Shift+Tab")
            here, selected = here - 1, True
        here %= max(len(unwanted), 1)


def wall_first(hands: Hands, truths: Truths) -> None:
    """Decide all proposals on the wall, then open only the photos that need more."""
    page, url = hands.page, hands.editor.url
    everything = page.request.get(f"{url}/api/wall?kind=proposal&limit=5000").json()["items"]
    useful = set()
    for photo, truth in truths.items():
        own = [each for each in everything if each["photo_id"] == photo.id]
        useful |= {own[row]["id"] for row in pair_up(corners_of(own), truth, USEFUL_IOU)}
    hands.press("c")
    page.wait_for_selector(".wall-tile")
    while shown := page.eval_on_selector_all(".wall-tile", "all => all.map(e => +e.dataset.id)"):
        unwanted = [each for each in shown if each not in useful]
        for each in unwanted:
            hands.click(f'.wall-tile[data-id="{each}"]')
        hands.press(*(["x"] if unwanted else ["Control+a", "y"]))
        page.wait_for_selector('.wall-grid[aria-busy="false"]')
    hands.press("Escape")
    for photo, truth in truths.items():
        if not is_right(hands.editor.corners(photo.id), truth):
            card = f'.card[data-id="{photo.id}"]'
            while not page.locator(card).count():
                first = page.locator(".card").first.element_handle()
                hands.click('[aria-label="Next page"]')
                first.wait_for_element_state("hidden")
            hands.click(f"{card} a")
            hands.editor.wait_for(photo.id)
            hands.correct(photo, truth)
    page.hover(".card >> nth=0")
    for control in (".card >> nth=0 >> input", "text=Tick all", '.bulk >> text="Done"'):
        hands.click(control)


def withhold_labels(source: Path, folder: Path, model: str | None) -> Truths:
    """Make `folder/project` of the photos alone, predicted, and return what their labels say."""
    shutil.copytree(source, folder / "photos", ignore=shutil.ignore_patterns("*.xml"))
    with closing(Project(folder / "labelled")) as project:
        import_photos(project, [source])
        with project.reading() as db:
            photos = list_photos(db)
            labelled = truths_of(db, [photo.id for photo in photos])
    by_content = {photo.fingerprint: labelled[photo.id].boxes.xyxy for photo in photos}
    with closing(Project(folder / "project")) as project:
        import_photos(project, [folder / "photos"])
        activate(project, resolve_model(project, model).id)
        lineside(project.folder, "predict")
        with project.reading() as db:
            return {photo: by_content[photo.fingerprint] for photo in list_photos(db)}


def simulate(
    browser: Browser, folder: Path, way: Callable[[Hands, Truths], None], truths: Truths
) -> Counter[str]:
    """Work through a copy of the project, and insist that every photo ends done and right."""
    copy = shutil.copytree(folder / "project", folder / way.__name__)
    server = Server(copy).start()
    try:
        with browser.new_context(viewport=WINDOW) as context:
            hands = Hands(EditorPage(context, server.url).load(next(iter(truths)).id))
            way(hands, truths)
            for photo, truth in truths.items():
                state = hands.editor.state(photo.id)
                if state["status"] != "done" or not is_right(corners_of(state["boxes"]), truth):
                    raise RuntimeError(f"{photo.name} was left unfinished.")
    finally:
        server.kill()
    return hands.counts


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--set", default="cplid/test", help="the set within the data folder")
    parser.add_argument("--model", help="a model file, in place of the starter")
    arguments = parser.parse_args()
    if not (source := data_set(arguments.data, arguments.set)):
        return
    with scratch() as folder, sync_playwright() as playwright:
        truths = withhold_labels(source, folder, arguments.model)
        browser = launch_chromium(playwright)
        # Drawing takes a key and a drag for each box, and Enter for each photo.
        boxes = sum(map(len, truths.values()))
        drawing = Counter(keys=boxes + len(truths), drags=boxes)
        counts = {"draw every box": drawing}
        for way in (photo_by_photo, wall_first):
            counts[way.__name__.replace("_", " ")] = simulate(browser, folder, way, truths)
    rows = [
        [
            way,
            each["keys"],
            each["drags"],
            each["clicks"],
            each.total(),
            drawing.total() / each.total(),
        ]
        for way, each in counts.items()
    ]
    title = f"Simulation: {len(truths)} photos, {boxes} boxes"
    print_table(title, ["Way", "Keys", "Drags", "Clicks", "All", "Times fewer"], rows)


if __name__ == "__main__":
    main()
