"""Python runs this at start in every process that has this folder on its PYTHONPATH.

It writes down each attempt to reach or look up another machine, and stops it before it is made.
"""

import os
import sys

LOG = os.environ["LINESIDE_TEST_NETWORK_LOG"]
HERE = ("127.0.0.1", "::1", "localhost", None)


def note(line):
    with open(LOG, "a", encoding="utf-8") as log:  # noqa: PTH123
        log.write(f"{line}\n")


def watch(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.sendmsg"):
        host = arguments[1][0] if isinstance(arguments[1], tuple) else None
    elif event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"):
        host = arguments[0]
    else:
        return
    if host not in HERE:
        note(f"{event} {host}")
        raise OSError(f"The tests allow no connection to {host}.")


note("watching")
sys.addaudithook(watch)
