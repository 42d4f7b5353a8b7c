"""Where retraining stands, in the user's words."""

from dataclasses import dataclass

from sqlalchemy import func, select

from annotator.jobs.job import JobState
from annotator.jobs.workers import job_state
from annotator.wording import counted
from annotator.workflows.retrain.runs import Run, latest_run
from annotator.workflows.retrain.snapshot import FEWEST_PHOTOS, shortfall
from annotator.workflows.retrain.training import JOB, can_resume
from detector.scoring import ENOUGH_BOXES
from storage.photos.records import counts
from storage.project import Project
from storage.reviews import FINISHED
from storage.schema.labels import reviews
from storage.schema.photos import photos


@dataclass(frozen=True)
class Overview:
    job: JobState
    # None while a new run is still getting ready, so that the last one is not taken for it.
    run: Run | None
    resumable: bool
    # Why there are too few done photos, or nothing.
    shortfall: str

    @property
    def running(self) -> bool:
        return self.job.phase == "running"


def overview(project: Project) -> Overview:
    job, run = job_state(project, JOB), latest_run(project)
    if run and job.phase == "running" and run.phase != "running":
        run = None
    usable = (
        select(photos.c.id)
        .join(reviews)
        .where(reviews.c.status.in_(FINISHED), photos.c.split.is_distinct_from("test"), counts())
        .limit(FEWEST_PHOTOS)
    )
    with project.reading() as db:
        done = db.scalar(select(func.count()).select_from(usable.subquery())) or 0
    resumable = run is not None and job.phase != "running" and can_resume(project, run)
    return Overview(job, run, resumable, shortfall(done))


def facts(run: Run) -> list[tuple[str, str]]:
    """What a run learns from and is scored on, as label and text."""
    if not (plan := run.plan):
        return []
    reductions = sorted({each for passes in plan.scale.passes.values() for each in passes})
    boxes = counted(plan.validation_boxes, "box", "boxes")
    validation = f"{boxes} on {counted(plan.validation_photos, 'photo')}"
    rows = [
        ("Network", f"{plan.architecture.title}, from {plan.start_name or 'scratch'}"),
        ("Learns from", counted(run.training_photos, "photo") if run.training_photos else ""),
        ("Scored on", validation if plan.validation_boxes else "nothing"),
        ("Working scale", " and ".join(f"1/{each:g}" for each in reductions)),
        ("Weather", f"{plan.weather.share:.0%} of pictures"),
        ("Runs on", run.hardware),
        ("Epochs", f"{run.points[-1].epochs:.0f}" if run.points else ""),
    ]
    return [(label, text) for label, text in rows if text]


def caveats(run: Run) -> list[str]:
    """Whatever the curves alone would hide."""
    if not (plan := run.plan):
        return []
    boxes, watched = plan.validation_boxes, run.watched_photos
    said = {
        "The starting model has already seen every photo that could score this run, so only "
        "losses are drawn. Mark some new photos done to get a score.": not boxes,
        f"Scores on under {ENOUGH_BOXES} boxes are provisional.": 0 < boxes < ENOUGH_BOXES,
        f"The live curves use {watched} of the {plan.validation_photos} validation photos; the "
        "final score uses all.": 0 < watched < plan.validation_photos,
        f"{plan.accepted_boxes} of the {boxes} validation boxes are accepted predictions, which "
        "flatter the model that made them. Their exact corners do not decide.": plan.accepted_boxes,
        "Done photos left out for showing much the same as a held-out photo: "
        f"{plan.photos_between}.": plan.photos_between,
        "Done photos left out because they could not be read, or not within this time budget: "
        f"{run.photos_unread}.": run.photos_unread,
    }
    return [sentence for sentence, applies in said.items() if applies]
