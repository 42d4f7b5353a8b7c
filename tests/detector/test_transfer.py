import pytest
import torch

from detector.architecture import FAMILIES
from detector.errors import DetectorError
from detector.networks.network import Network
from detector.networks.stock import load_stock
from detector.networks.transfer import transfer
from detector.yolo import DetectionModel

C5LS = FAMILIES["c5ls"].but(size="n")


def livened(network):
    """Untrained features fade to nothing with depth, which would make any two look equal."""
    torch.manual_seed(0)
    for layer in network.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = 1
    network.train()(torch.rand(4, 3, 128, 128))
    return network.eval()


@pytest.fixture(scope="module")
def stock(tmp_path_factory):
    model = livened(DetectionModel("yolov8n.yaml", verbose=False))
    model.names[7] = "insulator"
    file = tmp_path_factory.mktemp("stock") / "the depot's.pt"
    torch.save({"model": model}, file)
    return model, file


def test_c5ls_gives_the_stock_features_and_boxes(stock):
    model, file = stock
    source, names = load_stock(file)
    network = Network(C5LS, 1).eval()
    assert names[7] == "insulator"
    assert transfer(source, network, {}) > 0.85
    picture = torch.rand(1, 3, 64, 64)
    ours, theirs = network(picture)[1], model(picture)[1]
    for level in (0, 1):
        assert theirs["feats"][level].std() > 0.1
        assert torch.equal(ours["feats"][level], theirs["feats"][level])
    assert torch.equal(ours["boxes"], theirs["boxes"][..., : 8 * 8 + 4 * 4])


def test_a_new_fusion_and_its_skips_change_nothing(stock):
    model, file = stock
    network = Network(FAMILIES["yolov8"].but(size="n", bifpn=True), 80).eval()
    transfer(load_stock(file)[0], network, {each: each for each in range(80)})
    picture = torch.rand(1, 3, 64, 64)
    ours, theirs = network(picture)[1]["scores"], model(picture)[1]["scores"]
    # Not exactly: the fusion's epsilon shrinks its inputs a little.
    assert (ours - theirs).norm() < 0.01 * theirs.norm()


def test_sr_yolo_takes_the_layers_that_it_shares(stock):
    model, file = stock
    network = Network(FAMILIES["sr-yolo"].but(size="n"), 1)
    transfer(load_stock(file)[0], network, {})
    stock_index = {"backbone5": 8, "sppf": 9, "top_down3": 15, "bottom_up4": 18, "bottom_up5": 21}
    for name, index in stock_index.items():
        assert torch.equal(network.layer(name).cv2.conv.weight, model.model[index].cv2.conv.weight)
    assert torch.equal(network.head.cv2[1][0].conv.weight, model.model[22].cv2[0][0].conv.weight)


@pytest.mark.parametrize("class_count", [3, 70])
def test_added_classes_leave_the_old_scores_alone(class_count):
    old, new = livened(Network(C5LS, 2)), Network(C5LS, class_count).eval()
    transfer(old, new, {2: 0, 0: 1})
    picture = torch.rand(1, 3, 64, 64)
    before, after = old(picture)[1]["scores"], new(picture)[1]["scores"]
    assert torch.allclose(after[:, [2, 0]], before, atol=1e-4)


def test_sizes_do_not_mix():
    with pytest.raises(DetectorError, match="size s cannot start from one of size n"):
        transfer(Network(C5LS, 1), Network(FAMILIES["c5ls"], 1), {})


def test_a_checkpoint_is_never_executed(tmp_path):
    witness = tmp_path / "ran"

    class Planted:
        def __reduce__(self):
            return open, (str(witness), "w")

    torch.save({"model": Planted()}, tmp_path / "planted.pt")
    with pytest.raises(DetectorError, match="not a plain YOLOv8"):
        load_stock(tmp_path / "planted.pt")
    assert not witness.exists()
