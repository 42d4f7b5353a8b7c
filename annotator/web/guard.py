"""Keep other websites out: they can aim a visitor's browser at this server."""

import socket
from collections.abc import Iterable
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")

PROTECTIONS = {
    # The page can load from and send to this server alone. Gradio needs inline code and eval.
    "Content-Security-Policy": (
        "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; "
        "base-uri 'self'; form-action 'self'; frame-ancestors 'self'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def own_names() -> list[str]:
    """What colleagues may call this machine. Asks no name server."""
    name = socket.gethostname()
    short = name.partition(".")[0]
    return [name, short, f"{short}.local"]


class Guard:
    """Refuses a foreign Host with 400, and a request made by another site's page with 403.

    A site can point its own name at this machine (DNS rebinding), so names are listed. It cannot
    do that with a bare address, and a team's server may be reached at any.
    """

    def __init__(self, app: ASGIApp, names: Iterable[str] = (), any_address: bool = False) -> None:
        self._app = app
        self._names = {name.lower() for name in (*LOOPBACK_NAMES, *names)}
        self._any_address = any_address

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)

        async def send_protected(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(PROTECTIONS)
                # Without this a browser guesses, and keeps old scripts after an upgrade.
                if scope["path"].startswith("/ui/"):
                    headers["Cache-Control"] = "no-cache"
            await send(message)

        return await (self._refusal(scope) or self._app)(scope, receive, send_protected)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        if not self._is_ours(headers.get("host", "")):
            return JSONResponse({"detail": "This server does not answer to that name."}, 400)
        if _is_cross_site(headers) and not _is_followed_link(scope, headers):
            return JSONResponse({"detail": "Another site may not use this server."}, 403)
        return None

    def _is_ours(self, host: str) -> bool:
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in self._names or (self._any_address and bool(ip_address(name)))
        except ValueError:
            return False


def _is_cross_site(headers: Headers) -> bool:
    """Browsers send at least one of these with a write; scripts send neither and are let in."""
    # "same-site" includes other ports of this machine, which are other programs.
    if headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
        return True
    origin = headers.get("origin")
    return origin is not None and origin.partition("://")[2] != headers["host"]


def _is_followed_link(scope: Scope, headers: Headers) -> bool:
    """A photo's link in a mail or a report: the linking page cannot read the answer."""
    return scope.get("method") == "GET" and headers.get("sec-fetch-dest") == "document"
