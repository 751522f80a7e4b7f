"""Does the steps of a run, one request at a time. Steps that may be slow are run as a job."""

import time
from collections.abc import Callable
from functools import partial

from rlplay.core.errors import InputError
from rlplay.core.job import Job

WAIT_FOR_PREVIOUS_SECONDS, WAIT_FOR_RESULT_SECONDS, SLOW_SECONDS = 0.02, 0.005, 0.3


class Worker:
    def __init__(self, threaded: bool) -> None:
        self.threaded = threaded
        self.fault = ""  # why the last request failed
        self.on_done: Callable[[], object] = lambda: None
        self._job: Job[None] | None = None

    @property
    def busy(self) -> bool:
        return not self.wait(0)

    @property
    def is_slow(self) -> bool:
        return self._job is not None and self.busy and self._job.seconds > SLOW_SECONDS

    def wait(self, seconds: float | None = None) -> bool:
        return self._job is None or self._job.wait(seconds)

    def do(self, work: Callable[[], object]) -> None:
        """A request is dropped if the previous one is still running."""
        if not self.wait(WAIT_FOR_PREVIOUS_SECONDS):
            return
        if self._job:
            self._job.raise_if_failed()
        self.fault = ""
        if self.threaded:
            on_done = partial(self._tell_if_late, time.monotonic())
            self._job = Job(partial(self._try, work), on_done=on_done)
            self._job.wait(WAIT_FOR_RESULT_SECONDS)
        else:
            self._try(work)

    def _try(self, work: Callable[[], object]) -> None:
        try:
            work()
        except InputError as error:
            self.fault = str(error)

    def _tell_if_late(self, started_at: float) -> None:
        """After quick work the caller draws the result itself."""
        if self.fault or time.monotonic() - started_at > 0.8 * WAIT_FOR_RESULT_SECONDS:
            self.on_done()
