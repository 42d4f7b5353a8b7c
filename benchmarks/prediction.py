"""From file to boxes: Lineside beside SAHI and `YOLO.predict`, with the same weights."""

import statistics
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import cv2
import psutil
import torch

from annotator.workflows.importing import import_photos
from annotator.workflows.models import resolve_model
from annotator.workflows.predict import Predictor
from annotator.workflows.runtimes import open_detector
from annotator.workflows.truth import predictions_of, truths_of
from benchmarks.composite import make_composite
from benchmarks.harness import data_set, options, print_table, scratch, seconds
from benchmarks.prediction_peers import Peers, Predict
from detector.architecture import FAMILIES
from detector.boxes import Boxes
from detector.card import ModelCard
from detector.inference.detector import Detector
from detector.inference.torch_runtime import TorchRuntime
from detector.modelfile import load_model, save_model
from detector.networks.network import Network
from detector.scale import WorkingScale
from detector.scoring import score
from storage.models import Model
from storage.photos.records import Photo, list_photos
from storage.project import Project
from tests.served import APP, lineside

PARTS = ("composite", "tower-flight", "hit-uav", "memory")
MEMORY_SECONDS = 12

Timed = tuple[float, list[Boxes]]


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--photos", type=int, default=12, help="in the composite survey")
    parser.add_argument("--composite", type=Path, help="a composite survey made before")
    parser.add_argument("--model", default="starter", help="a model file, for insulators")
    parser.add_argument("--thermal-model", help="a model file for hit-uav; else one is trained")
    parser.add_argument("--no-native", action="store_true", help="leave out the slowest peer")
    parser.add_argument("--rounds", type=int, default=3, help="the median of them counts")
    args = parser.parse_args()
    with scratch() as folder:
        race = partial(compare_on, folder, native=not args.no_native, rounds=args.rounds)
        if "composite" in args.parts and (cplid := data_set(args.data, "cplid/test")):
            survey = args.composite or make_composite(cplid, folder / "survey", args.photos, seed=2)
            race("Composite survey", survey, args.model)
        if "tower-flight" in args.parts and (flight := data_set(args.data, "tower-flight")):
            race("tower-flight", flight, args.model)
        if "hit-uav" in args.parts and (frames := data_set(args.data, "hit-uav")):
            model = args.thermal_model or train_on(frames / "train", folder)
            race("hit-uav/val", frames / "val", model)
        if "memory" in args.parts:
            peak_memory(folder)


def compare_on(
    folder: Path, title: str, source: Path, model_name: str, *, native: bool, rounds: int
) -> None:
    project = Project(folder / title.replace("/", "-"))
    import_photos(project, [source], ignore=["DontCare"] if "hit-uav" in title else [])
    model = resolve_model(project, model_name)
    with project.reading() as db:
        photos = list_photos(db)
        truths = truths_of(db, [photo.id for photo in photos])
    peers = Peers(model.file(project.folder), model.class_ids, project.folder)
    network, card = load_model(model.file(project.folder))
    exact = TorchRuntime(network, torch.device("cpu"), torch.float32)
    ours = open_detector(project, model, "survey", "cpu")
    in_float32 = Detector(exact, card.scale, model.class_ids)
    runs: dict[str, Callable[[], Timed]] = {
        f"Lineside, {ours.runtime.name}": partial(run_ours, project, model, ours, photos),
        f"Lineside, {exact.name}": partial(run_ours, project, model, in_float32, photos),
        "YOLO.predict at our scale": partial(run_peer, peers.yolo_from_file, photos),
        "YOLO.predict at our scale, with our decoder": partial(
            run_peer, peers.yolo_reduced, photos
        ),
        "SAHI at our scale, with our decoder": partial(run_peer, peers.sahi_reduced, photos),
    }
    reductions = card.scale.reductions_for(photos[0].size_wh)
    if native and reductions[0] > 1:
        # The run before has warmed it up.
        runs["SAHI at native size"] = partial(run_peer, peers.sahi_native, photos, warm_up=False)

    # They take turns, so that any drift of the machine falls on all.
    results = [{name: run() for name, run in runs.items()} for _ in range(rounds)]
    times = {name: statistics.median(each[name][0] for each in results) for name in runs}
    our_time = next(iter(times.values()))
    rows = []
    for name, took in times.items():
        scores = score(results[0][name][1], [truths[photo.id] for photo in photos])
        maps = [f"{each:.3f}" if scores.boxes else "" for each in (scores.map50, scores.map50_95)]
        rows.append([name, 1000 * took / len(photos), f"{took / our_time:.1f}x", *maps])
    print_table(
        f"{title}: {len(photos)} photos, {scores.boxes} boxes, "
        f"{card.architecture.title} at reductions {reductions}",
        ["", "ms a photo", "Time against ours", "mAP50", "mAP50-95"],
        rows,
    )
    project.close()


def run_ours(project: Project, model: Model, detector: Detector, photos: list[Photo]) -> Timed:
    """As the survey job does it, storing in the database included."""
    predictor = Predictor(project, model, detector)
    predictor.run(photos[: detector.runtime.lanes])
    took = seconds(lambda: predictor.run(photos))
    with project.reading() as db:
        found = predictions_of(db, model.id, [photo.id for photo in photos])
    return took, [found[photo.id] for photo in photos]


def run_peer(predict: Predict, photos: list[Photo], *, warm_up: bool = True) -> Timed:
    if warm_up:
        predict(photos[0])
    found: list[Boxes] = []
    return seconds(lambda: found.extend(map(predict, photos))), found


def train_on(source: Path, folder: Path) -> str:
    lineside(folder / "thermal", "import", source, "--ignore", "DontCare")
    recipe = ("--from", "scratch", "--size", "n", "--minutes", 10)
    return lineside(folder / "thermal", "train", *recipe)["model"]


def peak_memory(folder: Path) -> None:
    """With random weights. The peak comes in the first windows, so long runs are cut short."""
    flight = folder / "large"
    flight.mkdir()
    for number in range(4):
        noise = torch.randint(256, (650, 850, 3), dtype=torch.uint8).numpy()
        cv2.imwrite(str(flight / f"{number}.jpg"), cv2.resize(noise, (8500, 6500)))
    lineside(folder / "memory", "import", flight)
    rows = []
    for architecture in (FAMILIES["c5ls"], FAMILIES["sr-yolo"]):
        peaks = []
        for reductions in ((4, 16), (1,)):
            file = folder / "random.safetensors"
            scale = WorkingScale(passes={8500: reductions})
            card = ModelCard(architecture=architecture, classes=("insulator",), scale=scale)
            save_model(file, Network(architecture, 1), card)
            command = [*APP, "predict", "--project", str(folder / "memory"), "--model", str(file)]
            peaks.append(peak_bytes([*command, "--device", "cpu"]) / 1e9)
        rows.append([architecture.title, *peaks])
    header = ["Model", "At reductions 4 and 16", "At native size"]
    print_table("Peak memory of `lineside predict` on 55 MP photos, GB", header, rows)


def peak_bytes(command: list[str]) -> int:
    """Until the command ends, or has had `MEMORY_SECONDS` on each core."""
    process, peak = psutil.Popen(command, stdout=subprocess.DEVNULL), 0
    with suppress(psutil.NoSuchProcess):
        while (
            process.poll() is None
            and process.cpu_times().user < MEMORY_SECONDS * psutil.cpu_count()
        ):
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
        process.kill()
    if process.wait() == 1:
        raise RuntimeError("The prediction failed.")
    return peak


if __name__ == "__main__":
    main()
