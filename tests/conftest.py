import shutil

import pytest

from annotator.jobs.workers import end_workers
from storage.project import Project
from tests.offline import NetworkWatch


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker("slow")


@pytest.fixture(scope="session")
def empty_project(tmp_path_factory):
    """Made once, because migrating takes longer than most tests."""
    made = Project(tmp_path_factory.mktemp("empty"))
    made.close()
    return made.folder


@pytest.fixture
def project(tmp_path, empty_project):
    shutil.copytree(empty_project, tmp_path / "project")
    opened = Project(tmp_path / "project")
    yield opened
    end_workers()
    opened.close()


@pytest.fixture
def offline(tmp_path, monkeypatch):
    """Fails the test if a process that it starts, or a child of one, tries another machine."""
    watch = NetworkWatch(tmp_path / "network.log")
    for name, value in watch.environment.items():
        monkeypatch.setenv(name, value)
    # Some libraries keep their telemetry quiet when they see this, and users do not have it.
    monkeypatch.delenv("CI", raising=False)
    yield watch
    assert watch.processes, "No process was watched."
    assert watch.attempts == []
