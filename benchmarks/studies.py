"""The three networks on HIT-UAV, and training with weather off and on, by `lineside study`."""

from collections import defaultdict
from contextlib import closing
from pathlib import Path

import numpy as np

from annotator.workflows.models import activate, add_model_file
from annotator.workflows.retrain.runs import BEST, load_run
from annotator.workflows.weather.scores import score_conditions
from benchmarks.harness import data_set, options, print_table, scratch
from detector.weather import WeatherMix
from storage.project import Project
from tests.served import lineside

PARTS = ("families", "weather")


def families(frames: Path, folder: Path, length: list[object]) -> None:
    lineside(folder, "import", frames / "train", "--ignore", "DontCare")
    lineside(folder, "import", frames / "val", "--ignore", "DontCare", "--split", "test")
    rows = [
        [row["variant"]]
        + [f"{row[key]:.3f} ± {row[f'{key}_sd'] or 0:.3f}" for key in ("map50", "map50_95")]
        + [row["seconds"] / 60]
        for row in lineside(folder, "study", "families", "--split", "test", *length)["rows"]
    ]
    print_table("Size n on hit-uav/val", ["Network", "mAP50", "mAP50-95", "Minutes a run"], rows)


def weather(cplid: Path, folder: Path, length: list[object]) -> None:
    """Each of the study's models is scored as the Weather tab does it, on the test photos alone."""
    lineside(folder / "study", "import", cplid / "train")
    lineside(folder / "study", "study", "weather", *length)
    lineside(folder / "test", "import", cplid / "test")
    scores = defaultdict(lambda: defaultdict(list))
    with closing(Project(folder / "study")) as study, closing(Project(folder / "test")) as test:
        for file in study.folder.glob(f"studies/*/{BEST}"):
            had_weather = load_run(study, f"studies/{file.parent.name}").plan.weather.share > 0
            activate(test, add_model_file(test, file).id)
            for row in score_conditions(test, mix=WeatherMix())["rows"]:
                scores[row["name"]][had_weather].append((row["map50"], row["map50_95"]))
    rows = [
        [name, *(f"{each:.3f}" for on in (False, True) for each in np.mean(runs[on], axis=0))]
        for name, runs in scores.items()
    ]
    header = ["Test photos", "Off: mAP50", "mAP50-95", "On: mAP50", "mAP50-95"]
    print_table("C5LS-n on cplid/test, mean over the seeds", header, rows)


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--epochs", type=int, default=20)
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the projects, or resume")
    arguments = parser.parse_args()
    length = ["--epochs", arguments.epochs, "--seeds", arguments.seeds]
    with scratch() as temporary:
        for study, name in ((families, "hit-uav"), (weather, "cplid")):
            if study.__name__ in arguments.parts and (source := data_set(arguments.data, name)):
                study(source, (arguments.keep or temporary) / name, length)


if __name__ == "__main__":
    main()
