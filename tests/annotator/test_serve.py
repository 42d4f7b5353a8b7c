"""Starting and stopping the app."""

import os
import signal
import socket
import subprocess
import sys

import httpx
import psutil
import pytest

from annotator import listening
from annotator.listening import LOOPBACK, listen
from tests.served import APP, Server, wait_for_answer

pytestmark = pytest.mark.slow


def refusal(project, *options):
    command = [*APP, "--no-browser", "--project", project.folder, *map(str, options)]
    ended = subprocess.run(command, capture_output=True, text=True)
    assert (ended.returncode, ended.stdout, ended.stderr.count("\n")) == (1, "", 1)
    return ended.stderr


def test_a_busy_port_is_told_plainly_or_passed_over(project, monkeypatch):
    with listen(LOOPBACK, 0) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in refusal(project, "--port", port)
        monkeypatch.setattr(listening, "USUAL_PORTS", [port])
        with listen(LOOPBACK, None) as other:
            assert other.getsockname()[1] != port
            assert other.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_the_network_is_not_served_without_logins(project):
    assert "lineside login add" in refusal(project, "--host", LOOPBACK)


def test_a_file_that_is_no_certificate_is_told_plainly(project):
    assert "must hold a private key" in refusal(project, "--certificate", project.database)


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl+C would reach the whole console")
def test_it_opens_a_browser_on_loopback_and_ends_quietly_on_ctrl_c(project, tmp_path):
    opened = tmp_path / "opened"
    os.mkfifo(opened)
    browser = tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > "{opened}"\n')
    browser.chmod(0o700)
    server = Server(project.folder)
    with subprocess.Popen(
        [*APP, *server.options],
        env={**os.environ, "BROWSER": str(browser)},
        stderr=subprocess.PIPE,
        # A test run in the background would pass on its deafness to the signal.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            wait_for_answer(process, server.port)
            assert opened.read_text().strip() == server.url
            addresses = {each.laddr.ip for each in psutil.Process(process.pid).net_connections()}
            assert addresses == {LOOPBACK}
            # An open window holds this stream.
            with httpx.stream("GET", f"{server.url}/gradio_api/heartbeat/a", trust_env=False):
                process.send_signal(signal.SIGINT)
                assert process.communicate(timeout=60)[1] == b""
            assert process.returncode == 0
        finally:
            process.kill()
