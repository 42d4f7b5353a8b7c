import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.random import default_rng

from detector.weather import CONDITIONS, WeatherMix
from tests.factories import scene

PICTURE = scene([[40, 40, 200, 90]], (256, 192))
EFFECTS = sorted({effect for effects in CONDITIONS.values() for effect in effects})


def mix_at(strength, **others):
    return WeatherMix(**dict.fromkeys(EFFECTS, strength) | others)


def change(mix, condition, picture, seed):
    return cv2.subtract(
        picture, mix.render(condition, picture, default_rng(seed)), dtype=cv2.CV_16S
    ).std()


def test_the_default_share_is_the_papers():
    rng, small = default_rng(0), PICTURE[:16, :16]
    changed = [WeatherMix().apply(small, rng) is not small for _ in range(1000)]
    assert np.mean(changed) == pytest.approx(0.4, abs=0.04)


@pytest.mark.parametrize("mix", [WeatherMix(share=0), mix_at(0, share=1)])
def test_no_share_or_no_strength_is_no_weather(mix):
    assert all(mix.apply(PICTURE, default_rng(seed)) is PICTURE for seed in range(20))


def test_an_effect_at_zero_takes_its_combinations_with_it():
    assert WeatherMix(fog=0).conditions == ["Rain", "Snow", "Weak light", "Motion blur"]


@settings(derandomize=True, deadline=None, max_examples=120)
@given(st.sampled_from(list(CONDITIONS)), st.integers(1, 600), st.integers(1, 40), st.floats(0, 1))
def test_any_size_and_strength_gives_a_picture_and_spares_the_input(
    condition, width, height, strength
):
    picture = default_rng(0).integers(0, 256, (height, width, 3), np.uint8)[:, ::-1]
    picture.flags.writeable = False
    result = mix_at(strength).render(condition, picture, default_rng(1))
    assert (result.shape, result.dtype) == (picture.shape, np.uint8)


def test_threads_get_what_their_seeds_say():
    def render(seed):
        return WeatherMix(share=1).apply(PICTURE, default_rng(seed)).tobytes()

    with ThreadPoolExecutor(4) as threads:
        together = list(threads.map(render, range(40)))
    assert together == list(map(render, range(40)))
    assert len(set(together)) > 30


@pytest.mark.parametrize("condition", CONDITIONS)
def test_more_strength_changes_more(condition):
    weak, usual, strong = (
        np.mean([change(mix_at(strength), condition, PICTURE, seed) for seed in range(6)])
        for strength in (0.15, 0.5, 1)
    )
    assert 0 < weak < usual < strong


@pytest.mark.parametrize("condition", CONDITIONS)
def test_a_crop_and_a_large_picture_look_alike(condition):
    tile = PICTURE[20:116, 20:116]
    small, large = (
        np.mean([change(WeatherMix(), condition, np.tile(tile, (n, n, 1)), s) for s in range(12)])
        for n in (2, 8)
    )
    assert small == pytest.approx(large, rel=0.1)


@pytest.mark.parametrize("condition", CONDITIONS)
@pytest.mark.parametrize(("level", "ground"), [(60, 110), (210, 150), (170, 230)])
def test_an_insulator_stays_visible_at_the_default_strength(condition, level, ground):
    picture = np.full((96, 96, 3), ground, np.uint8)
    picture[:, 24:48] = level
    for seed in range(25):
        seen = WeatherMix().render(condition, picture, default_rng(seed))
        contrast = seen[:, 28:44].mean() - seen[:, 52:68].mean()
        assert contrast / (level - ground) > 0.15


def test_motion_blur_leaves_an_object_where_its_box_is():
    picture = np.zeros((64, 64, 3), np.uint8)
    picture[26:39, 26:39] = 255
    for seed in range(40):
        moments = cv2.moments(mix_at(1).render("Motion blur", picture, default_rng(seed))[..., 0])
        centre = moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]
        assert centre == pytest.approx((32, 32), abs=0.75)


@pytest.mark.slow
def test_weather_needs_neither_torch_nor_the_internet(offline, monkeypatch):
    monkeypatch.delenv("NO_ALBUMENTATIONS_UPDATE", raising=False)
    script = (
        "import sys, detector.weather.effects; print({'torch', 'albumentations'} & {*sys.modules})"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert loaded.strip() == "{'albumentations'}"
