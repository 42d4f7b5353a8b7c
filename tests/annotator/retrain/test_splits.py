from dataclasses import fields, replace
from datetime import datetime, timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.workflows.retrain.kinship import Kinship
from annotator.workflows.retrain.splits import assign_splits, safe_to_learn
from detector.likeness import LENGTH
from storage.photos.records import Photo

NOON = datetime(2026, 5, 1, 12)


def photo(number, *, second=None, name=None, split=None):
    name = name or f"{number}-{number * 7}.jpg"
    known = {
        "id": number,
        "survey_id": 1,
        "fingerprint": np.random.default_rng(number).bytes(16).hex(),
        "path": f"/flight/{name}",
        "name": name,
        "taken_at": None if second is None else NOON + timedelta(seconds=second),
        "split": split,
    }
    return Photo(**{field.name: known.get(field.name) for field in fields(Photo)})


def kinship_of(photos, looks_like=None):
    seeds = {each.id: (looks_like or {}).get(each.id, each.id) for each in photos}
    rngs = {each: np.random.default_rng(seed) for each, seed in seeds.items()}
    return Kinship(photos, {each: rng.integers(-99, 99, LENGTH) for each, rng in rngs.items()})


def split(photos, preset="85:15", *, looks_like=None, barred=(), empty=()):
    """The ids that are learnt, and each photo's split."""
    kinship = kinship_of(photos, looks_like)
    with_boxes = {each.id for each in photos} - set(empty)
    splits = assign_splits(
        photos, kinship, preset, with_boxes=with_boxes, barred=barred, seen_by_rival=()
    )
    return safe_to_learn(splits, kinship), splits


def ids(splits, name):
    return {each for each, given_name in splits.items() if given_name == name}


@pytest.mark.parametrize(("preset", "counts"), [("85:15", [68, 12, 0]), ("5:2:1", [50, 20, 10])])
def test_the_shares(preset, counts):
    _, splits = split([photo(n) for n in range(80)], preset)
    assert [len(ids(splits, name)) for name in ("train", "val", "test")] == counts


def test_six_photos_of_one_short_flight_train_and_score():
    learnt, splits = split([photo(n, second=2 * n) for n in range(6)])
    assert (learnt, ids(splits, "val")) == ({0, 1, 2, 3}, {5})


def test_six_copies_of_one_view_all_train_and_none_scores():
    learnt, splits = split([photo(n) for n in range(6)], looks_like=dict.fromkeys(range(6), 0))
    assert (len(learnt), ids(splits, "val")) == (6, set())


def test_a_long_flight_is_cut_once_with_a_gap():
    learnt, splits = split([photo(n, second=2 * n) for n in range(100)])
    assert (learnt, ids(splits, "val")) == (set(range(80)), set(range(85, 100)))


@pytest.mark.parametrize(
    "names",
    [
        ("mast.jpg", "mast_rain.jpg"),
        ("mast-snow_fog.jpg", "mast_fog2.png"),
        ("mast_jpg.rf.0a1b.jpg", "mast_jpg.rf.ff3c.jpg"),
        ("DJI_0009.JPG", "DJI_0010.JPG"),
    ],
)
def test_kin_by_name(names):
    photos = [photo(n, name=name) for n, name in enumerate([*names, "terrain.jpg", "ter.jpg"])]
    kinship = kinship_of(photos)
    assert [kinship.close[n] for n in range(4)] == [{1}, {0}, set(), set()]


def test_imported_splits_are_kept_and_validation_is_taken_from_train_only_if_missing():
    photos = [photo(n, split="test" if n < 10 else "train") for n in range(30)]
    _, splits = split(photos)
    assert ids(splits, "test") == set(range(10)) and len(ids(splits, "val")) == 3
    photos[29] = replace(photos[29], split="val")
    assert split(photos)[1] == {each.id: each.split for each in photos}


def test_what_the_starting_model_has_seen_and_its_near_copies_never_validate():
    photos = [photo(n) for n in range(20)]
    _, splits = split(photos, barred=range(17), looks_like={17: 0})
    assert ids(splits, "val") == {18, 19}


def test_both_sides_get_a_box_when_boxes_are_rare():
    learnt, splits = split([photo(n) for n in range(40)], empty=range(2, 40))
    assert len(learnt & {0, 1}) == len(ids(splits, "val") & {0, 1}) == 1


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(0, 9999), st.integers(6, 60), st.integers(0, 60))
@pytest.mark.slow
def test_splits_stay_put_and_no_kin_straddle_them(seed, first, added):
    rng = np.random.default_rng(seed)
    seconds = rng.choice([2, 2, 4, 60], first + added).cumsum().tolist()
    photos = [photo(int(n), second=seconds[n]) for n in rng.permutation(first + added)]
    looks_like = {int(n): int(rng.integers(first)) for n in rng.integers(first + added, size=4)}
    _, before = split(photos[:first], looks_like=looks_like)
    photos = [replace(each, split=before.get(each.id)) for each in photos]
    learnt, after = split(photos, looks_like=looks_like)

    assert learnt
    if ids(before, "val"):
        assert before.items() <= after.items()
    for held in ids(after, "val"):
        for taught in learnt:
            assert looks_like.get(held, held) != looks_like.get(taught, taught)
            assert abs(held - taught) > 1 or abs(seconds[held] - seconds[taught]) > 10
