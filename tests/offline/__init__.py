"""A record of attempts to leave this machine, by the processes and pages that a test starts."""

import os
from pathlib import Path
from urllib.parse import urlsplit

# Reports what the page's security policy stopped before it became a request.
REPORT_BLOCKED = "addEventListener('securitypolicyviolation', e => noteBlocked(e.blockedURI))"


class NetworkWatch:
    def __init__(self, log):
        self._log = log
        self._log.touch()
        self._in_browser = []
        paths = [str(Path(__file__).parent), *filter(None, [os.environ.get("PYTHONPATH")])]
        self.environment = {
            "PYTHONPATH": os.pathsep.join(paths),
            "LINESIDE_TEST_NETWORK_LOG": str(log),
        }

    def watch_browser(self, context):
        context.on("request", self._note_request)
        context.expose_function("noteBlocked", lambda url: self._in_browser.append(url))
        context.add_init_script(REPORT_BLOCKED)

    @property
    def processes(self):
        return self._lines().count("watching")

    @property
    def attempts(self):
        return [line for line in self._lines() if line != "watching"] + self._in_browser

    def _lines(self):
        return self._log.read_text(encoding="utf-8").splitlines()

    def _note_request(self, request):
        if urlsplit(request.url).hostname not in ("127.0.0.1", None):
            self._in_browser.append(request.url)
