"""From the command to a drawn window in Chromium, beside an empty Gradio app."""

import statistics
import subprocess
import sys
import time

from playwright.sync_api import Browser, sync_playwright

from benchmarks.harness import options, print_table, scratch
from storage.project import Project
from tests.factories import add_photos
from tests.served import APP, free_port, launch_chromium, wait_for_answer

EMPTY_APP = """
import sys, gradio as gr
with gr.Blocks(analytics_enabled=False) as app:
    gr.HTML("<p id='ready'>Ready</p>")
app.launch(server_port=int(sys.argv[1]), ssr_mode=False, quiet=True)
"""


def time_start(browser: Browser, command: list[str], ready: str) -> tuple[float, float]:
    """Seconds until the server answers, and until `ready` shows. The browser's cache is empty."""
    port = free_port()
    with browser.new_context() as context:
        page = context.new_page()
        start = time.perf_counter()
        with subprocess.Popen([*command, str(port)], stdout=subprocess.DEVNULL) as process:
            try:
                wait_for_answer(process, port)
                answers = time.perf_counter() - start
                page.goto(f"http://127.0.0.1:{port}", wait_until="commit")
                page.wait_for_function("ready => document.querySelector(ready)", arg=ready)
                return answers, time.perf_counter() - start
            finally:
                # Unlike a kill, this also ends a starting worker before it can slow the next app.
                process.terminate()


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    repeats = parser.parse_args().repeats
    with scratch() as folder, sync_playwright() as playwright:
        project = Project(folder / "photos")
        add_photos(project, 20)
        project.close()
        Project(folder / "empty").close()
        browser = launch_chromium(playwright)

        def lineside(name: str) -> list[str]:
            return [*APP, "--no-browser", "--project", str(folder / name), "--port"]

        apps = {
            "Empty Gradio app": ([sys.executable, "-c", EMPTY_APP], "#ready"),
            "Lineside, no photos": (lineside("empty"), "#photos-tab button"),
            "Lineside, first photo sharp": (lineside("photos"), "#editor[data-view=sharp]"),
        }
        # Taking turns spreads any drift of the machine over all three.
        rounds = [[time_start(browser, *app) for app in apps.values()] for _ in range(repeats)]
    rows = []
    for name, runs in zip(apps, zip(*rounds, strict=True), strict=True):
        rows.append([name, *map(statistics.median, zip(*runs, strict=True))])
    print_table(
        f"Start-up, median of {repeats}",
        ["App", "Server answers (s)", "Window ready (s)", "Ratio"],
        [[*row, row[2] / rows[0][2]] for row in rows],
    )


if __name__ == "__main__":
    main()
