"""Signing in, in front of every route: Gradio's own `auth` would cover only its own."""

from collections import defaultdict
from urllib.parse import parse_qsl

import anyio
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from annotator.templates import render
from storage.logins import SESSION_SECONDS, Logins

LONGEST_FORM_BYTES = 4096
WRONG_PASSWORD_SECONDS = 1


class RequireLogin:
    """Lets a request through with `scope["login"]` set, or answers 401 itself."""

    def __init__(self, app: ASGIApp, logins: Logins) -> None:
        self._app = app
        self._logins = logins
        self._turns: defaultdict[str, anyio.Lock] = defaultdict(anyio.Lock)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        answer = await self._answer(Request(scope, receive))
        return await (answer or self._app)(scope, receive, send)

    async def _answer(self, request: Request) -> Response | None:
        match request.method, request.scope["path"]:
            case "POST", "/":
                return await self._sign_in(request)
            case "POST", "/logout":
                response = RedirectResponse("/", 303)
                response.delete_cookie(_cookie(request))
                return response
        if name := self._logins.holder_of(request.cookies.get(_cookie(request), "")):
            request.scope["login"] = name
            return None
        if request.scope["path"] == "/":
            return HTMLResponse(render("login.html", name="", wrong=False), 401)
        return JSONResponse({"detail": "You are signed out; reload the page to sign in."}, 401)

    async def _sign_in(self, request: Request) -> Response:
        body = b""
        async for chunk in request.stream():
            body += chunk
            if len(body) > LONGEST_FORM_BYTES:
                return Response(status_code=413)
        form = dict(parse_qsl(body.decode("latin-1")))
        name, password = form.get("name", ""), form.get("password", "")
        # Each machine gets one guess a second, however many it sends at once.
        async with self._turns[request.client.host if request.client else ""]:
            token = await run_in_threadpool(self._logins.open_session, name, password)
            if token is None:
                await anyio.sleep(WRONG_PASSWORD_SECONDS)
                return HTMLResponse(render("login.html", name=name, wrong=True), 401)
        # The query is kept, so that a photo's link leads to the photo.
        response = RedirectResponse(f"/?{request.url.query}".removesuffix("?"), 303)
        secure = request.url.scheme == "https"
        response.set_cookie(_cookie(request), token, SESSION_SECONDS, secure=secure, httponly=True)
        return response


def _cookie(request: Request) -> str:
    """Browsers share cookies between ports, and a machine may serve several projects."""
    return f"lineside-{request.scope['server'][1]}"
