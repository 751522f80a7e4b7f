"""Work on a large world goes to a thread, with its progress over a still of the screen."""

import time
from collections.abc import Callable
from typing import Any, TypeVar

from rlplay.core.errors import InputError
from rlplay.core.job import Job, StoppedError
from rlplay.tui.canvas import Canvas
from rlplay.tui.keys import QUIT, Key
from rlplay.tui.screens.canvas_screen import CanvasScreen, Result, pop_up

T = TypeVar("T")
PATIENCE_SECONDS = TICK_SECONDS = 0.1
WIDTH, HEIGHT = 50, 5
CANCELLED = "Cancelled."


class ProgressScreen(CanvasScreen[None]):
    """It paints nothing from the run, which the work may be changing."""

    KEYS = (Key("esc", "cancel", "", {"escape": "cancel"}), QUIT)

    def __init__(self, job: Job[Any], still: Canvas) -> None:
        super().__init__()
        self.job, self._still, self._began = job, still, time.monotonic()

    def on_mount(self) -> None:
        self._ticker = self.set_interval(TICK_SECONDS, self._tick)
        self.app.exit_hooks.append(self._stop)

    def _stop(self) -> str:
        """The app is ending, and must not keep a run that is half changed."""
        self.job.unwanted = True
        self.job.over.wait()
        return ""

    def _tick(self) -> None:
        if self.job.over.is_set() and self.is_active:
            self._ticker.pause()
            self.app.exit_hooks.remove(self._stop)
            self.dismiss()
        self.app.redraw()

    def paint(self, canvas: Canvas) -> None:
        theme, (doing, share) = canvas.theme, self.job.news
        for y, row in enumerate(self._still.rows):
            canvas.put(0, y, row)
        inner = pop_up(canvas, WIDTH, HEIGHT).frame((), ink=theme.accent).inset(1)
        doing = "Stopping" if self.job.unwanted else inner.shorten(doing, inner.width - 10)
        inner.centre(1, [(doing, theme.strong), f", {time.monotonic() - self._began:.0f} s"])
        if share is not None:
            full = int(share * inner.width)
            inner.write(
                0, 2, [("━" * full, theme.good), ("─" * (inner.width - full), theme.border)]
            )

    def action_cancel(self) -> None:
        self.job.unwanted = True


class WorkingScreen(CanvasScreen[Result]):
    """A screen whose work may be long."""

    @property
    def large(self) -> bool:
        """Whether its world is. If not, work is done on the spot."""
        return False

    def run_with_progress(
        self,
        doing: str,
        work: Callable[[], T],
        then: Callable[[T], object],
        otherwise: Callable[[str], object] | None = None,
    ) -> None:
        """`then` gets the work's result, or `otherwise` the reason why there is none."""

        def deliver(outcome: Callable[[], T]) -> None:
            try:
                result = outcome()
            except InputError as error:
                (otherwise or self.tell)(str(error))
            except StoppedError:
                (otherwise or self.tell)(CANCELLED)
            else:
                then(result)

        if not self.large:
            deliver(work)
        elif (job := Job(work, doing)).over.wait(PATIENCE_SECONDS):
            deliver(job.result)
        else:
            self.app.push_screen(
                ProgressScreen(job, self.app.canvas), lambda _: deliver(job.result)
            )
