"""The curves of runs: one run as it goes, and several side by side."""

from collections.abc import Sequence

import gradio as gr
import plotly.graph_objects as go

from annotator.ui.page import SERIES_COLOURS, Page, figure
from annotator.workflows.retrain.runs import Reading, Run, load_run, run_folders

_MAPS = {"map50": "mAP@0.5", "map50_95": "mAP@0.5:0.95"}
_LOSSES = {"box": "box position", "class": "what it is", "dfl": "box edges"}
_CURRENT = {"color": "#94a3b8", "dash": "dash", "width": 1.5}


def run_figures(runs: Sequence[Run]) -> list[go.Figure]:
    """Both mAPs, the P-R curve and the losses. A lone run is shown beside the model before."""
    baseline = runs[0].baseline if len(runs) == 1 else None
    plots = [_map_figure(runs, key, baseline) for key in _MAPS]
    return [*plots, _precision_recall_figure(runs, baseline), _loss_figure(runs)]


def curve_plots() -> list[gr.Plot]:
    with gr.Row(elem_classes="curves"):
        return [gr.Plot(show_label=False, min_width=380) for _ in range(4)]


def build_comparison(page: Page) -> None:
    chosen = gr.Dropdown(label="Runs to compare", multiselect=True, choices=[])
    plots = curve_plots()

    def offer(before: list[str] | None) -> gr.Dropdown:
        runs = [load_run(page.project, folder) for folder in run_folders(page.project)]
        choices = [(run.title, run.folder) for run in runs if run.points]
        return gr.Dropdown(choices=choices, value=before or [value for _, value in choices[-2:]])

    def draw(folders: list[str]) -> list[go.Figure]:
        return run_figures([load_run(page.project, folder) for folder in folders])

    page.on_show(offer, chosen, chosen)
    chosen.change(draw, chosen, plots, show_progress="hidden")


def _figure(title: str, x_title: str, y_title: str = "") -> go.Figure:
    # The style sheet fits their height to the window.
    plot = figure(title, x_title, y_title, height=None)
    legend = {"x": 1, "xanchor": "right", "y": 1.02, "yanchor": "bottom"}
    return plot.update_layout(showlegend=True, legend=legend, xaxis_rangemode="tozero")


def _line(index: int) -> dict[str, object]:
    return {"color": SERIES_COLOURS[index % len(SERIES_COLOURS)], "width": 2.5}


def _map_figure(runs: Sequence[Run], key: str, baseline: Reading | None) -> go.Figure:
    plot = _figure(_MAPS[key], "minutes").update_yaxes(range=[0, 1.03])
    for index, run in enumerate(runs):
        scored = [point for point in run.points if point.reading]
        minutes = [point.minutes for point in scored]
        values = [getattr(point.reading, key) for point in scored]
        plot.add_scatter(
            x=minutes, y=values, name=run.name, line=_line(index), mode="lines+markers"
        )
        if baseline:
            level = [getattr(baseline, key)] * 2
            span = [0, max(minutes, default=1)]
            plot.add_scatter(x=span, y=level, name="model before", line=_CURRENT, mode="lines")
    return plot


def _precision_recall_figure(runs: Sequence[Run], baseline: Reading | None) -> go.Figure:
    plot = _figure("Precision and recall", "recall: share found", "precision: share right")
    latest = [
        (run.name, run.points[-1].reading, _line(i)) for i, run in enumerate(runs) if run.points
    ]
    for name, reading, line in [*latest, ("model before", baseline, _CURRENT)]:
        if reading:
            plot.add_scatter(
                x=reading.recall, y=reading.precision, name=name, line=line, mode="lines"
            )
    return plot.update_xaxes(range=[0, 1.02]).update_yaxes(range=[0, 1.03])


def _loss_figure(runs: Sequence[Run]) -> go.Figure:
    plot = _figure("Training losses", "minutes").update_yaxes(rangemode="tozero")
    if len(runs) == 1:
        lines = [(name, runs[0], [key]) for key, name in _LOSSES.items()]
    else:
        lines = [(run.name, run, list(_LOSSES)) for run in runs]
    for index, (name, run, keys) in enumerate(lines):
        minutes = [point.minutes for point in run.points]
        values = [sum(point.losses[key] for key in keys) for point in run.points]
        plot.add_scatter(x=minutes, y=values, name=name, line=_line(index), mode="lines+markers")
    return plot
