"""A scripted reviewer who knows what the server has acknowledged, for tests and benchmarks."""

import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx


class Reviewer:
    """Draws, moves and deletes boxes of their own on one photo, several in each edit."""

    def __init__(self, url, number, photo_id):
        self.name = f"reviewer {number}"
        self.acknowledged = 0
        self.unanswered = None
        self._photo_id = photo_id
        self._http = httpx.Client(base_url=url, timeout=120, trust_env=False)
        self._random = random.Random(number)
        self._ids = range((number + 1) * 2**48, (number + 2) * 2**48)
        self._boxes = {}

    def edit(self):
        """Send the unanswered edit again, or else a new one. Raises unless it is acknowledged."""
        self.unanswered = self.unanswered or self._invent()
        sent = {"key": f"{self.name}/{self.acknowledged}", "author": self.name, "window": self.name}
        self._http.post("/api/edits", json={**sent, "ops": self.unanswered}).raise_for_status()
        self._boxes = self._after(self.unanswered)
        self.unanswered = None
        self.acknowledged += 1

    def finds_work_whole(self):
        """Every acknowledged edit is there, and an unanswered one either whole or not at all."""
        # Fetching it "ahead" starts no prediction.
        photo = self._http.get(f"/api/photos/{self._photo_id}?ahead=true").raise_for_status()
        boxes = photo.json()["boxes"]
        stored = {box["id"]: box["xyxy"] for box in boxes if box["id"] in self._ids}
        return stored in (self._boxes, self._after(self.unanswered or []))

    def _invent(self):
        box_id = self._random.choice(self._ids)
        drawn = {"op": "add", "id": box_id, "photo_id": self._photo_id, "class_id": 1}
        ops = [{**drawn, "xyxy": self._rectangle()}]
        if len(self._boxes) >= 5:
            moved, deleted = self._random.sample(sorted(self._boxes), 2)
            ops.append({"op": "move", "id": moved, "xyxy": self._rectangle()})
            ops.append({"op": "delete", "id": deleted})
        return ops

    def _rectangle(self):
        x, y = self._random.randrange(200), self._random.randrange(200)
        return [x, y, x + 20.5, y + 10.25]

    def _after(self, ops):
        boxes = self._boxes | {op["id"]: op.get("xyxy") for op in ops}
        return {box_id: xyxy for box_id, xyxy in boxes.items() if xyxy}


def kill_mid_edit(reviewers, kill, seconds):
    """Let all edit without pause, and `kill` the server `seconds` after its first answer."""
    answered = threading.Event()

    def keep_editing(reviewer):
        try:
            with suppress(httpx.TransportError):
                while True:
                    reviewer.edit()
                    answered.set()
        finally:
            answered.set()

    with ThreadPoolExecutor(len(reviewers)) as pool:
        editing = pool.map(keep_editing, reviewers)
        answered.wait()
        time.sleep(seconds)
        kill()
        list(editing)
