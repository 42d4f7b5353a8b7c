import itertools
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from torch.nn import functional

from detector.architecture import FAMILIES, Architecture
from detector.boxes import Boxes, Truth
from detector.card import ModelCard
from detector.inference.detector import Detector
from detector.inference.torch_runtime import TorchRuntime
from detector.modelfile import save_model
from detector.networks.fusion import WeightedConcat
from detector.networks.lska import LSKA
from detector.networks.network import Network
from detector.networks.sr_conv import SRConv
from detector.scale import WorkingScale
from detector.scoring import score
from detector.training.pictures import Picture
from detector.training.recipe import Recipe
from detector.training.trainer import Trainer
from tests.factories import scene

SIDE = 96
SCALE = WorkingScale(passes={SIDE: (1,)})
CPU = torch.device("cpu")
SMALL = Architecture(size="n")
VARIANTS = {name: family.but(size="n") for name, family in FAMILIES.items()} | {
    "cut-p3": SMALL.but(heads=(4, 5), box_loss="giou"),
    "cut-p4": SMALL.but(heads=(3, 5), lska_kernel=7, box_loss="eiou"),
    "cut-p4-p5": SMALL.but(heads=(3,), lska_kernel=23, box_loss="wiou"),
    "sr-conv": SMALL.but(sr_conv=True, box_loss="mpdiou"),
    "bifpn": SMALL.but(bifpn=True, box_loss="nwd"),
}
every_variant = pytest.mark.parametrize("architecture", VARIANTS.values(), ids=VARIANTS)


class FixedPictures:
    side = SIDE
    # Large, because a new network without P3 starts by guessing boxes 240 px wide.
    patches = ([2, 4, 68, 62], [34, 22, 94, 92], [4, 36, 72, 94])

    turns = itertools.cycle(range(3))

    def make(self, _rng):
        index = next(self.turns)
        return Picture(self.pixels(index), [(0, *self.patches[index])])

    def pixels(self, index):
        return scene(self.patches[index], (SIDE, SIDE), seed=index)


@every_variant
def test_it_gives_a_box_and_class_scores_for_each_cell(architecture):
    output, _ = Network(architecture, 3).eval()(torch.rand(2, 3, 64, 96))
    cells = sum((64 >> level) * (96 >> level) for level in architecture.heads)
    assert output.shape == (2, 4 + 3, cells)
    assert output.isfinite().all()


@every_variant
def test_every_parameter_gets_a_gradient(architecture):
    network = Network(architecture, 2)
    if architecture.lska_kernel:
        # As the identity it passes no gradient to its own filters until it has taken a step.
        torch.nn.init.normal_(network.layer("lska").mix.weight)
    outputs = network(torch.rand(2, 3, SIDE, SIDE))
    (outputs["boxes"].square().sum() + outputs["scores"].square().sum()).backward()
    idle = [n for n, p in network.named_parameters() if p.requires_grad and not p.grad.any()]
    assert idle == []


@every_variant
@pytest.mark.slow
def test_it_overfits_a_few_pictures(architecture):
    torch.manual_seed(0)
    pictures, steps = FixedPictures(), 35
    truths = [Truth(Boxes.of(xyxy)) for xyxy in pictures.patches]
    trainer = Trainer(Network(architecture, 1), pictures, Recipe(batch=3), CPU, fine_tuning=False)

    def map50_after_a_round():
        for step in range(steps):
            trainer.step(step / steps)
        detector = Detector(TorchRuntime(trainer.averaged, CPU), SCALE)
        found = [detector.detect((SIDE, SIDE), lambda _, i=i: pictures.pixels(i)) for i in range(3)]
        return score(found, truths).map50

    assert any(map50_after_a_round() > 0.9 for _ in range(5))


@pytest.mark.slow
def test_every_variant_loads_in_a_fresh_process(tmp_path):
    expected = {}
    for name, architecture in VARIANTS.items():
        network = Network(architecture, 2)
        for tensor in network.named_weights().values():
            if tensor.is_floating_point():
                tensor.copy_((tensor + 0.05 * torch.rand_like(tensor) * tensor.sign()).half())
        card = ModelCard(architecture=architecture, classes=("a", "b"), scale=SCALE)
        save_model(tmp_path / name, network, card)
        expected[name] = network.eval()(torch.ones(1, 3, 32, 32))[0].flatten().tolist()
    script = (
        "import json, sys, torch; from pathlib import Path;"
        "from detector.modelfile import load_model;"
        "print(json.dumps({f.name: load_model(f)[0](torch.ones(1, 3, 32, 32))[0].flatten().tolist()"
        " for f in Path(sys.argv[1]).iterdir()}))"
    )
    root = Path(__file__).parents[2]
    loaded = json.loads(subprocess.check_output([sys.executable, "-c", script, tmp_path], cwd=root))
    for name, output in expected.items():
        np.testing.assert_allclose(loaded[name], output, rtol=1e-4)


@pytest.mark.parametrize(
    ("family", "classes", "parameters"),
    [("yolov8", 80, 11_166_560), ("c5ls", 1, 7_775_282), ("sr-yolo", 4, 15_627_470)],
)
def test_parameter_counts(family, classes, parameters):
    assert sum(p.numel() for p in Network(FAMILIES[family], classes).parameters()) == parameters


@pytest.mark.parametrize("kernel", [7, 11, 23])
def test_lska_sees_as_far_as_its_kernel(kernel):
    attention = LSKA(1, kernel)
    for parameter in attention.parameters():
        torch.nn.init.ones_(parameter)
    features = torch.ones(1, 1, 41, 41, requires_grad=True)
    attention(features)[0, 0, 20, 20].backward()
    assert features.grad.count_nonzero() == kernel * kernel


def test_sr_conv_equals_rfaconv_as_published():
    torch.manual_seed(0)
    block, features = SRConv(2, 5).eval(), torch.rand(1, 2, 8, 12)
    stacked = functional.pixel_unshuffle(features, 2)
    weights = block.attention(stacked).view(1, 8, 9, 4, 6).softmax(2)
    weighted = block.fields(stacked).view(1, 8, 9, 4, 6) * weights
    laid_out = weighted.view(1, 8, 3, 3, 4, 6).permute(0, 1, 4, 2, 5, 3).reshape(1, 8, 12, 18)
    merged = functional.conv2d(laid_out, block.merge.conv.weight.view(5, 8, 3, 3), stride=3)
    assert torch.allclose(block(features), functional.silu(block.merge.bn(merged)), atol=1e-6)


def test_fusion_weights_are_normalised_and_never_negative():
    fusion = WeightedConcat(3)
    fusion.shares.data = torch.tensor([3.0, 1.0, -2.0])
    fused = fusion([torch.ones(1, 1, 1, 1)] * 3).flatten()
    assert fused.tolist() == pytest.approx([3 * 0.75, 3 * 0.25, 0], abs=1e-3)
