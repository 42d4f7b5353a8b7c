"""Every way of running a network, against the network's own forward pass."""

import os
import subprocess
import sys

import numpy as np
import onnxruntime
import pytest
import torch

from detector.boxes import iou
from detector.inference.candidate_network import CandidateNetwork
from detector.inference.onnx_export import candidate_onnx, standalone_onnx
from detector.inference.openvino_runtime import OpenVinoRuntime
from detector.inference.runtime import LOWEST_SCORE
from detector.inference.torch_runtime import TorchRuntime
from detector.networks.network import Network
from tests.factories import scatter, scene
from tests.stand_ins import card

SIZE_WH = (160, 96)
PICTURES = np.stack([scene(scatter(seed, 3, SIZE_WH), SIZE_WH, seed) for seed in range(2)])
IMAGES = torch.from_numpy(PICTURES).permute(0, 3, 1, 2) / 255


@pytest.fixture(scope="module", params=["c5ls", "sr-yolo"])
def model(request):
    """Random weights whose outputs depend on the picture, with about half the cells passing."""
    torch.manual_seed(0)
    described = card(classes=("a", "b"), family=request.param)
    network = Network(described.architecture, 2)
    with torch.no_grad():
        for module in network.modules():
            if isinstance(module, torch.nn.BatchNorm2d):
                # Nearly linear, or a random network would magnify every rounding error.
                module.momentum = 1
                module.weight.fill_(0.3)
        network.train()(IMAGES)
        for branch in network.head.cv3:
            branch[-1].bias.fill_(np.log(LOWEST_SCORE))
        for branch in network.head.cv2:
            branch[-1].weight.mul_(10)
    return network.eval(), described


def own_answer(network, picture):
    """The xyxy, score and class of every cell, decoded by Ultralytics."""
    with torch.no_grad():
        cells = network(IMAGES[picture, None])[0][0].T.numpy()
    xyxy = np.hstack([cells[:, :2] - cells[:, 2:4] / 2, cells[:, :2] + cells[:, 2:4] / 2])
    return xyxy, cells[:, 4:].max(axis=1), cells[:, 4:].argmax(axis=1)


def test_torch_gives_the_passing_cells_of_each_window(model):
    found = TorchRuntime(model[0], torch.device("cpu"), torch.float32)(PICTURES)
    for picture in range(2):
        xyxy, scores, classes = own_answer(model[0], picture)
        passing, boxes = scores >= LOWEST_SCORE, found.boxes[found.windows == picture]
        assert 0.1 < passing.mean() < 0.95
        assert boxes.xyxy == pytest.approx(xyxy[passing], abs=0.05)
        assert boxes.scores == pytest.approx(scores[passing], rel=1e-3)
        assert (boxes.classes == classes[passing]).all()


def test_the_sparse_box_branch_changes_nothing(model):
    pixels = torch.from_numpy(PICTURES)
    dense, sparse = (CandidateNetwork(model[0], sparse=each)(pixels) for each in (False, True))
    torch.testing.assert_close(sparse, dense, atol=1e-4, rtol=1e-4)


def test_the_network_can_go_on_training(model):
    before = {name: weights.clone() for name, weights in model[0].state_dict().items()}
    TorchRuntime(model[0], torch.device("cpu"))(PICTURES)
    torch.testing.assert_close(model[0].state_dict(), before, atol=0, rtol=0)
    assert next(model[0].parameters()).requires_grad


def test_openvino_agrees_within_its_precision(model):
    network, described = model
    runtime = OpenVinoRuntime(candidate_onnx(network), described.architecture, one_at_a_time=False)
    runtime(np.zeros((1, 32, 64, 3), np.uint8))
    found = runtime(PICTURES[:1]).boxes
    xyxy, scores, _ = own_answer(network, 0)
    clearly = scores >= 1.05 * LOWEST_SCORE
    assert clearly.sum() <= len(found) <= (scores >= 0.95 * LOWEST_SCORE).sum()
    assert np.median(iou(xyxy[clearly], found.xyxy).max(axis=1)) > 0.98


def test_the_onnx_export_gives_what_the_network_gives(model):
    session = onnxruntime.InferenceSession(standalone_onnx(*model))
    (exported,) = session.run(None, {"images": IMAGES.numpy()})
    with torch.no_grad():
        expected = model[0](IMAGES)[0].numpy()
    assert exported[:, :4] == pytest.approx(expected[:, :4], abs=0.05)
    assert exported[:, 4:] == pytest.approx(expected[:, 4:], rel=1e-3)
    assert session.get_modelmeta().custom_metadata_map["names"] == "{0: 'a', 1: 'b'}"


def test_openvino_loads_no_telemetry_and_no_torch(tmp_path):
    """In a home of its own, and with the telemetry package replaced by one that only tells."""
    (tmp_path / "spy").mkdir()
    (tmp_path / "spy" / "openvino_telemetry.py").write_text("raise SystemExit('telemetry')")
    home = tmp_path / "home"
    home.mkdir()
    code = "import sys, detector.inference.openvino_runtime; sys.exit('torch' in sys.modules)"
    places = {"HOME": home, "USERPROFILE": home, "PYTHONPATH": tmp_path / "spy"}
    environment = os.environ | {name: str(place) for name, place in places.items()}
    subprocess.run([sys.executable, "-c", code], env=environment, check=True)
    assert not list(home.iterdir())
