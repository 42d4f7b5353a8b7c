"""Fair scores, and which model takes over. Predictions are planted, so the answers are known."""

import numpy as np
import pytest
from sqlalchemy import update

from annotator.errors import WorkflowError
from annotator.jobs.progress import Progress
from annotator.workflows.compare import compare, stored_comparison
from annotator.workflows.evaluate import evaluate
from annotator.workflows.models import activate, active_model
from annotator.workflows.promotion import judge_new_model
from detector.card import read_card
from storage.models import get_previous
from storage.schema.labels import boxes
from tests.factories import add_photo, add_photos, scatter
from tests.stand_ins import add_hollow_model, finding

NOWHERE = [300, 240, 318, 254]


def contest(project, old, new, *, old_seen=(), new_seen=(), **options):
    activate(project, add_hollow_model(project, "old", old, seen=old_seen).id)
    return judge_new_model(project, add_hollow_model(project, "new", new, seen=new_seen), **options)


@pytest.fixture
def photos(project):
    return add_photos(project, 10, split="val")


def test_a_better_model_takes_over_and_the_old_one_is_a_step_back(project, photos):
    outcome = contest(project, finding(photos, 2), finding(photos, 3, extra=[(*NOWHERE, 0.4)]))
    assert (outcome["promoted"], outcome["map50"], outcome["provisional"]) == (True, 1, False)
    assert outcome["previous"]["map50"] == pytest.approx(67 / 101)
    assert "33.7 points better" in outcome["sentence"]
    model = active_model(project)
    assert (model.name, model.threshold) == ("new", 0.6)
    card = read_card(model.file(project.folder))
    assert (card.threshold, card.scores["map50"]) == (0.6, 1)
    with project.reading() as db:
        assert get_previous(db).name == "old"


@pytest.mark.parametrize("new", [{"count": 2}, {"shift": 0.2}, {}], ids=["blind", "loose", "equal"])
def test_a_model_that_is_no_better_stays_out(project, photos, new):
    assert not contest(project, finding(photos), finding(photos, **new))["promoted"]
    assert active_model(project).name == "old"


@pytest.mark.parametrize(("found", "promoted"), [(3, True), (2, False), (1, False)])
def test_accepted_predictions_favour_neither_model(project, photos, found, promoted):
    """People accepted the old model's two boxes on each photo, and drew the one that it missed."""
    with project.writing() as db:
        db.execute(update(boxes).where(boxes.c.id % 3 != 0).values(origin="accepted"))
    outcome = contest(project, finding(photos, 2), finding(photos, found, shift=0.12))
    assert outcome["map50_95"] < outcome["previous"]["map50_95"]
    assert (outcome["promoted"], outcome["accepted"]) == (promoted, 20)


def test_photos_that_either_model_has_seen_count_for_neither(project, photos):
    old = finding(photos[:8]) | finding(photos[8:], 1)
    new = finding(photos[:8], 0) | finding(photos[8:], 2)
    outcome = contest(project, old, new, old_seen=photos[:6], new_seen=photos[4:8])
    assert (outcome["promoted"], outcome["photos"], outcome["provisional"]) == (True, 2, True)
    assert "too few photos" in outcome["sentence"]


def test_with_no_photo_new_to_both_the_user_chooses(project, photos):
    outcome = contest(project, finding(photos, 0), finding(photos), old_seen=photos)
    assert (outcome["promoted"], outcome["undecided"], outcome["map50"]) == (False, True, 1)
    assert "until you choose" in outcome["sentence"]


def test_a_model_that_has_seen_everything_has_no_score(project, photos):
    outcome = contest(project, finding(photos, 0), finding(photos), new_seen=photos)
    assert (outcome["promoted"], outcome["map50"]) == (False, None)


def test_test_photos_never_decide(project):
    photos = add_photos(project, 4, split="test")
    assert contest(project, finding(photos, 0), finding(photos))["undecided"]


def test_a_stopped_run_is_still_judged(project, photos):
    class Stopped(Progress):
        def stop_requested(self):
            return True

    assert contest(project, finding(photos, 1), finding(photos), progress=Stopped())["promoted"]


def test_a_model_trained_on_the_demo_steps_down_once_for_real_photos(project):
    demo = add_photos(project, 4, split="val", demo=True)
    assert contest(project, finding(demo, 1), finding(demo, 2))["promoted"]
    newest = add_hollow_model(project, "newest", finding(demo))
    assert judge_new_model(project, newest)["promoted"]
    assert active_model(project).name == "newest"
    add_photo(project, survey="Real")
    assert active_model(project).name == "old"
    activate(project, newest.id)
    assert active_model(project).name == "newest"


def compared(project, old, new):
    old, new = add_hollow_model(project, "old", old), add_hollow_model(project, "new", new)
    compare(project, model_id=new.id, other_id=old.id)
    return stored_comparison(project, new, old).contrast


def test_a_gain_on_one_photo_may_be_chance_and_one_on_all_is_not(project, photos):
    lucky = compared(project, finding(photos, 2), finding(photos, 2) | finding(photos[:1]))
    assert lucky.difference.interval[0] == 0 < lucky.difference.gain < lucky.difference.interval[1]
    steady = compared(project, finding(photos, 2), finding(photos))
    assert steady.difference.interval == pytest.approx([34 / 101] * 2)


def test_gains_and_losses_name_their_places(project, photos):
    alarm = [(*NOWHERE, 0.9)]
    old = finding(photos, extra=alarm) | finding(photos[:2], 2)
    new = finding(photos, extra=alarm) | finding(photos[5:6], 1) | finding(photos[:1])
    contrast = compared(project, old, new)
    assert [place.photo_id for place in contrast.gained.examples] == [1, 2]
    assert np.array_equal([place.xyxy for place in contrast.lost.examples], scatter(5)[1:])
    assert [place.photo_id for place in contrast.new_false_alarms.examples] == [2]
    assert [place.photo_id for place in contrast.ended_false_alarms.examples] == [6]


def test_evaluate_counts_only_done_unseen_real_photos_of_the_split(project):
    photos = add_photos(project, 4, split="test")
    others = [
        add_photo(project, scatter(4), split="val"),
        add_photo(project, scatter(5), split="test", status="started"),
        add_photo(project, scatter(6), split="test", survey="Demo", demo=True),
    ]
    found = finding(photos[:1]) | finding(photos[1:], 1) | finding(others)
    add_hollow_model(project, "model", found, seen=photos[:1])
    result = evaluate(project, model="model", split="test")
    assert (result["photos"], result["seen_in_training"], result["precision"]) == (3, 1, 1)
    assert result["recall"] == result["by_class"]["insulator"]["recall"] == pytest.approx(1 / 3)
    assert evaluate(project, model="model")["photos"] == 4


def test_evaluate_refuses_what_it_cannot_score(project, photos):
    add_hollow_model(project, "model", finding(photos), seen=photos)
    with pytest.raises(WorkflowError, match="has trained on every done photo"):
        evaluate(project, model="model")
    with pytest.raises(WorkflowError, match="No photo of the test split"):
        evaluate(project, model="model", split="test")
