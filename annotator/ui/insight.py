"""Plots of the labels, and of the model's score by scene."""

from html import escape
from typing import Any

import gradio as gr
import numpy as np
import plotly.graph_objects as go

from annotator.jobs.job import Result
from annotator.ui.page import TRUTH_BLUE, Page, figure, notice
from annotator.ui.scoreboard import Scoreboard, rows_of, score_table
from annotator.wording import counted
from annotator.workflows import insight
from annotator.workflows.insight import Census
from detector.challenges import CLUSTER, DISTANT_SHARE

MOST_CLASSES = 15
BINS_PER_DECADE = 6
SCENES = (
    f"Distant: under {DISTANT_SHARE:.2%} of the photo. Truncated: at its edge. "
    f"Dense: {CLUSTER} or more close together. A scene with no box is left out."
)


def build(page: Page) -> None:
    summary = gr.HTML()
    with gr.Row():
        sizes, classes = (gr.Plot(show_label=False, visible=False) for _ in range(2))
    board = Scoreboard(
        page,
        insight.JOB,
        "Score by scene",
        "How the active model does on distant, truncated, dense, and dim or blurred insulators.",
    )
    scenes, table = gr.Plot(show_label=False, visible=False), gr.HTML()
    board.connect(lambda: insight.score_scenes, [], _show_scenes, [scenes, table])
    page.on_show(
        lambda: _show_census(insight.take_census(page.project)), None, [summary, sizes, classes]
    )


def _show_census(census: Census) -> tuple[Any, ...]:
    boxes = len(census.relative_areas)
    if not boxes:
        empty = notice("Mark some photos with boxes as done to see their sizes and classes here.")
        return empty, gr.Plot(visible=False), gr.Plot(visible=False)
    photos = "a sample of " * census.sampled + counted(census.photos, "done photo")
    distant = np.mean(census.relative_areas < DISTANT_SHARE)
    summary = f"{counted(boxes, 'box', 'boxes')} on {photos}, {distant:.0%} of them distant."
    return (
        f'<p class="muted">{summary}</p>',
        gr.Plot(size_plot(census), visible=True),
        gr.Plot(class_plot(census), visible=True),
    )


def size_plot(census: Census) -> go.Figure:
    decades = np.log10(100 * census.relative_areas.clip(1e-8))
    bins, counts = np.unique(np.floor(decades * BINS_PER_DECADE), return_counts=True)
    edges = 10 ** (np.column_stack([bins, bins + 1]) / BINS_PER_DECADE)
    plot = figure("Size of the boxes", "Share of the photo's area", "Boxes")
    plot.add_bar(
        x=((bins + 0.5) / BINS_PER_DECADE).tolist(),
        y=counts.tolist(),
        width=0.9 / BINS_PER_DECADE,
        marker_color=TRUTH_BLUE,
        hovertext=[f"{low:.2g}% to {high:.2g}%" for low, high in edges],
        hoverinfo="y+text",
    )
    ticks = range(-6, 3)
    plot.update_xaxes(tickvals=list(ticks), ticktext=[f"{10.0**tick:g}%" for tick in ticks])
    plot.add_vline(
        np.log10(100 * DISTANT_SHARE),
        line={"dash": "dot", "color": "#7b8594", "width": 1},
        annotation={"text": "← distant", "yanchor": "bottom"},
        annotation_position="top left",
    )
    return plot


def class_plot(census: Census) -> go.Figure:
    ranked = sorted(census.class_counts.items(), key=lambda item: -item[1])
    shown, rest = ranked[:MOST_CLASSES], ranked[MOST_CLASSES:]
    if rest:
        shown.append((f"{len(rest)} more", sum(count for _, count in rest)))
    names, counts = zip(*shown, strict=True)
    plot = figure("Boxes by class", "Boxes")
    plot.add_bar(
        x=counts,
        y=[escape(name, quote=False) for name in names],
        orientation="h",
        width=min(0.2 * len(names), 0.75),
        marker_color=TRUTH_BLUE,
        texttemplate="%{x:,}",
        hoverinfo="x+y",
    )
    return plot.update_yaxes(type="category", range=[len(names) - 0.5, -0.5], showgrid=False)


def _show_scenes(result: Result | None) -> tuple[Any, ...]:
    if not result:
        return gr.Plot(visible=False), ""
    rows = rows_of(result)
    names = [row.name for row in rows]
    plot = figure("Score by scene")
    plot.add_bar(name="mAP50", x=names, y=[row.map50 for row in rows])
    plot.add_bar(name="mAP50-95", x=names, y=[row.map50_95 for row in rows])
    plot.update_traces(texttemplate="%{y:.2f}").update_yaxes(range=[0, 1])
    return gr.Plot(plot, visible=True), score_table(result, "Scene", SCENES)
