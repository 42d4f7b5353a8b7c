"""One stretch of training: steps, with curves and checkpoints along the way."""

import math

import torch

from annotator.jobs.progress import SILENT, Progress
from annotator.workflows.retrain.clock import Clock
from annotator.workflows.retrain.cutting import cut_patches
from annotator.workflows.retrain.preparation import prepare
from annotator.workflows.retrain.runs import BEST, CHECKPOINT, Point, Run
from detector.errors import DetectorError
from detector.hardware import describe_device
from detector.modelfile import save_model
from detector.training.criterion import LOSS_NAMES
from storage.files import replacing
from storage.project import Project

POINT_SECONDS = 22
FEWEST_POINTS = 5
# On so few photos an early reading is often just lucky, so later weights win a near tie.
LUCK = 0.02
# Loading two models, storing predictions, and leaving.
CLOSING_SECONDS = 4


class Session:
    """Leaves the best weights in the run's `BEST` file, if there was any step."""

    def __init__(self, project: Project, run: Run, clock: Clock, progress: Progress) -> None:
        self._project, self._run, self._clock, self._progress = project, run, clock, progress
        self.prepared = prepare(project, run, clock, progress)
        self._trainer = self.prepared.trainer
        self._losses: list[torch.Tensor] = []

    def learn(self) -> None:
        """Until the schedule ends, or the user stops it."""
        run, clock = self._run, self._clock
        began, began_at = clock.seconds, run.schedule
        ends = began + clock.learning_seconds(run.schedule, self._scoring_seconds())
        marked, marked_at = began, run.schedule
        try:
            while run.schedule < 1 and not self._progress.stop_requested():
                self._step()
                if run.settings.epochs:
                    run.schedule = min(self._epochs / run.settings.epochs, 1)
                else:
                    share = (clock.seconds - began) / (ends - began)
                    run.schedule = min(began_at + (1 - began_at) * share, 1)
                self._report((clock.seconds - began) / max(run.schedule - began_at, 1e-9))
                due = clock.seconds - marked > POINT_SECONDS
                if (due or run.schedule - marked_at > 1 / FEWEST_POINTS) and run.schedule < 0.98:
                    self._mark()
                    marked, marked_at = clock.seconds, run.schedule
            self._mark()
        finally:
            self._trainer.close()

    @property
    def _epochs(self) -> float:
        return self._trainer.pictures_seen / self.prepared.patch_count

    def _scoring_seconds(self) -> float:
        """For the last reading, then for the old and the new model on all validation photos."""
        watch = self.prepared.watch
        photos = len(watch.examples) + 2 * len(self.prepared.validation)
        return CLOSING_SECONDS + photos * watch.seconds_per_photo

    def _step(self) -> None:
        try:
            self._losses.append(self._trainer.step(self._run.schedule))
        except FileNotFoundError:
            # The cache is disposable, even now.
            plan, training = self.prepared.plan, self.prepared.training
            cut = cut_patches(self._project, training, plan.scale, plan.picture_side, SILENT)
            if len(cut) < len(training):
                raise
            self._trainer.close()

    def _report(self, seconds_for_all: float) -> None:
        left = seconds_for_all * (1 - self._run.schedule) + self._scoring_seconds()
        time_left = f"{left / 60:.0f} min" if left > 90 else f"{5 * math.ceil(left / 5)} s"
        self._progress.update(self._run.schedule, 1, f"Learning: about {time_left} left")

    def _mark(self) -> None:
        """Add a point to the curves, keep the weights if they are the best, and checkpoint."""
        if not self._losses:
            return
        project, run, trainer, plan = self._project, self._run, self._trainer, self.prepared.plan
        losses = torch.stack(self._losses).nanmean(dim=0)
        self._losses.clear()
        if not losses.isfinite().all():
            raise DetectorError("Training diverged; try again with the default recipe.")
        reading = self.prepared.watch.read(trainer.averaged, plan.scale, plan.class_ids)
        if reading is None or reading.merit >= run.best_merit - LUCK:
            run.best_merit = max(run.best_merit, reading.merit if reading else -1)
            with replacing(run.file(project, BEST)) as scratch:
                save_model(scratch, trainer.averaged, self.prepared.card)
        with replacing(run.file(project, CHECKPOINT)) as scratch:
            trainer.save(scratch)
        precision = str(trainer.dtype).removeprefix("torch.")
        run.hardware = f"{describe_device(trainer.device)}, {precision}, batch {trainer.batch_size}"
        run.seconds = self._clock.seconds
        named = dict(zip(LOSS_NAMES, losses.tolist(), strict=True))
        run.points.append(
            Point(minutes=run.seconds / 60, epochs=self._epochs, losses=named, reading=reading)
        )
        run.save(project)
