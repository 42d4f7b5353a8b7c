"""Scores and comparisons of models, as HTML and as a plot."""

from collections.abc import Sequence
from html import escape

import plotly.graph_objects as go

from annotator.ui.page import SERIES_COLOURS, figure, notice, table
from annotator.wording import counted
from annotator.workflows.compare import Comparison, Contrast, Places
from annotator.workflows.evaluate import ScoreSheet
from annotator.workflows.promotion import LEAST_GAIN, verdict
from detector.scoring import ENOUGH_BOXES, SIZES, Figures
from storage.models import Model

Shown = Sequence[tuple[Model, ScoreSheet]]

_COLOURS = (SERIES_COLOURS[0], "#94a3b8")
_FIGURE_TITLES = ("Boxes", "mAP50", "mAP50-95", "Precision", "Recall", "F1")
_BACKGROUND = "nothing"


def summary(comparison: Comparison, models: Sequence[Model], shown: Shown) -> str:
    """The verdict, the main figures, and what they rest on."""
    names = " and ".join(f"'{model.name}'" for model in models)
    if not shown:
        return notice(
            f"No done photo with a box is new to '{models[0].name}', and a photo that it trained "
            "on never counts. Mark some new photos as done, or choose a model by eye in Review.",
            "warn",
        )
    lead = ""
    if comparison.contrast:
        gain = comparison.contrast.difference.gain
        tone = "good" if gain >= LEAST_GAIN else "warn" if gain <= -LEAST_GAIN else "info"
        lead = notice(verdict(comparison.contrast.difference, *(m.name for m in models)), tone)
    elif len(models) > 1:
        lead = notice(
            f"No labelled photo is new to both {names}, so they cannot be compared fairly. "
            "The choice is yours.",
            "warn",
        )
    header = ("Model", "mAP50", "mAP50-95", "Found", "Right", "Threshold")
    rows = []
    for model, sheet in shown:
        precision, recall = sheet.at(model.threshold)
        maps = f"{sheet.map50:.3f}", f"{sheet.map50_95:.3f}"
        rows.append(
            [model.name, *maps, f"{recall:.0%}", f"{precision:.0%}", f"{model.threshold:.2f}"]
        )
    return lead + table(header, rows) + _basis(comparison, shown[0][1])


def _basis(comparison: Comparison, sheet: ScoreSheet) -> str:
    whom = "neither model has" if comparison.contrast else "it has not"
    photos = counted(sheet.photos, f"{comparison.group} photo")
    text = f"On {photos} that {whom} trained on, with {counted(sheet.boxes, 'box', 'boxes')}. "
    if sheet.provisional:
        text += f"<b>Provisional:</b> that is fewer than {ENOUGH_BOXES} boxes. "
    if sheet.accepted:
        text += f"<b>Accepted predictions make up {sheet.accepted:,} of them.</b> They flatter "
        text += "the mAP50-95 of the model that made them"
        text += "; the verdict asks only whether they were found. " if comparison.contrast else ". "
    else:
        text += "None of them is an accepted prediction. "
    return (
        f'<p class="muted">{text}</p><p class="muted">Found (recall) is the share of the boxes '
        "that a model finds. Right (precision) is the share of its predictions that are right. "
        "mAP sums up both, from 0 to 1; mAP50-95 also asks for tight boxes.</p>"
    )


def curve_plot(shown: Shown) -> go.Figure:
    plot = figure("Precision and recall", "found (recall)", "right (precision)", height=260)
    for (model, sheet), colour in zip(shown, _COLOURS, strict=False):
        thresholds, precision, recall = zip(*sheet.curve, strict=True) if sheet.curve else [()] * 3
        plot.add_scatter(
            x=recall,
            y=precision,
            customdata=thresholds,
            name=escape(model.name, quote=False),
            mode="lines",
            line={"color": colour, "width": 2.5},
            hovertemplate="threshold %{customdata:.2f}: finds %{x:.0%}, %{y:.0%} right",
        )
        right, found = sheet.at(model.threshold)
        marker = {"color": colour, "size": 12}
        plot.add_scatter(x=[found], y=[right], marker=marker, showlegend=False, hoverinfo="skip")
    shares = {"range": [0, 1.04], "tickformat": ".0%"}
    legend = {"x": 0.02, "y": 0.04, "yanchor": "bottom", "orientation": "v"}
    return plot.update_layout(xaxis=shares, yaxis=shares, showlegend=True, legend=legend)


def changes(contrast: Contrast) -> str:
    """Crops of what differs, each a link to its place in Review."""
    return "".join(
        _crops(title, places)
        for title, places in (
            ("Gained: boxes that only this model finds", contrast.gained),
            ("Lost: boxes that only the other finds", contrast.lost),
            ("New false alarms", contrast.new_false_alarms),
            ("False alarms that are gone", contrast.ended_false_alarms),
        )
        if places.count
    )


def _crops(title: str, places: Places) -> str:
    links = ""
    for place in places.examples:
        xyxy, name = ",".join(map(str, place.xyxy)), escape(place.photo)
        links += (
            f'<a href="/?photo={place.photo_id}&amp;at={xyxy}" title="{name}"><img loading="lazy" '
            f'alt="{name}" src="/api/photos/{place.photo_id}/crop?xyxy={xyxy}&amp;size=280"></a>'
        )
    shown = len(places.examples)
    count = f"{places.count:,}" if shown == places.count else f"first {shown} of {places.count:,}"
    return f'<h4>{title} <span class="muted">{count}</span></h4><div class="crops">{links}</div>'


def breakdown(sheet: ScoreSheet) -> str:
    sizes = {_size_title(name): figures for name, figures in sheet.by_size.items()}
    return (
        f"<h4>By class and size, at a threshold of {sheet.threshold:.2f}</h4>"
        + table(("", *_FIGURE_TITLES), map(_figure_row, [*sheet.by_class.items(), *sizes.items()]))
        + "<h4>Confusion: what each class was taken for</h4>"
        + _confusion(sheet)
    )


def _size_title(name: str) -> str:
    low, high = SIZES[name]
    span = f"under {high}" if not low else f"over {low}" if name == "large" else f"{low} to {high}"
    return f"{name} boxes ({span} px)"


def _figure_row(named: tuple[str, Figures]) -> list[str]:
    name, each = named
    maps = f"{each.map50:.3f}", f"{each.map50_95:.3f}"
    return [
        name,
        f"{each.boxes:,}",
        *maps,
        f"{each.precision:.0%}",
        f"{each.recall:.0%}",
        f"{each.f1:.3f}",
    ]


def _confusion(sheet: ScoreSheet) -> str:
    counts = {(true, predicted): f"{count:,}" for true, predicted, count in sheet.confusion}
    classes = [*sorted({name for pair in counts for name in pair if name}), None]
    return table(
        ("", *(f"taken for {name or _BACKGROUND}" for name in classes)),
        (
            [true or _BACKGROUND, *(counts.get((true, predicted), "–") for predicted in classes)]
            for true in classes
        ),
    )
