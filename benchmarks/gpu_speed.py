"""What `benchmarks.gpu` times, beside stock Ultralytics."""

import os
from concurrent.futures import ThreadPoolExecutor

import cv2

from annotator.workflows.models import resolve_model
from annotator.workflows.predict import Predictor
from annotator.workflows.runtimes import open_detector
from benchmarks.gpu_checks import Bench
from benchmarks.harness import apart, seconds
from benchmarks.prediction_peers import Peers
from benchmarks.training_peer import stock_pictures_a_second
from storage.photos.records import list_photos
from tests.served import lineside


def training(bench: Bench) -> str:
    """Pictures a second once both are warm, with equal size, side and batch."""
    project, steps = bench.project("speed", bench.train), bench.sizes.timed_steps
    trainer, side = bench.trainer(project)

    def learn() -> None:
        # Reading the last losses waits for the device.
        [trainer.step(0.1) for _ in range(steps)][-1].tolist()

    learn()
    ours = steps * trainer.batch_size / seconds(learn)
    trainer.close()
    export, size, batch = bench.folder / "export", bench.sizes.network, trainer.batch_size
    lineside(project.folder, "export", "--format", "yolo", "--out", export)
    stock = apart(stock_pictures_a_second, export, size, side, bench.device, batch, steps)
    return (
        f"Size {size}, {side} px, batch {batch}: {ours:,.0f} pictures a second, "
        f"{ours / stock:.1f}x stock YOLOv8's {stock:,.0f}"
    )


def prediction(bench: Bench) -> str:
    """From file to boxes with the starter's weights, once both are warm."""
    project = bench.project("prediction", bench.test)
    model = resolve_model(project)
    with project.reading() as db:
        photos = list_photos(db)
    predictor = Predictor(project, model, open_detector(project, model, "survey", bench.device))
    peers = Peers(model.file(project.folder), model.class_ids, project.folder, bench.device)

    def from_files() -> None:
        for photo in photos:
            peers.yolo_from_file(photo)

    def decoded_ahead() -> None:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            pictures = pool.map(cv2.imread, [photo.file(project.folder) for photo in photos])
            for photo, bgr in zip(photos, pictures, strict=True):
                peers.yolo_on(photo, bgr, 1)

    predictor.run(photos)
    peers.yolo_from_file(photos[0])
    ours, plain, ahead = (
        1000 * seconds(work) / len(photos)
        for work in (lambda: predictor.run(photos), from_files, decoded_ahead)
    )
    return (
        f"{photos[0].width} x {photos[0].height}: {ours:.0f} ms a photo, "
        f"{plain / ours:.1f}x YOLO.predict's {plain:.0f} ms, "
        f"{ahead / ours:.1f}x its {ahead:.0f} ms with every core decoding ahead for it"
    )
