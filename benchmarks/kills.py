"""Kill the server at seeded moments while eight reviewers edit, and count what is lost."""

import multiprocessing
import random
import socket
from pathlib import Path

from sqlalchemy import func, select

from annotator.listening import LOOPBACK, listen, url_of
from annotator.server import run_server
from annotator.workflows.checking import check
from benchmarks.harness import options, print_table, scratch
from storage.database import DATABASE_NAME, find_damage
from storage.project import Project
from storage.schema.labels import edits
from tests.factories import add_photo
from tests.reviewer import Reviewer, kill_mid_edit

REVIEWERS = 8
LONGEST_LIFE_SECONDS = 0.15


def serve(folder: Path, listener: socket.socket) -> None:
    run_server(Project(folder), listener, team=None, certificate=None)


class QuickServer:
    """The whole server. Where the system can fork, Gradio is imported once for all its lives."""

    def __init__(self, folder: Path) -> None:
        can_fork = "forkserver" in multiprocessing.get_all_start_methods()
        self._context = multiprocessing.get_context("forkserver" if can_fork else "spawn")
        self._context.set_forkserver_preload(["annotator.server", "tests.factories"])
        self._folder = folder
        with listen(LOOPBACK, 0) as probe:
            self._port = probe.getsockname()[1]
            self.url = url_of(probe, secure=False)

    def start(self) -> None:
        with listen(LOOPBACK, self._port) as listener:
            self._process = self._context.Process(target=serve, args=(self._folder, listener))
            self._process.start()

    def kill(self) -> None:
        self._process.kill()
        self._process.join()


def measure(folder: Path, kills: int) -> list[int]:
    project = Project(folder)
    photos = [add_photo(project, status="new") for _ in range(REVIEWERS // 2)]
    project.close()
    server = QuickServer(folder)
    reviewers = [Reviewer(server.url, n, photos[n // 2].id) for n in range(REVIEWERS)]
    moments = random.Random(0)
    lost = damaged = 0
    server.start()
    try:
        for _ in range(kills):
            kill_mid_edit(reviewers, server.kill, moments.uniform(0, LONGEST_LIFE_SECONDS))
            server.start()
            lost += not all(reviewer.finds_work_whole() for reviewer in reviewers)
            damaged += bool(find_damage(folder / DATABASE_NAME))
        for reviewer in reviewers:
            reviewer.edit()
    finally:
        server.kill()
    acknowledged = sum(reviewer.acknowledged for reviewer in reviewers)
    with project.reading() as db:
        stored = db.execute(select(func.count()).select_from(edits)).scalar_one()
    damaged += not check(project)["ok"]
    project.close()
    return [kills, acknowledged, stored, lost, damaged]


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--kills", type=int, default=200)
    with scratch() as folder:
        row = measure(folder / "project", parser.parse_args().kills)
    header = ["Kills", "Edits acknowledged", "Edits stored", "Kills that lost work", "Damaged"]
    print_table("The server killed mid-edit", header, [row])


if __name__ == "__main__":
    main()
