"""The real program in a process of its own, for tests and benchmarks."""

import json
import socket
import subprocess
import sys
import time
from pathlib import Path

APP = [sys.executable, str(Path(__file__).parent.parent / "app.py")]
CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
]


def lineside(folder, *arguments):
    """Run a command on the project in `folder` and return its JSON."""
    command = [*APP, *map(str, arguments), "--project", str(folder), "--json"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


class Server:
    def __init__(self, folder, *options):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.options = ["--project", str(folder), "--port", str(self.port), *options]
        self.process = None

    def start(self):
        self.process = subprocess.Popen([*APP, "serve", "--no-browser", *self.options])
        while self.process.poll() is None:
            try:
                socket.create_connection(("127.0.0.1", self.port)).close()
                return self
            except ConnectionError:
                time.sleep(0.02)
        raise RuntimeError("The server ended before it listened.")

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()
