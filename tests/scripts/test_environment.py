"""The set-up's decisions, with a stand-in for the programs that it runs."""

import platform

import pytest

from scripts import environment


class Programs:
    def __init__(self):
        self.ran, self.failing = [], None

    def __call__(self, *command):
        self.ran.append(" ".join(map(str, command[1:])))
        if command[1] == "venv":
            make_venv(f"uv = 0.14.0\nversion_info = {environment.PYTHON_VERSION}.8\n")
        return not (self.failing and self.failing in self.ran[-1])


def make_venv(settings):
    environment.PYTHON.parent.mkdir(parents=True, exist_ok=True)
    environment.PYTHON.touch(0o755)
    (environment.VENV / "pyvenv.cfg").write_text(settings)


@pytest.fixture
def programs(tmp_path, monkeypatch):
    programs = Programs()
    monkeypatch.setattr(environment, "VENV", tmp_path)
    monkeypatch.setattr(environment, "PYTHON", tmp_path / "bin" / "python.exe")
    monkeypatch.setattr(environment, "install_uv", lambda: None)
    monkeypatch.setattr(environment, "succeeds", programs)
    monkeypatch.delenv("UV_TORCH_BACKEND", raising=False)
    return programs


def test_it_installs_once_with_the_torch_that_fits(programs):
    for _ in range(2):
        environment.install(tools=False)
    made, installed = programs.ran
    assert made.startswith(f"venv --clear --python {environment.PYTHON_VERSION}")
    assert "--constraints requirements.lock" in installed
    assert installed.endswith("--editable . --torch-backend auto")


def test_it_succeeds_without_the_index_of_torch_builds(programs):
    programs.failing = "--torch-backend"
    environment.install(tools=True)
    assert programs.ran[-1].endswith("--editable .[dev]")


def test_a_failed_set_up_is_tried_again(programs):
    programs.failing = "pip install"
    with pytest.raises(SystemExit, match="Set-up stopped"):
        environment.install(tools=False)
    programs.ran, programs.failing = [], None
    environment.install(tools=False)
    assert [each.split()[:2] for each in programs.ran] == [["pip", "install"]]


@pytest.mark.parametrize(
    "settings", [f"version = {environment.PYTHON_VERSION}.8", "uv = 0.9.0\nversion_info = 3.12.1"]
)
def test_an_environment_made_by_pip_or_for_another_python_is_replaced(programs, settings):
    make_venv(settings)
    environment.install(tools=False)
    assert programs.ran[0].startswith("venv --clear")


@pytest.mark.parametrize(
    ("system", "processor", "version", "named"),
    [
        ("Darwin", "x86_64", "15.2", "Intel"),
        ("Darwin", "arm64", "13.7.1", "macOS 14"),
        ("Darwin", "arm64", "14.0", None),
        ("Linux", "x86_64", "2.9", "glibc 2.28"),
        ("Linux", "x86_64", "", "glibc 2.28"),
        ("Linux", "x86_64", "2.28", None),
        ("Linux", "aarch64", "2.31", "glibc 2.35"),
        ("Windows", "AMD64", "", None),
    ],
)
def test_an_unsupported_machine_is_told_before_any_download(
    programs, monkeypatch, system, processor, version, named
):
    monkeypatch.setattr(platform, "system", lambda: system)
    monkeypatch.setattr(platform, "machine", lambda: processor)
    monkeypatch.setattr(platform, "mac_ver", lambda: (version,))
    monkeypatch.setattr(platform, "libc_ver", lambda: ("glibc", version))
    if named:
        with pytest.raises(SystemExit, match=named):
            environment.install(tools=False)
    else:
        environment.install(tools=False)
    assert bool(programs.ran) == (named is None)
