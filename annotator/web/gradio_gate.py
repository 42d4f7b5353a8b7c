"""Of Gradio's many routes, only those that the window uses stay open.

Gradio can also fetch URLs, proxy, record calls and upload them, and serve any file of any Gradio
app that shares its temporary folder.
"""

import os
import shutil
from pathlib import Path
from typing import Any

from fastapi import HTTPException, Request

from annotator.folders import Folders

OPEN_ROUTES = (
    "/assets/",
    "/static/",
    "/svelte/",
    "/config",
    "/favicon.ico",
    "/manifest.json",
    "/theme.css",
    "/gradio_api/app_id",
    "/gradio_api/cancel",
    "/gradio_api/component_server",
    "/gradio_api/file=",
    "/gradio_api/heartbeat/",
    "/gradio_api/info",
    "/gradio_api/queue/",
    "/gradio_api/reset",
    "/gradio_api/run/",
    "/gradio_api/upload",
)
CALLS = ("/gradio_api/queue/join", "/gradio_api/run/")

QUIET_OPTIONS: dict[str, Any] = {
    "enable_monitoring": False,
    "mcp_server": False,
    "run_history": False,
    "ssr_mode": False,
}


class GradioGate:
    """A dependency of every Gradio route. Make it before any component."""

    def __init__(self, transfers: Path) -> None:
        """Uploads and downloads pass through `transfers`, the only folder that is served."""
        # Gradio cleans up only after itself, never after a server that was killed.
        shutil.rmtree(transfers, ignore_errors=True)
        os.environ["GRADIO_TEMP_DIR"] = str(transfers)
        self._transfers = Folders.only([transfers])

    async def __call__(self, request: Request) -> None:
        path = request.scope["path"]
        if path != "/" and not path.startswith(OPEN_ROUTES):
            raise HTTPException(404)
        if "path_or_url" in request.path_params:
            self._admit(request.path_params["path_or_url"])
        if path.startswith(CALLS):
            # Gradio would download a file argument whose path is a URL.
            for file in _file_arguments(await _json(request)):
                self._admit(file)

    def _admit(self, file: str) -> None:
        if "\0" in file or not (Path(file).is_absolute() and self._transfers.allows(Path(file))):
            raise HTTPException(403, "Only files that were uploaded or exported are served.")


async def _json(request: Request) -> Any:
    try:
        return await request.json()
    except ValueError:
        raise HTTPException(400, "The call is not JSON.") from None


def _file_arguments(value: Any) -> list[str]:
    match value:
        case {"path": str(path), **others}:
            return [path, *_file_arguments(others)]
        case dict():
            return _file_arguments(list(value.values()))
        case list():
            return [path for item in value for path in _file_arguments(item)]
        case _:
            return []
