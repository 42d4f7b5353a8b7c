"""The window's Gradio handlers, called over HTTP as the browser calls them."""

import json
from typing import Any

import httpx


class GradioWindow:
    """One session. Components are named by their label, their text or their `elem_id`."""

    def __init__(self, http: httpx.Client) -> None:
        self._http = http
        config = http.get("/config").json()
        self._components, self._handlers = config["components"], config["dependencies"]
        # An empty number is one that the browser fills with the open photo's id.
        self._values = {
            each["id"]: each["props"].get("value", 1 if each["type"] == "number" else None)
            for each in self._components
        }

    def fill(self, name: str, value: object) -> None:
        self._values[self._id(name)] = value

    def fire(self, name: str, event: str = "click", **event_data: object) -> None:
        """Run the event's handlers, and those that follow them."""
        handlers = [each for each in self._handlers if [self._id(name), event] in each["targets"]]
        if not handlers:
            raise LookupError(f"Nothing listens to {name}'s {event}.")
        for handler in handlers:
            self._call(handler, event_data)

    def _id(self, name: str) -> int:
        return next(
            each["id"]
            for each in self._components
            if name in [each["props"].get(key) for key in ("label", "value", "elem_id")]
        )

    def _call(self, handler: dict[str, Any], event_data: object = None) -> None:
        if handler["backend_fn"]:
            for output, value in zip(
                handler["outputs"], self._answer(handler, event_data), strict=True
            ):
                is_update = isinstance(value, dict) and value.get("__type__") == "update"
                self._values[output] = (
                    value.get("value", self._values[output]) if is_update else value
                )
        for follower in self._handlers:
            if follower["trigger_after"] == handler["id"]:
                self._call(follower)

    def _answer(self, handler: dict[str, Any], event_data: object) -> list[Any]:
        session = {"session_hash": "benchmark"}
        data = [self._values[each] for each in handler["inputs"]]
        sent = session | {"fn_index": handler["id"], "data": data, "event_data": event_data}
        if not handler["queue"]:
            answer = self._http.post("/gradio_api/run/predict", json=sent)
            return answer.raise_for_status().json()["data"]
        self._http.post("/gradio_api/queue/join", json=sent).raise_for_status()
        stream = self._http.get("/gradio_api/queue/data", params=session).text
        events = [json.loads(line.removeprefix("data:")) for line in stream.splitlines() if line]
        for event in events:
            if event.get("success"):
                return event["output"]["data"]
        raise RuntimeError(f"A handler failed: {events}")
