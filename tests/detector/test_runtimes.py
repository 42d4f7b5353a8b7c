"""Every way of running a network, against the network's own forward pass."""

import os
import subprocess
import sys
from copy import deepcopy
from itertools import product
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
import torch

from annotator.workflows.runtimes import SHIPPED_GRAPHS
from detector.architecture import FAMILIES
from detector.boxes import iou
from detector.errors import DetectorError
from detector.inference.candidate_network import CandidateNetwork
from detector.inference.graphs import export_graph, graph_name, with_weights
from detector.inference.onnx_export import standalone_onnx
from detector.inference.openvino_runtime import OpenVinoRuntime
from detector.inference.runtime import LOWEST_SCORE, Candidates
from detector.inference.torch_runtime import TorchRuntime
from detector.modelfile import load_model, save_model
from detector.networks.network import Network
from tests.factories import scatter, scene
from tests.stand_ins import card

SIZE_WH = (160, 96)
PICTURES = np.stack([scene(scatter(seed, 3, SIZE_WH), SIZE_WH, seed) for seed in range(2)])
IMAGES = torch.from_numpy(PICTURES).permute(0, 3, 1, 2) / 255


@pytest.fixture(scope="module", params=["c5ls", "sr-yolo"])
def model(request):
    return random_model(FAMILIES[request.param].but(size="n"))


def random_model(architecture, classes=("a", "b")):
    """Random weights whose outputs depend on the picture, with about half the cells passing."""
    torch.manual_seed(0)
    described = card(classes=classes).model_copy(update={"architecture": architecture})
    network = Network(architecture, len(classes))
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
    dense, sparse = (
        CandidateNetwork(deepcopy(model[0]), sparse=each)(pixels) for each in (False, True)
    )
    torch.testing.assert_close(sparse, dense, atol=1e-4, rtol=1e-4)


def test_the_network_can_go_on_training(model):
    before = {name: weights.clone() for name, weights in model[0].state_dict().items()}
    TorchRuntime(model[0], torch.device("cpu"))(PICTURES)
    torch.testing.assert_close(model[0].state_dict(), before, atol=0, rtol=0)
    assert next(model[0].parameters()).requires_grad


def shipped_graph(architecture):
    return (SHIPPED_GRAPHS / graph_name(architecture)).read_bytes()


def assert_graph_is_the_network(graph, model, file):
    save_model(file, *model)
    session = onnxruntime.InferenceSession(with_weights(graph, file))
    found = Candidates.decoded(*session.run(None, {"pixels": PICTURES[:1]})).boxes
    xyxy, scores, classes = own_answer(load_model(file)[0], 0)
    passing = scores >= LOWEST_SCORE
    assert passing.any()
    assert found.xyxy == pytest.approx(xyxy[passing], abs=0.05)
    assert found.scores == pytest.approx(scores[passing], rel=1e-3)
    assert (found.classes == classes[passing]).all()


@pytest.mark.parametrize(("family", "size"), list(product(FAMILIES, "ns")))
@pytest.mark.slow
def test_each_shipped_graph_computes_what_its_network_does(family, size, tmp_path):
    """If this fails after a change to a network, run `python -m scripts.graphs`."""
    architecture = FAMILIES[family].but(size=size)
    model = random_model(architecture, classes=("a", "b", "c"))
    assert_graph_is_the_network(shipped_graph(architecture), model, tmp_path / "model")


@pytest.mark.parametrize("count", [1, 80])
@pytest.mark.slow
def test_one_graph_serves_any_number_of_classes(count, tmp_path):
    architecture = card().architecture
    model = random_model(architecture, classes=tuple(map(str, range(count))))
    assert_graph_is_the_network(shipped_graph(architecture), model, tmp_path / "model")


@pytest.mark.slow
def test_the_graph_of_another_architecture_is_exported(tmp_path):
    architecture = card().architecture.but(heads=(4, 5), lska_kernel=7)
    assert not (SHIPPED_GRAPHS / graph_name(architecture)).exists()
    model = random_model(architecture)
    assert_graph_is_the_network(export_graph(architecture), model, tmp_path / "model")


@pytest.mark.parametrize("change", [{"size": "s"}, {"lska_kernel": None}])
def test_weights_of_another_network_are_refused(change, tmp_path):
    described = card()
    save_model(tmp_path / "model", Network(described.architecture.but(**change), 1), described)
    with pytest.raises(DetectorError, match="do not fit"):
        with_weights(shipped_graph(described.architecture), tmp_path / "model")


@pytest.mark.slow
def test_openvino_agrees_within_its_precision(model, tmp_path):
    network, described = model
    save_model(tmp_path / "model", *model)
    filled = with_weights(shipped_graph(described.architecture), tmp_path / "model")
    runtime = OpenVinoRuntime(filled, described.architecture, one_at_a_time=False)
    runtime(np.zeros((1, 32, 64, 3), np.uint8))
    found = runtime(PICTURES[:1]).boxes
    xyxy, scores, _ = own_answer(network, 0)
    clearly = scores >= 1.05 * LOWEST_SCORE
    assert clearly.sum() <= len(found) <= (scores >= 0.95 * LOWEST_SCORE).sum()
    assert np.median(iou(xyxy[clearly], found.xyxy).max(axis=1)) > 0.98


@pytest.mark.slow
def test_the_onnx_export_gives_what_the_network_gives(model):
    content = standalone_onnx(*model)
    onnx.checker.check_model(content, full_check=True)
    assert [each.version for each in onnx.load_from_string(content).opset_import] == [17]
    assert os.fsencode(Path(torch.__file__).parent.parent) not in content
    session = onnxruntime.InferenceSession(content)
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
    code = "import sys, detector.inference.graphs, detector.inference.openvino_runtime\n"
    code += "sys.exit('torch' in sys.modules)"
    places = {"HOME": home, "USERPROFILE": home, "PYTHONPATH": tmp_path / "spy"}
    environment = os.environ | {name: str(place) for name, place in places.items()}
    subprocess.run([sys.executable, "-c", code], env=environment, check=True)
    assert not list(home.iterdir())
