"""Long work says how far it has got, to whoever is watching in that thread."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Watcher = Callable[[str, float | None], object]  # it may raise, to stop the work

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def report(doing: str, share: float | None = None) -> None:
    """`share` is how much is done, from 0 to 1, if that is known."""
    if watcher := _watcher.get():
        watcher(doing, share)


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)
