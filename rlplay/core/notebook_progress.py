"""Long work that a person started from Python: a progress bar in a notebook, and a safe stop."""

import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from html import escape
from typing import Any

from rlplay.core import progress

SECONDS_BEFORE, SECONDS_BETWEEN = 0.5, 0.2


class _Bar:
    def __init__(self, display: Any) -> None:
        self._display, self._due = display, time.monotonic() + SECONDS_BEFORE
        self._handle: Any = None

    def show(self, activity: str, share: float | None) -> None:
        # The compiler reports only once, before it starts.
        if time.monotonic() < self._due and activity != "Compiling":
            return
        self._due = time.monotonic() + SECONDS_BETWEEN
        value = "" if share is None else f' value="{share:.3f}"'
        bar = f"<progress{value}></progress> {escape(activity)}"
        data = {"text/plain": activity, "text/html": bar}
        if self._handle:
            self._handle.update(data, raw=True)
        else:
            self._handle = self._display(data, raw=True, display_id=True)

    def remove(self) -> None:
        if self._handle:
            self._handle.update({"text/plain": "", "text/html": ""}, raw=True)


@contextmanager
def shown() -> Iterator[bool]:
    """Shows the reports of the work inside, and gives True, if this is a notebook's own work."""
    ipython = sys.modules.get("IPython")  # a notebook has imported it
    if not ipython or progress.is_watched() or not hasattr(ipython.get_ipython(), "kernel"):
        yield False
        return
    bar = _Bar(ipython.display.display)
    try:
        with progress.watching(bar.show):
            yield True
    finally:
        bar.remove()


@contextmanager
def delayed_interrupt() -> Iterator[Callable[[], None]]:
    """Ctrl-C waits until the work calls the function that this gives. A second does not wait."""
    is_interrupted = False

    def stop_if_interrupted() -> None:
        if is_interrupted:
            raise KeyboardInterrupt

    def on_interrupt(*_: object) -> None:
        nonlocal is_interrupted
        stop_if_interrupted()
        is_interrupted = True

    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield stop_if_interrupted
        return
    signal.signal(signal.SIGINT, on_interrupt)
    try:
        yield stop_if_interrupted
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    stop_if_interrupted()
