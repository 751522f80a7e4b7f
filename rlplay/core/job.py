"""Long work in a thread of its own, which can be watched and asked to stop."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from rlplay.core import progress

T = TypeVar("T")


class StoppedError(Exception):
    """Raised inside the work, where it next reports progress."""


class Job(threading.Thread, Generic[T]):
    _result: T

    def __init__(
        self, work: Callable[[], T], doing: str = "", on_over: Callable[[], object] = lambda: None
    ) -> None:
        """It starts at once."""
        super().__init__(daemon=True)
        self._work, self._on_over = work, on_over
        self._failure: BaseException | None = None
        self.news: tuple[str, float | None] = doing, None
        self.over = threading.Event()
        self.unwanted = False
        self.start()

    def _hear(self, doing: str, share: float | None) -> None:
        if self.unwanted:
            raise StoppedError
        self.news = doing, share

    def run(self) -> None:
        try:
            with progress.watching(self._hear):
                self._result = self._work()
        except BaseException as failure:
            self._failure = failure
        self.over.set()
        self._on_over()

    def result(self) -> T:
        """Once it is over. Raises whatever the work raised."""
        if self._failure:
            raise self._failure
        return self._result
