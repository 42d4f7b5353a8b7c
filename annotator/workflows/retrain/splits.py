"""Which done photos train, and which are held out to score."""

from collections.abc import Collection, Mapping, Sequence
from typing import Literal

from annotator.workflows.retrain.kinship import Kinship
from storage.photos.records import Photo

SplitPreset = Literal["85:15", "5:2:1"]
HELD_OUT_SHARES: dict[SplitPreset, dict[str, float]] = {
    "85:15": {"val": 0.15},
    "5:2:1": {"val": 2 / 8, "test": 1 / 8},
}


def assign_splits(
    photos: Sequence[Photo],
    kinship: Kinship,
    preset: SplitPreset,
    *,
    with_boxes: Collection[int],
    barred: Collection[int],
    seen_by_rival: Collection[int],
) -> dict[int, str]:
    """A split for every photo, by id. Those that have one keep it.

    The exception is a held-out split that is missing altogether, which is taken from `train`.
    `barred` photos were learnt by the starting model: neither they nor their kin can score.
    """
    splits = {photo.id: photo.split for photo in photos if photo.split}
    training = {photo.id: "train" for photo in photos}
    shares = HELD_OUT_SHARES[preset]
    counted = [
        p.id for p in photos if p.id in with_boxes and (p.split != "test" or "test" in shares)
    ]
    for split, share in shares.items():
        open_splits = {None} if split in splits.values() else {None, "train"}
        movable = [photo for photo in photos if splits.get(photo.id) in open_splits]
        fixed = {each for each, name in splits.items() if name not in {split, *open_splits}}
        avoided = fixed.union(barred)
        free = [p for p in movable if p.id not in avoided and avoided.isdisjoint(kinship.all[p.id])]

        wanted = max(round(share * len(counted)), 1)
        wanted -= sum(splits.get(each) == split for each in counted)

        groups = sorted(kinship.groups(free), key=lambda group: _turn(group, seen_by_rival))
        held = splits | {photo.id: split for photo in _take(groups, wanted, share, with_boxes)}
        # A score is not worth the last box that there is to learn from.
        if not safe_to_learn(training | held, kinship).isdisjoint(with_boxes):
            splits = held
    return training | splits


def safe_to_learn(splits: Mapping[int, str], kinship: Kinship) -> set[int]:
    """The training photos that have no kin among the held-out ones.

    A flight is one chain of overlapping frames, so a gap is left where it is cut. In a flight too
    short to spare that gap, it narrows to the copies and the very next frames.
    """
    training = {each for each, split in splits.items() if split == "train"}
    held_out = splits.keys() - training
    safe = {each for each in training if held_out.isdisjoint(kinship.all[each])}
    if 2 * len(safe) <= len(training):
        return {each for each in training if held_out.isdisjoint(kinship.close[each])}
    return safe


def _turn(group: list[Photo], seen_by_rival: Collection[int]) -> tuple[bool, str]:
    """Fingerprints order the groups at random, but the same way on every machine."""
    return any(p.id in seen_by_rival for p in group), min(p.fingerprint for p in group)


def _take(
    groups: list[list[Photo]], wanted: int, share: float, with_boxes: Collection[int]
) -> list[Photo]:
    """Whole groups holding `wanted` photos with boxes; failing that, the end of a long one."""
    taken: list[Photo] = []
    too_long = []
    for group in groups:
        count = sum(photo.id in with_boxes for photo in group)
        if count > wanted:
            too_long.append(group)
        elif count or int(group[0].fingerprint[-4:], 16) < share * 0x10000:
            taken += group
            wanted -= count
    for photo in reversed(max(too_long, key=len, default=[])):
        if wanted <= 0:
            break
        taken.append(photo)
        wanted -= photo.id in with_boxes
    return taken
