"""Training from scratch beside stock Ultralytics: whole wall time, and score on test photos."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from annotator.workflows.truth import done_photos, truths_of
from benchmarks.composite import make_composite
from benchmarks.harness import apart, data_set, options, print_table, scratch
from benchmarks.training_peer import predict_stock, train_stock
from detector.scoring import score
from storage.project import Project
from storage.schema.photos import photos
from tests.served import lineside

HEADER = ("Trainer", "Wall time, s", "Test mAP50", "Test mAP50-95")
# The C5LS paper's Table 2. Without `nbs`, gradients would gather over 64 photos.
PAPER_RECIPE = {"optimizer": "SGD", "lr0": 0.01, "batch": 8, "nbs": 8}
COMPOSITE_BATCHES, COMPOSITES_PER_BATCH, TEST_COMPOSITES = 4, 14, 12


@dataclass
class Race:
    folder: Path
    size: str
    device: str

    def load(self, train: Path, test: Path) -> "Race":
        self.project, self.export = self.folder / "project", self.folder / "export"
        lineside(self.project, "import", train, "--split", "train")
        lineside(self.project, "export", "--format", "yolo", "--out", self.export)
        lineside(self.project, "import", test, "--split", "test")
        return self

    def ours(self, minutes: float, arch: str) -> list[object]:
        choices = ("--arch", arch, "--size", self.size, "--device", self.device)
        began = time.time()
        run = lineside(self.project, "train", *choices, "--from", "scratch", "--minutes", minutes)
        wall = time.time() - began
        scores = lineside(self.project, "evaluate", "--model", run["name"], "--split", "test")
        return [f"Lineside, {arch}", wall, scores["map50"], scores["map50_95"]]

    def stock(self, minutes: float, side: int, recipe: dict[str, Any]) -> list[object]:
        began = time.time()
        apart(train_stock, self.export, self.size, side, began + 60 * minutes, self.device, recipe)
        wall = time.time() - began
        project = Project(self.project)
        with project.reading() as db:
            test = done_photos(db, photos.c.split == "test")
            truths = truths_of(db, (photo.id for photo in test))
        files = [photo.file(project.folder) for photo in test]
        found = apart(predict_stock, self.export, files, side, self.device)
        scores = score(found, [truths[photo.id] for photo in test])
        return [f"Stock YOLOv8 at {side} px", wall, scores.map50, scores.map50_95]


def composites(train: Path, test: Path, folder: Path) -> tuple[Path, Path]:
    jobs = [(train, folder / "a", COMPOSITES_PER_BATCH, 10 + i) for i in range(COMPOSITE_BATCHES)]
    with ThreadPoolExecutor() as pool:
        list(
            pool.map(
                lambda job: make_composite(*job), [*jobs, (test, folder / "b", TEST_COMPOSITES, 2)]
            )
        )
    return folder / "a", folder / "b"


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--only", choices=("cplid", "composite"))
    parser.add_argument(
        "--minutes", type=float, default=3, help="ours; on CPLID stock gets 3 times"
    )
    parser.add_argument("--size", choices=("n", "s"), default="n")
    parser.add_argument("--device", default="cpu")
    args = parser.parse_args()
    train, test = data_set(args.data, "cplid/train"), data_set(args.data, "cplid/test")
    if not (train and test):
        return
    with scratch() as folder:
        if args.only != "composite":
            race = Race(folder / "cplid", args.size, args.device).load(train, test)
            rows = [race.ours(args.minutes, "c5ls"), race.stock(3 * args.minutes, 320, {})]
            print_table(f"CPLID, size {args.size}, {args.device}", HEADER, rows)
        if args.only != "cplid":
            race = Race(folder / "composite", args.size, args.device)
            race.load(*composites(train, test, folder))
            rows = [race.ours(args.minutes, "c5ls"), race.stock(args.minutes, 640, PAPER_RECIPE)]
            print_table(
                f"Composite survey (synthetic), size {args.size}, {args.device}", HEADER, rows
            )


if __name__ == "__main__":
    main()
