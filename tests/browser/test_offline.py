"""The watch that other tests rely on does notice. Nothing here leaves the machine."""

import os
import subprocess
import sys

from annotator.web.guard import PROTECTIONS
from tests.offline import NetworkWatch


def test_an_attempt_by_a_process_is_recorded_and_stopped(tmp_path):
    watch = NetworkWatch(tmp_path / "log")
    # Raises the event that a connection would, with no socket behind it.
    attempt = "import sys; sys.audit('socket.connect', None, ('other.example', 443))"
    environment = {**os.environ, **watch.environment}
    ended = subprocess.run([sys.executable, "-c", attempt], env=environment, capture_output=True)
    assert b"allow no connection" in ended.stderr
    assert watch.attempts == ["socket.connect other.example"]


def test_the_page_s_policy_stops_an_outside_request_and_it_is_recorded(page, tmp_path):
    watch = NetworkWatch(tmp_path / "log")
    watch.watch_browser(page.context)
    answered = []

    def answer(route):
        answered.append(route.request.url)
        route.fulfill(body="<p>Mock</p>", content_type="text/html", headers=PROTECTIONS)

    # The test answers every request itself, so none is sent.
    page.route("**/*", answer)
    page.goto("http://127.0.0.1/")
    page.evaluate(
        """() => new Promise(done => {
            addEventListener('securitypolicyviolation', () => noteBlocked('seen').then(done));
            fetch('https://other.example/').catch(() => {});
        })"""
    )
    assert watch.attempts == ["https://other.example/", "seen"]
    assert answered == ["http://127.0.0.1/"]
