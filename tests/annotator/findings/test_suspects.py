import shutil

import pytest
import torch

from annotator.errors import WorkflowError
from annotator.workflows.models import activate, add_model_file
from annotator.workflows.suspects import PRETRAINED_FILE, describe_crops, suspects_first
from detector.errors import DetectorError
from detector.modelfile import save_model
from detector.networks.network import Network
from tests.factories import add_photo, add_photos
from tests.stand_ins import card

BAR = [20, 20, 140, 60]
# Takes in the end of the bar and some ground, like a string with a piece missing.
CUT_SHORT = [90, 20, 210, 60]


@pytest.fixture(scope="module")
def model_file(tmp_path_factory):
    torch.manual_seed(0)
    network = Network(card().architecture, 1)
    # Untrained statistics would let the picture fade to nothing on its way through the layers.
    for layer in network.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = 1.0
    network.train()(torch.rand(2, 3, 64, 64))
    file = tmp_path_factory.mktemp("model") / "untrained.safetensors"
    save_model(file, network, card())
    return file


@pytest.fixture(autouse=True)
def _active(project, model_file):
    activate(project, add_model_file(project, model_file).id)


def damaged_box(project, inspector, survey):
    photo = add_photo(project, [BAR], survey=survey, seed=ord(survey[0]))
    (box,) = inspector.boxes_of(photo)
    inspector.move(box, CUT_SHORT)
    return box


@pytest.mark.slow
def test_a_defect_flagged_in_one_survey_teaches_the_next(project, inspector):
    inspector.flag(damaged_box(project, inspector, "Spring"))
    survey_id = add_photos(project, 4)[0].survey_id
    add_photo(project, [BAR])
    damaged = damaged_box(project, inspector, "Flight")
    assert describe_crops(project, survey_id=survey_id)["described"] == 15
    wall = inspector.get("/wall", kind="suspect", survey=survey_id)
    assert (wall["total"], wall["items"][0]["id"]) == (14, damaged)
    inspector.send("/sound", box_ids=[damaged])
    assert damaged not in suspects_first(project, survey_id)


@pytest.mark.slow
def test_only_new_or_moved_boxes_are_described_and_none_is_left_off(project, inspector):
    kept, lost = add_photos(project, 2)
    lost_boxes, (moved, *_) = inspector.boxes_of(lost), inspector.boxes_of(kept)
    lost.file(project.folder).unlink()
    result = describe_crops(project, survey_id=None)
    assert (result["described"], len(result["problems"])) == (3, 1)
    assert sorted(suspects_first(project, None)[3:]) == lost_boxes
    inspector.move(moved, BAR)
    assert describe_crops(project, survey_id=None)["described"] == 1
    shutil.rmtree(project.cache / "suspects")
    assert len(suspects_first(project, None)) == 6


def test_a_failed_download_says_what_to_do_and_changes_nothing(project, monkeypatch):
    def unreachable(*_, **__):
        raise ConnectionError

    monkeypatch.setattr("huggingface_hub.hf_hub_download", unreachable)
    add_photos(project, 1)
    with pytest.raises(WorkflowError, match="could not be downloaded"):
        describe_crops(project, survey_id=None, download=True)
    assert describe_crops(project, survey_id=None)["described"] == 3


def test_a_wrong_file_in_the_encoders_place_is_named(project):
    file = project.folder / PRETRAINED_FILE
    file.parent.mkdir(parents=True)
    file.write_text("<html>Sign in to the proxy</html>")
    with pytest.raises(DetectorError, match="delete it"):
        describe_crops(project, survey_id=None)
