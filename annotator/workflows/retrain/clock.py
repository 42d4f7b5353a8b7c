"""A run's time: the user's budget, and how it is shared out."""

import math
import time

from annotator.jobs.progress import Progress, Relay
from annotator.workflows.retrain.runs import Run

# However much is left to score afterwards, learning gets this share of the budget.
_LEARNING_SHARE = 0.4
_LEAST_PREPARATION_SECONDS = 30
_SCORING_SHARE = 0.2
# More than can be read in the time that a minute's budget allows for it.
_PHOTOS_A_MINUTE = 2000


class StoppedEarlyError(Exception):
    """The user stopped a run that was still reading its photos."""


class Clock:
    """A resumed run's clock goes on from where it stood."""

    def __init__(self, run: Run, began: float | None = None) -> None:
        self.budget = math.inf if run.settings.epochs else run.settings.minutes * 60
        already = run.seconds + (time.time() - began if began else 0)
        self._zero = time.monotonic() - already

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._zero

    @property
    def most_photos(self) -> int | None:
        """How many photos are worth preparing, so that a vast project keeps to its budget."""
        return (
            None if self.budget == math.inf else round(max(self.budget / 60, 1) * _PHOTOS_A_MINUTE)
        )

    @property
    def scoring_seconds(self) -> float:
        return _SCORING_SHARE * self.budget

    def learning_seconds(self, schedule: float, kept_back: float) -> float:
        """How long the rest of the schedule may take."""
        least = _LEARNING_SHARE * self.budget * (1 - schedule)
        return max(self.budget - self.seconds - kept_back, least)

    def rationed(self, progress: Progress, share: float) -> Progress:
        """For preparing: it asks for a stop once `share` of the budget has gone."""
        seconds = max(share * self.budget, _LEAST_PREPARATION_SECONDS)
        return _Rationed(progress, deadline=time.monotonic() + seconds)


class _Rationed(Relay):
    def __init__(self, outer: Progress, deadline: float) -> None:
        super().__init__(outer)
        self._deadline = deadline

    def stop_requested(self) -> bool:
        if self.outer.stop_requested():
            raise StoppedEarlyError
        return time.monotonic() > self._deadline
