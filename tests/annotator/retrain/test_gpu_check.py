"""A card that torch cannot use is named, with its cure. The cards here are simulated."""

import re

import pytest
import torch

from annotator.workflows.retrain.gpu_check import gpu_warning
from detector import hardware, nvidia


@pytest.fixture
def machine(monkeypatch, tmp_path):
    def build(vendor="0x10de", driver=True, cuda="13.2", available=False, capability=(8, 6)):
        (tmp_path / "slot").mkdir()
        (tmp_path / "slot" / "vendor").write_text(f"{vendor}\n")
        (tmp_path / "slot" / "class").write_text("0x030200\n")
        monkeypatch.setattr(nvidia, "PCI_DEVICES", tmp_path)
        for module in (nvidia, hardware):
            monkeypatch.setattr(module, "driver_sees_card", lambda: driver)
        monkeypatch.setattr(torch.version, "cuda", cuda)
        monkeypatch.setattr(torch.cuda, "is_available", lambda: available)
        monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: capability)
        monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_75", "sm_90", "sm_120"])

    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    return build


@pytest.mark.parametrize(
    ("facts", "cure"),
    [
        ({"cuda": None}, "built without CUDA.*delete its .venv"),
        ({"driver": False}, "Install NVIDIA's driver"),
        ({}, "does not run CUDA 13.2.*Update NVIDIA's driver"),
        ({"available": True, "capability": (6, 1)}, "too old"),
    ],
)
def test_each_cause_has_its_cure(machine, facts, cure):
    machine(**facts)
    assert re.search(cure, gpu_warning())
    assert hardware.choose_device().type != "cuda"


def test_a_card_that_works_is_used_without_a_word(machine):
    machine(available=True)
    assert gpu_warning() == ""
    assert hardware.choose_device().type == "cuda"


def test_a_machine_without_a_card_is_not_warned(machine):
    machine(vendor="0x8086", driver=False, cuda=None)
    assert gpu_warning() == ""


def test_a_card_that_the_user_has_hidden_is_not_missed(machine, monkeypatch):
    machine()
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert gpu_warning() == ""
