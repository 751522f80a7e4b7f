"""The one way to run long work: in its own thread, with progress and cancelling."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import AbstractContextManager, nullcontext
from typing import Generic, TypeVar

from rlplay.core import progress

T = TypeVar("T")


class Job(Generic[T]):
    """Starts `work` at once. The work tells its progress by calling `progress.report`.

    `on_done` is called in the job's thread. Jobs that share a `lock` run one at a time.

    >>> Job(lambda: 6 * 7).result()
    42
    """

    _result: T

    def __init__(
        self,
        work: Callable[[], T],
        activity: str = "",
        on_done: Callable[[], object] = lambda: None,
        lock: AbstractContextManager[object] | None = None,
    ) -> None:
        self.progress = progress.Report(activity)
        self.is_cancelled = False
        self._work, self._on_done, self._lock = work, on_done, lock
        self._error: BaseException | None = None
        self._done = threading.Event()
        self._started_at = time.monotonic()
        threading.Thread(target=self._run, daemon=True).start()

    @property
    def is_done(self) -> bool:
        return self._done.is_set()

    @property
    def seconds(self) -> float:
        """The time since it started."""
        return time.monotonic() - self._started_at

    def cancel(self) -> None:
        """The work's next call of `progress.report` raises `CancelledError`."""
        self.is_cancelled = True

    def wait(self, seconds: float | None = None) -> bool:
        """Returns whether it is done."""
        return self._done.wait(seconds)

    def result(self) -> T:
        """Waits until it is done. Raises whatever the work raised."""
        self.wait()
        self.raise_if_failed()
        return self._result

    def raise_if_failed(self) -> None:
        """Does not wait. Call it if you need no result, or an error in the work is never seen."""
        if self._error:
            raise self._error

    def _on_report(self, activity: str, share: float | None) -> None:
        if self.is_cancelled:
            raise CancelledError
        self.progress = progress.Report(activity, share)

    def _run(self) -> None:
        try:
            with self._lock or nullcontext(), progress.watching(self._on_report):
                if self._lock and self.is_cancelled:  # while it waited for the lock
                    raise CancelledError
                self._result = self._work()
        except BaseException as error:
            self._error = error
        self._done.set()
        self._on_done()
