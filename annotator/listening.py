"""The server's socket and address. They come first, so that a busy port is told at once."""

import errno
import os
import socket
import ssl
import sys
import threading
import webbrowser
from pathlib import Path

from annotator.errors import WorkflowError

LOOPBACK = "127.0.0.1"
USUAL_PORTS = range(7860, 7880)


def listen(host: str, port: int | None) -> socket.socket:
    """Listen on `port`, or on the first usual one that is free."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for candidate in [*USUAL_PORTS, 0] if port is None else [port]:
        try:
            listener = socket.create_server((host, candidate), family=family)
        except OSError as error:
            failure = error
        else:
            # asyncio does this only for its own sockets; without it a reply can wait 40 ms.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
    if failure.errno == errno.EADDRINUSE:
        raise WorkflowError(f"Port {port} is in use; choose another, or leave --port out.")
    raise WorkflowError(f"Lineside cannot listen on {host}: {failure.strerror}.")


def check_certificate(file: Path) -> None:
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(file)
    except ssl.SSLError as error:
        raise WorkflowError(
            f"{file} must hold a private key and its certificate, as PEM."
        ) from error


def url_of(listener: socket.socket, *, secure: bool) -> str:
    host, port = listener.getsockname()[:2]
    if host in ("0.0.0.0", "::"):
        host = socket.gethostname()
    elif ":" in host:
        host = f"[{host}]"
    return f"{'https' if secure else 'http'}://{host}:{port}"


def open_browser(url: str) -> None:
    """The browser starts while the app does; its first request waits at the socket."""
    has_screen = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    # Without a screen, Python would start a text browser in this terminal.
    if sys.platform != "linux" or has_screen or os.environ.get("BROWSER"):
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
