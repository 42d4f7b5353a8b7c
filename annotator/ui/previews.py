"""The Weather tab's previews as two layers of HTML: pictures at once, predictions when ready."""

from html import escape

import numpy as np

from annotator.workflows.crops import as_data_url
from annotator.workflows.weather.previews import ORIGINAL, View
from detector.boxes import Boxes
from detector.matching import Verdict, judge
from detector.weather import WeatherMix


def picture_layer(view: View, mix: WeatherMix) -> str:
    boxes = _rectangles(view.place.truth.boxes.xyxy, "truth")
    tiles = []
    for condition, pixels in view.previews(mix).items():
        height, width = pixels.shape[:2]
        picture = f'<image href="{as_data_url(pixels)}" width="{width}" height="{height}"/>'
        left_out = condition not in (ORIGINAL, *mix.conditions)
        tiles.append(_tile(view, picture + boxes, condition + " (left out)" * left_out))
    return "".join(tiles)


def prediction_layer(view: View, found: list[Boxes]) -> str:
    return "".join(
        _tile(view, _rectangles(boxes.xyxy, "prediction"), _outcome(view, boxes)) for boxes in found
    )


def heading(view: View, mix: WeatherMix) -> str:
    photo = f'<a href="/?photo={view.photo.id}">{escape(view.photo.name)}</a>'
    size = "at full size" if view.reduction == 1 else f"{view.reduction:g} times smaller"
    return (
        f'<p class="muted">{photo} Place {view.index + 1} of {len(view.places)}, {size}. '
        f"{mix.share:.0%} of training pictures get weather.</p>"
    )


def _outcome(view: View, found: Boxes) -> str:
    if not view.done:
        return f"{len(found)} predicted"
    verdicts = judge(found, view.place.truth)
    matches = np.count_nonzero(verdicts.of_boxes == Verdict.MATCH)
    wrong = np.count_nonzero(verdicts.of_predictions != Verdict.IGNORED) - matches
    return f"{matches} of {len(verdicts.of_boxes)} found" + f", {wrong} wrong" * bool(wrong)


def _tile(view: View, content: str, caption: str) -> str:
    height, width = view.place.pixels.shape[:2]
    return (
        f'<figure><figcaption>{caption}</figcaption><svg viewBox="0 0 {width} {height}" '
        f'aria-hidden="true">{content}</svg></figure>'
    )


def _rectangles(xyxy: np.ndarray, kind: str) -> str:
    return "".join(
        f'<rect class="{kind}" x="{x1:.1f}" y="{y1:.1f}" '
        f'width="{x2 - x1:.1f}" height="{y2 - y1:.1f}"/>'
        for x1, y1, x2, y2 in xyxy
    )
