from functools import reduce

import numpy as np
import pytest
import torch
from torch.nn import functional

from detector.suspects.dinov2 import block_of
from detector.suspects.encoders import pool_insulator
from detector.suspects.ranking import suspicion

NONE = np.zeros((0, 16))
# At right angles to one another, and each spread over all features.
AXES = 2.0 * reduce(np.kron, [[[1, 1], [1, -1]]] * 4)[1:]


def noise(count, seed=0):
    return np.random.default_rng(seed).normal(size=(count, 16))


def first(scores, count):
    return set(np.argsort(-scores)[:count].tolist())


@pytest.fixture
def survey():
    """Two makes of insulator. Rows 0-4 are odd in one way, and rows 5-9 in another."""
    rows = noise(200) + np.where(np.arange(200)[:, None] % 2, AXES[0], -AXES[0])
    rows[:5] = noise(5, 1) + AXES[1]
    rows[5:10] = noise(5, 2) + AXES[2]
    return rows


def test_without_examples_the_odd_come_first_though_each_was_seen_five_times(survey):
    assert first(suspicion(survey, NONE, NONE), 10) == set(range(10))


def test_a_crop_marked_sound_sends_its_look_alikes_back(survey):
    early = first(suspicion(survey, NONE, AXES[1:2]), 40)
    assert early & set(range(10)) == set(range(5, 10))


def test_one_defective_example_brings_its_kind_first(survey):
    assert first(suspicion(survey, noise(1, 3) + AXES[1], NONE), 5) == set(range(5))


@pytest.mark.parametrize("count", [0, 1, 2, 3, 4100])
@pytest.mark.parametrize("defective", [NONE, np.ones((1, 16))])
def test_identical_crops_in_any_number_get_finite_scores(count, defective):
    assert np.isfinite(suspicion(np.ones((count, 16)), defective, NONE)).sum() == count


def test_the_ground_behind_a_slanting_insulator_does_not_count():
    y, x = np.indices((12, 12))
    on_insulator = (abs(x - y) <= 2)[..., None]
    over_grass, over_snow = (np.where(on_insulator, AXES[0], AXES[ground]) for ground in (1, 2))
    assert pool_insulator(over_grass) == pytest.approx(pool_insulator(over_snow))


def test_a_block_computes_what_the_paper_writes_out():
    torch.manual_seed(0)
    shapes = {f"attention.attention.{name}": (384, 384) for name in ("query", "key", "value")}
    shapes |= {"attention.output.dense": (384, 384), "mlp.fc1": (1536, 384), "mlp.fc2": (384, 1536)}
    shapes |= {"norm1": (384,), "norm2": (384,)}
    weights = {f"layer_scale{number}.lambda1": torch.randn(384) for number in (1, 2)}
    for name, shape in shapes.items():
        weights[f"{name}.weight"] = torch.randn(shape) / (1 if "norm" in name else 20)
        weights[f"{name}.bias"] = torch.randn(shape[0]) / 20

    def layer(name, x):
        weight, bias = weights[f"{name}.weight"], weights[f"{name}.bias"]
        if "norm" in name:
            return functional.layer_norm(x, (384,), weight, bias, 1e-6)
        return x @ weight.T + bias

    tokens = torch.randn(5, 384)
    query, key, value = (
        layer(f"attention.attention.{name}", layer("norm1", tokens)).view(5, 6, 64).transpose(0, 1)
        for name in ("query", "key", "value")
    )
    attended = ((query @ key.mT / 8).softmax(-1) @ value).transpose(0, 1).flatten(1)
    x = tokens + weights["layer_scale1.lambda1"] * layer("attention.output.dense", attended)
    hidden = functional.gelu(layer("mlp.fc1", layer("norm2", x)))
    expected = x + weights["layer_scale2.lambda1"] * layer("mlp.fc2", hidden)
    with torch.inference_mode():
        assert torch.allclose(block_of(weights).eval()(tokens[None])[0], expected, atol=1e-3)
