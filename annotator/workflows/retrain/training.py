"""Start, resume and finish a run. Importing this needs no torch; calling it does."""

from typing import Any

from annotator.errors import WorkflowError, explain
from annotator.jobs.priority import Background
from annotator.jobs.progress import SILENT, Progress
from annotator.workflows.models import add_model_file
from annotator.workflows.promotion import judge_new_model
from annotator.workflows.retrain.clock import Clock, StoppedEarlyError
from annotator.workflows.retrain.runs import BEST, CHECKPOINT, Run, Settings, latest_run, new_run
from storage.project import Project

JOB = "train"
_NOTHING_LEARNT = {
    "model": None,
    "map50": None,
    "promoted": False,
    "sentence": "The run was stopped while it was getting ready, so nothing has changed.",
}


def retrain(
    project: Project, settings: Settings, *, began: float | None = None, progress: Progress = SILENT
) -> dict[str, Any]:
    """Train, score beside the active model, and take its place if better.

    The budget counts from the wall-clock time `began`.
    """
    return _carry_out(project, new_run(project, settings), began, progress)


def resume(
    project: Project, *, began: float | None = None, progress: Progress = SILENT
) -> dict[str, Any]:
    run = latest_run(project)
    if run is None or not can_resume(project, run):
        raise WorkflowError("There is no unfinished run to resume.")
    return _carry_out(project, run, began, progress)


def can_resume(project: Project, run: Run) -> bool:
    return run.phase != "done" and run.file(project, CHECKPOINT).exists()


def _carry_out(
    project: Project, run: Run, began: float | None, progress: Progress
) -> dict[str, Any]:
    clock = Clock(run, began)
    progress.update(0, 0, "Getting ready")
    from annotator.workflows.retrain.session import Session

    run.phase, run.cause, run.outcome = "running", "", {}
    if run.plan:
        run.save(project)
    try:
        session = Session(project, run, clock, Background(project, progress))
        _drop_older_checkpoints(project, run)
        session.learn()
        scored_ids = [example.photo.id for example in session.prepared.validation]
        run.outcome = _conclude(project, run, session.prepared.plan.class_ids, scored_ids, progress)
        run.phase = "done" if run.schedule >= 1 else "stopped"
    except StoppedEarlyError:
        run.phase, run.outcome = "stopped", _NOTHING_LEARNT
    except Exception as error:
        run.phase, run.cause = "failed", explain(error)
        raise
    finally:
        # What was refused before it had a plan was never a run.
        if run.plan:
            run.seconds = clock.seconds
            run.save(project)
    if run.phase == "done":
        run.file(project, CHECKPOINT).unlink()
        run.file(project, BEST).unlink()
    return run.outcome


def _conclude(
    project: Project, run: Run, class_ids: list[int], scored_ids: list[int], progress: Progress
) -> dict[str, Any]:
    best = run.file(project, BEST)
    if not best.exists():
        raise StoppedEarlyError
    model = add_model_file(project, best, name=run.name, class_ids=class_ids)
    return judge_new_model(
        project, model, scored_ids, device=run.settings.device, progress=progress
    )


def _drop_older_checkpoints(project: Project, run: Run) -> None:
    """Only the latest run can be resumed, and a checkpoint is ten times the size of a model."""
    for name in (CHECKPOINT, BEST):
        for file in set(project.folder.glob(f"runs/*/{name}")) - {run.file(project, name)}:
            file.unlink()
