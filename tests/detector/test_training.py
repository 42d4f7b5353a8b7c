import cv2
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from detector.architecture import FAMILIES
from detector.boxes import Boxes, Truth, as_xyxy, covered
from detector.errors import DetectorError
from detector.networks.network import Network
from detector.training.batches import stream_batches
from detector.training.criterion import Criterion
from detector.training.patches import Patch, choose_windows
from detector.training.pictures import EVERY_CLASS, PictureMaker
from detector.training.recipe import RECIPES, Recipe, Variety
from detector.training.trainer import Trainer
from detector.weather import WeatherMix

C5LS = FAMILIES["c5ls"].but(size="n")
CPU = torch.device("cpu")
BAR = [20, 30, 80, 54]


def white_bar(folder, truth, name="bar"):
    pixels = np.zeros((100, 150, 3), np.uint8)
    pixels[BAR[1] : BAR[3], BAR[0] : BAR[2]] = 255
    cv2.imwrite(str(folder / f"{name}.png"), pixels)
    return Patch(folder / f"{name}.png", truth)


def pictures_of(patches, variety, count, side=128):
    maker = PictureMaker(patches, side, variety, WeatherMix(share=0))
    return [maker.make(np.random.default_rng(seed)) for seed in range(count)]


def painted(rows, side=128, grow=0):
    mask = np.zeros((side, side), bool)
    for row in rows:
        left, top, right, bottom = np.rint(np.add(row[1:], [-grow, -grow, grow, grow])).clip(0)
        mask[int(top) : int(bottom), int(left) : int(right)] = True
    return mask


@pytest.mark.parametrize("recipe", ["lineside", "general"])
def test_labels_follow_the_pixels_through_every_augmentation(tmp_path, recipe):
    patch = white_bar(tmp_path, Truth(Boxes.of(BAR)))
    # False colours may invert the bar, and move nothing.
    variety = RECIPES[recipe].variety.model_copy(update={"false_colour": 0})
    pictures = pictures_of([patch], variety, 150)
    for picture in pictures:
        white = picture.pixels.min(axis=2) > 130
        assert white[painted(picture.boxes, grow=-1.5)].all()
        assert not white[~painted(picture.boxes + picture.unknown, grow=1.5)].any()
    assert sum(len(picture.boxes) for picture in pictures) > len(pictures)


def test_ignore_regions_and_later_classes_are_unknown(tmp_path):
    truth = Truth(Boxes.of(), ignored_xyxy=as_xyxy(BAR), unlabelled_classes=frozenset({1}))
    for picture in pictures_of([white_bar(tmp_path, truth)], Variety(), 20):
        ignored = [row for row in picture.unknown if row[0] == EVERY_CLASS]
        later = [row for row in picture.unknown if row[0] == 1]
        assert not (picture.pixels.min(axis=2) > 130)[~painted(ignored, grow=1.5)].any()
        assert (picture.pixels[~painted(later)] == 114).all()


def test_many_empty_photos_do_not_crowd_out_the_boxes(tmp_path):
    patches = [white_bar(tmp_path, Truth(Boxes.of(BAR)))]
    patches += [white_bar(tmp_path, Truth(Boxes.of()), "empty")] * 200
    pictures = pictures_of(patches, Variety(zoom=(1, 1), mosaic=0), 200, side=96)
    assert 0.55 < np.mean([bool(picture.boxes) for picture in pictures]) < 0.9


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(0, 9999), st.integers(0, 40))
def test_windows_hold_every_box_and_rejection_whole(seed, count):
    rng = np.random.default_rng(seed)
    corners = rng.uniform(0, (1800, 1300), (count, 2))
    xyxy = np.hstack([corners, corners + rng.uniform(3, 200, (count, 2))])
    truth = Truth(Boxes.of(xyxy[::2]), background_xyxy=xyxy[1::2])
    windows = as_xyxy(choose_windows((2000, 1500), truth, 256, seed))
    assert (covered(xyxy, windows).max(axis=1) > 0.99).all()
    assert np.allclose(covered(windows, as_xyxy((0, 0, 2000, 1500))), 1)


@pytest.mark.slow
def test_worker_processes_make_the_same_batches(tmp_path):
    patches = [white_bar(tmp_path, Truth(Boxes.of(BAR)))]
    maker = PictureMaker(patches, 64, Variety(), WeatherMix())
    here, there = (
        next(stream_batches(maker, size=4, seed=1, first_step=7, workers=count)) for count in (0, 1)
    )
    assert here["pixels"].shape == (4, 64, 64, 3)
    assert all(torch.equal(here[name], there[name]) for name in here)


def one_box_batch(unknown):
    box = {"batch_idx": [0.0], "cls": [0.0], "bboxes": [[0.25, 0.25, 0.5, 0.5]]}
    return {name: torch.tensor(rows) for name, rows in (box | {"unknown": [unknown]}).items()}


def test_nothing_is_taught_of_a_class_where_it_is_unknown():
    criterion = Criterion(Network(C5LS.but(heads=(3,)), 2), 64)
    scores = torch.zeros(1, 2, 64, requires_grad=True)
    batch = one_box_batch([[EVERY_CLASS, 32.0, 32, 64, 64], [1, 0, 0, 64, 16]])
    criterion.losses(torch.zeros(1, 64, 64), scores, batch).sum().backward()
    expected = np.ones((2, 8, 8), bool)
    expected[:, 4:, 4:] = expected[1, :2] = False
    assert np.array_equal(scores.grad.view(2, 8, 8) != 0, expected)


def test_nwd_is_measured_in_pixels():
    criterion = Criterion(Network(C5LS.but(box_loss="nwd"), 1), 64)
    target = torch.tensor([[[0.0, 0, 2, 2]]])
    one = torch.ones(1, 1, 1)
    shifted = target + torch.tensor([0.8, 0, 0.8, 0])
    strides = torch.tensor([[16.0]])
    arguments = (shifted, torch.ones(1, 2), target, one, one.sum(), one[0] > 0, None, strides)
    # 0.8 cells of 16 px are NWD's constant, 12.8 px.
    assert criterion.bbox_loss(torch.zeros(1, 1, 64), *arguments)[0] == pytest.approx(
        1 - np.exp(-1)
    )


@pytest.fixture
def new_trainer(tmp_path):
    patches = [white_bar(tmp_path, Truth(Boxes.of(BAR)))]

    def make(network=None):
        pictures = PictureMaker(patches, 64, Variety(), WeatherMix(share=0))
        return Trainer(network or Network(C5LS, 1), pictures, Recipe(), CPU, fine_tuning=False)

    return make


@pytest.mark.slow
def test_a_restored_trainer_takes_the_very_same_steps(new_trainer, tmp_path):
    first, second = new_trainer(), new_trainer()
    first.step(0.1)
    first.save(tmp_path / "checkpoint")
    second.restore(tmp_path / "checkpoint")
    for schedule in (0.2, 0.3):
        assert torch.equal(first.step(schedule), second.step(schedule))
    theirs = second.averaged.named_weights()
    assert all(torch.equal(t, theirs[name]) for name, t in first.averaged.named_weights().items())


def short_of_memory(room):
    def check(_layer, inputs):
        if len(inputs[0]) > room:
            raise torch.OutOfMemoryError("CUDA out of memory.")

    network = Network(C5LS, 1)
    network.layer("sppf").register_forward_pre_hook(check)
    return network


@pytest.mark.slow
def test_the_batch_shrinks_until_it_fits(new_trainer):
    trainer = new_trainer(short_of_memory(room=3))
    assert trainer.step(0).isfinite().all()
    assert (trainer.batch_size, trainer.pictures_seen) == (2, 2)
    with pytest.raises(DetectorError, match="does not fit in memory"):
        new_trainer(short_of_memory(room=0)).step(0)
