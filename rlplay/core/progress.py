"""Long work reports its progress here. The watcher of its thread, if any, gets each report."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple


class Report(NamedTuple):
    activity: str  # such as "Solving"
    share: float | None = None  # how much is done, from 0 to 1, if that is known


Watcher = Callable[[str, float | None], object]  # it may raise, to stop the work

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def report(activity: str, share: float | None = None) -> None:
    if watcher := _watcher.get():
        watcher(activity, share)


def is_watched() -> bool:
    return _watcher.get() is not None


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)
