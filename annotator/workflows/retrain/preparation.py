"""From a run's record to a trainer that is ready for its next step."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import torch

from annotator.errors import WorkflowError
from annotator.jobs.progress import Progress
from annotator.workflows.models import active_model, card_of
from annotator.workflows.retrain.clock import Clock
from annotator.workflows.retrain.cutting import cut_patches, drop_other_patches
from annotator.workflows.retrain.planning import in_outputs, make_plan, validation_counts
from annotator.workflows.retrain.runs import CHECKPOINT, SNAPSHOT, Plan, Run
from annotator.workflows.retrain.snapshot import Example, Snapshot, load_snapshot, take_snapshot
from annotator.workflows.retrain.start import Start, choose_architecture, find_start
from annotator.workflows.retrain.watch import Watch
from detector.card import ModelCard
from detector.hardware import choose_device
from detector.modelfile import load_model
from detector.networks.network import Network
from detector.networks.transfer import transfer
from detector.training.patches import Patch
from detector.training.pictures import PictureMaker
from detector.training.recipe import RECIPES
from detector.training.trainer import Trainer
from storage.project import Project

# Of the time budget, for each of the two passes that decode photos not seen before.
_DECODING_SHARE = 0.2
# A verdict on fewer would be luck, so these are scored even if that overruns the budget.
_FEWEST_SCORED_BOXES = 200


@dataclass(frozen=True)
class Prepared:
    plan: Plan
    card: ModelCard
    trainer: Trainer
    watch: Watch
    # With classes numbered as the network's outputs.
    training: list[Example]
    patch_count: int
    validation: list[Example]


def prepare(project: Project, run: Run, clock: Clock, progress: Progress) -> Prepared:
    settings = run.settings
    device = choose_device(settings.device)
    torch.manual_seed(settings.seed)
    checkpoint = run.file(project, CHECKPOINT)
    resuming = checkpoint.exists()
    if resuming and run.plan:
        plan, start = run.plan, Start()
        snapshot = load_snapshot(project, run.file(project, SNAPSHOT))
    else:
        start = find_start(project, settings)
        architecture = choose_architecture(settings, start, device)
        snapshot = _snapshot(project, run, start, clock, progress)
        plan = run.plan = make_plan(project, settings, start, architecture, snapshot)
    network = _network(plan, start)
    if not resuming:
        snapshot.save(run.file(project, SNAPSHOT))
        run.save(project)

    training = [replace(e, truth=in_outputs(e.truth, plan.class_ids)) for e in snapshot.training]
    by_photo = _cut(project, training, plan, clock.rationed(progress, _DECODING_SHARE))
    patches = [patch for own in by_photo.values() for patch in own]
    drop_other_patches(project, patches)
    run.training_photos = len(by_photo)

    recipe = RECIPES[settings.recipe]
    pictures = PictureMaker(patches, plan.picture_side, recipe.variety, plan.weather)
    fine_tuning = plan.start_name is not None
    trainer = Trainer(
        network, pictures, recipe, device, fine_tuning=fine_tuning, seed=settings.seed
    )
    if resuming:
        trainer.restore(checkpoint)

    progress.update(0, 0, "Scoring the current model")
    watch = Watch(project, device)
    watch.choose(snapshot.validation, trainer.averaged, plan.scale, run.watched_photos)
    run.watched_photos = len(watch.examples)
    if not resuming:
        affordable = _affordable(snapshot.validation, watch.seconds_per_photo, clock)
        plan = run.plan = plan.model_copy(update=validation_counts(affordable))
        _read_baseline(project, run, watch)
        run.save(project)
    validation = snapshot.validation[: plan.validation_photos]
    offered = len(training) + len(snapshot.validation)
    run.photos_unread = snapshot.unread + offered - len(by_photo) - len(validation)
    card = ModelCard(
        architecture=plan.architecture,
        classes=tuple(plan.class_names),
        scale=plan.scale,
        seen=snapshot.seen_before | {example.photo.fingerprint for example in training},
    )
    cut = [example for example in training if example.photo.id in by_photo]
    return Prepared(plan, card, trainer, watch, cut, len(patches), validation)


def _cut(
    project: Project, training: list[Example], plan: Plan, progress: Progress
) -> dict[int, list[Patch]]:
    if by_photo := cut_patches(project, training, plan.scale, plan.picture_side, progress):
        return by_photo
    raise WorkflowError("None of the done photos could be read; is their drive plugged in?")


def _affordable(validation: list[Example], seconds_per_photo: float, clock: Clock) -> list[Example]:
    """The first photos, which are a random draw: as many as two models can score in time."""
    boxes = np.cumsum([0, *(len(example.truth.boxes) for example in validation)])
    in_time = 2 * seconds_per_photo * np.arange(len(boxes)) < clock.scoring_seconds
    return list(compress(validation, in_time | (boxes < _FEWEST_SCORED_BOXES)))


def _snapshot(
    project: Project, run: Run, start: Start, clock: Clock, progress: Progress
) -> Snapshot:
    active = active_model(project)
    return take_snapshot(
        project,
        run.settings.split,
        seen_by_start=start.seen,
        seen_by_active=card_of(project, active).seen if active and active.path else (),
        progress=clock.rationed(progress, _DECODING_SHARE),
        most_photos=clock.most_photos,
    )


def _network(plan: Plan, start: Start) -> Network:
    network = Network(plan.architecture, len(plan.class_ids))
    if start.network:
        known = {i: start.outputs[c] for i, c in enumerate(plan.class_ids) if c in start.outputs}
        transfer(start.network, network, known)
    return network


def _read_baseline(project: Project, run: Run, watch: Watch) -> None:
    active = active_model(project)
    if active and active.path:
        network, card = load_model(active.file(project.folder))
        if card.seen.isdisjoint(example.photo.fingerprint for example in watch.examples):
            run.baseline = watch.read(network, card.scale, active.class_ids)
