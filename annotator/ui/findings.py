"""The Findings tab: the table, the map, each survey's progress, and the report."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, get_args

import gradio as gr

from annotator.jobs.workers import job_state, start_job, stop_job
from annotator.templates import render
from annotator.ui.page import LIVE, Page, job_status, plainly
from annotator.workflows import report
from annotator.workflows.findings import overview
from annotator.workflows.findings.flightmap import lay_out_map
from storage.findings import OUTSTANDING, SEVERITIES, State
from storage.project import Project

ALL_SURVEYS = ("All surveys", 0)
ANY_DEFECT = ("Any defect", "")
STATES = {
    "Open or confirmed": OUTSTANDING,
    **{state.capitalize(): (state,) for state in get_args(State)},
    "Any state": (),
}


def build(page: Page) -> None:
    project = page.project
    with gr.Row(equal_height=True, elem_id="findings-filters"):
        survey = _choice("Survey", [ALL_SURVEYS], scale=3)
        state = _choice("State", [(name, name) for name in STATES])
        severities = [(name.capitalize(), level) for level, name in reversed(SEVERITIES.items())]
        severity = _choice("Severity", [("Any severity", 0), *severities])
        defect = _choice("Defect", [ANY_DEFECT])
        text = gr.Textbox(
            label="Search", placeholder="Mast, note, photo, #12", container=False, scale=3
        )
        make_report = gr.Button("Make report", variant="primary", scale=0, min_width=140)
        stop = gr.Button("Stop", scale=0, min_width=140, visible=False)
    report_status = gr.HTML(elem_id="report-status")
    with gr.Row():
        with gr.Column(scale=4, min_width=560):
            table = gr.HTML(js_on_load=_script("table"), elem_id="findings-table")
        with gr.Column(scale=3, min_width=440):
            flight = gr.HTML(js_on_load=_script("map"), elem_id="findings-map")
    filters = [survey, state, severity, defect, text]

    def turn_page(event: gr.EventData, *chosen: Any) -> str:
        return partial(_table, number=int(event.page))(project, *chosen)

    shown = page.on_show(partial(_choices, project), [survey, defect], [survey, defect])

    def keep(output: Any, handler: Callable[..., Any], inputs: Any, *triggers: Any) -> None:
        shown.then(partial(handler, project), inputs, output, **LIVE)
        gr.on(list(triggers), partial(handler, project), inputs, output, **LIVE)

    keep(table, _table, filters, *(each.change for each in filters))
    gr.on([table.click, table.submit], turn_page, filters, table, **LIVE)
    keep(flight, _map, survey, survey.change, table.submit)

    timer = gr.Timer(0.4, active=False)
    watched = [report_status, make_report, stop, timer]
    keep(watched, _report, None, timer.tick)
    make_report.click(plainly(partial(_start_report, project)), survey, watched, **LIVE)
    stop.click(partial(stop_job, project, report.JOB))


def _choice(label: str, choices: list[tuple[str, Any]], scale: int = 2) -> gr.Dropdown:
    return gr.Dropdown(
        choices, label=label, container=False, filterable=False, scale=scale, min_width=130
    )


def _script(module: str) -> str:
    attach = "({ attach }) => attach({ element, trigger, watch })"
    return f"import('/ui/findings/{module}.js').then({attach})"


def _choices(project: Project, survey_id: int, defect: str) -> tuple[gr.Dropdown, gr.Dropdown]:
    with project.reading() as db:
        names = overview.survey_names(db)
    surveys = [ALL_SURVEYS, *((name, each) for each, name in names.items())]
    defects = [ANY_DEFECT, *((name, name) for name in overview.defects_to_filter_by(project))]
    return (
        gr.update(choices=surveys, value=survey_id if survey_id in names else 0),
        gr.update(choices=defects, value=defect if (defect, defect) in defects else ""),
    )


def _table(
    project: Project,
    survey_id: int,
    state: str,
    severity: int,
    defect: str,
    text: str,
    number: int = 0,
) -> str:
    wanted = overview.Filter(survey_id, STATES[state], severity, defect, text or "")
    listed = overview.findings_page(project, wanted, number)
    unfiltered = (
        listed.total or overview.findings_page(project, overview.Filter(survey_id), 0).total
    )
    return render("table.html", page=listed, any_findings=bool(unfiltered))


def _map(project: Project, survey_id: int) -> str:
    flyover = overview.fly_over(project, survey_id)
    flight = lay_out_map(flyover.flights, flyover.alerts)
    return render("flight.html", survey_id=survey_id, flyover=flyover, map=flight, linked=True)


def _start_report(project: Project, survey_id: int) -> tuple[Any, ...]:
    out = report.kept_in(project) / f"{datetime.now():%Y-%m-%d_%H%M%S}"
    start_job(project, report.JOB, partial(report.write_report, out=out, survey_id=survey_id))
    return _report(project)


def _report(project: Project) -> tuple[Any, ...]:
    state = job_state(project, report.JOB)
    running = state.phase == "running"
    status = job_status(state)
    out = Path(state.result.get("folder", ""))
    # The command line may have written it anywhere; only the window's own are served.
    if state.phase == "done" and out.parent == report.kept_in(project):
        made_at = datetime.fromtimestamp(state.started)
        status = render("ready.html", **state.result, name=out.name, made_at=made_at)
    return (
        status,
        gr.Button(visible=not running),
        gr.Button(visible=running),
        gr.Timer(active=running),
    )
