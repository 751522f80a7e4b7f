"""Work on a large world is run as a job. Its progress is shown over the last frame."""

from collections.abc import Callable
from concurrent.futures import CancelledError
from typing import Any, TypeVar

from rlplay.core.errors import InputError
from rlplay.core.job import Job
from rlplay.tui.canvas import Canvas
from rlplay.tui.keys import QUIT, Key
from rlplay.tui.screens.canvas_screen import CanvasScreen, Result, pop_up

T = TypeVar("T")
WAIT_SECONDS = TICK_SECONDS = 0.1
WIDTH, HEIGHT = 50, 5
CANCELLED = "Cancelled."


class ProgressScreen(CanvasScreen[None]):
    """It paints nothing from the run, which the work may be changing."""

    KEYS = (Key("esc", "cancel", "", {"escape": "cancel"}), QUIT)

    def __init__(self, job: Job[Any], background: Canvas) -> None:
        super().__init__()
        self.job, self._background = job, background

    def on_mount(self) -> None:
        self._ticker = self.set_interval(TICK_SECONDS, self._tick)
        self.app.exit_hooks.append(self._stop)

    def _stop(self) -> str:
        """The app is ending, and must not keep a run that is half changed."""
        self.job.cancel()
        self.job.wait()
        return ""

    def _tick(self) -> None:
        if self.job.is_done and self.is_active:
            self._ticker.pause()
            self.app.exit_hooks.remove(self._stop)
            self.dismiss()
        self.app.redraw()

    def paint(self, canvas: Canvas) -> None:
        theme, (activity, share) = canvas.theme, self.job.progress
        for y, row in enumerate(self._background.rows):
            canvas.put(0, y, row)
        inner = pop_up(canvas, WIDTH, HEIGHT).frame((), ink=theme.accent).inset(1)
        activity = (
            "Stopping" if self.job.is_cancelled else inner.shorten(activity, inner.width - 10)
        )
        inner.centre(1, [(activity, theme.strong), f", {self.job.seconds:.0f} s"])
        if share is not None:
            full = int(share * inner.width)
            inner.write(
                0, 2, [("━" * full, theme.good), ("─" * (inner.width - full), theme.border)]
            )

    def action_cancel(self) -> None:
        self.job.cancel()


class WorkingScreen(CanvasScreen[Result]):
    """A screen whose work may be long."""

    @property
    def large(self) -> bool:
        """Whether its world is large. If not, work is done without a job."""
        return False

    def run_with_progress(
        self,
        activity: str,
        work: Callable[[], T],
        then: Callable[[T], object],
        otherwise: Callable[[str], object] | None = None,
    ) -> None:
        """`then` gets the work's result, or `otherwise` the reason why there is none."""

        def finish(get_result: Callable[[], T]) -> None:
            try:
                result = get_result()
            except InputError as error:
                (otherwise or self.tell)(str(error))
            except CancelledError:
                (otherwise or self.tell)(CANCELLED)
            else:
                then(result)

        if not self.large:
            finish(work)
        elif (job := Job(work, activity)).wait(WAIT_SECONDS):
            finish(job.result)
        else:
            self.app.push_screen(ProgressScreen(job, self.app.canvas), lambda _: finish(job.result))
