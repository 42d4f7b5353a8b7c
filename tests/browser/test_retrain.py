"""The Retrain tab's word on a graphics card."""

import os

import pytest
import torch
from playwright.sync_api import expect


@pytest.mark.skipif(os.name == "nt" or torch.cuda.is_available(), reason="needs a simulated card")
def test_a_card_that_torch_cannot_use_is_named_with_the_cure(server, page, tmp_path, monkeypatch):
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho 'GPU 0: NVIDIA GeForce RTX 4060'\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    page.goto(server.start().url)
    page.click("#retrain-tab-button")
    warning = page.locator("#gpu-warning")
    expect(warning).to_contain_text("cannot use this computer's NVIDIA card", timeout=120_000)
    expect(warning).to_contain_text("Update NVIDIA's driver" if torch.version.cuda else ".venv")
