"""Does what a key asks of a run. Steps that may be slow go to a thread."""

import threading
import time
from collections.abc import Callable

from rlplay.core.errors import InputError

PATIENCE_SECONDS = 0.02


class Worker:
    def __init__(self, threaded: bool) -> None:
        self.threaded = threaded
        self.fault = ""  # why the last job failed
        self.on_done: Callable[[], object] = lambda: None
        self._began = 0.0
        self._idle = threading.Event()
        self._idle.set()

    @property
    def busy(self) -> bool:
        return not self._idle.is_set()

    @property
    def stalled(self) -> bool:
        return self.busy and time.monotonic() > self._began + 0.3

    def wait(self) -> None:
        self._idle.wait()

    def do(self, job: Callable[[], object]) -> None:
        """A job that comes while another is still at work is dropped."""
        if not self._idle.wait(PATIENCE_SECONDS):
            return
        self.fault = ""
        self._began = time.monotonic()
        self._idle.clear()
        if self.threaded:
            threading.Thread(target=self._work, args=(job,), daemon=True).start()
            self._idle.wait(PATIENCE_SECONDS / 4)
        else:
            self._work(job)

    def _work(self, job: Callable[[], object]) -> None:
        try:
            job()
        except InputError as error:
            self.fault = str(error)
        finally:
            self._idle.set()
            if self.threaded and (
                self.fault or time.monotonic() > self._began + PATIENCE_SECONDS / 5
            ):
                self.on_done()
