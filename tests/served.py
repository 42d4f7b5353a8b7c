"""The real program in a process of its own, for tests and benchmarks."""

import json
import shutil
import socket
import subprocess
import sys
import time
from contextlib import closing, suppress
from http.client import HTTPConnection
from pathlib import Path

APP = [sys.executable, str(Path(__file__).parent.parent / "app.py")]
CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]


def launch_chromium(playwright):
    """The one on the PATH, or else Playwright's own."""
    return playwright.chromium.launch(executable_path=shutil.which("chromium"), args=CHROMIUM_FLAGS)


def lineside(folder, *arguments):
    """Run a command on the project in `folder` and return its JSON."""
    command = [*APP, *map(str, arguments), "--project", str(folder), "--json"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for_answer(process, port):
    """The socket listens long before the app answers."""
    while process.poll() is None:
        with suppress(ConnectionError), closing(HTTPConnection("127.0.0.1", port)) as http:
            http.request("GET", "/favicon.ico")
            http.getresponse().read()
            return
        time.sleep(0.02)
    raise RuntimeError("The server ended before it answered.")


class Server:
    def __init__(self, folder, *options):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.options = ["--project", str(folder), "--port", str(self.port), *options]
        self.process = None

    def start(self):
        self.process = subprocess.Popen([*APP, "serve", "--no-browser", *self.options])
        wait_for_answer(self.process, self.port)
        return self

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()
