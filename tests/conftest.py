import pytest

from annotator.jobs.workers import end_workers
from storage.project import Project


@pytest.fixture
def project(tmp_path):
    opened = Project(tmp_path / "project")
    yield opened
    end_workers()
    opened.close()
