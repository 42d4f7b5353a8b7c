"""The COCO weights, from a server of the test's own in place of Ultralytics'."""

import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
import torch

from annotator.errors import WorkflowError
from annotator.workflows.retrain import start
from annotator.workflows.retrain.runs import COCO, Settings
from detector.yolo import DetectionModel


@pytest.fixture
def releases(tmp_path, monkeypatch):
    for name in ("releases", "cache"):
        (tmp_path / name).mkdir()
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "releases")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        address = f"http://127.0.0.1:{server.server_port}/yolov8{{size}}.pt"
        monkeypatch.setattr(start, "COCO_WEIGHTS", address)
        monkeypatch.setattr(start, "user_cache_path", lambda *_, **__: tmp_path / "cache")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield tmp_path / "releases"
        server.shutdown()


@pytest.mark.slow
def test_coco_weights_are_fetched_once_and_a_failure_says_what_to_do(project, releases):
    settings = Settings(start=COCO, size="n")
    with pytest.raises(WorkflowError, match=r"fetch http://\S+/yolov8n.pt and start from"):
        start.find_start(project, settings)

    stock = DetectionModel("yolov8n.yaml", verbose=False).half()
    torch.save({"model": stock, "ema": None}, releases / "yolov8n.pt")
    fetched = start.find_start(project, settings)
    (releases / "yolov8n.pt").unlink()
    for found in (fetched, start.find_start(project, settings)):
        assert torch.equal(
            found.network.layer("stem").conv.weight, stock.model[0].conv.weight.float()
        )
