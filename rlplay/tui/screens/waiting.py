"""Work on a large world is run as a job. Its progress is shown over the last frame."""

from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from typing import Any, TypeVar

from textual.containers import Vertical
from textual.widget import Widget
from textual.widgets import ProgressBar

from rlplay.core.errors import InputError
from rlplay.core.job import Job
from rlplay.tui.keys import QUIT, Key
from rlplay.tui.screens.base import AppScreen, Dialog, Result
from rlplay.tui.widgets import Text

T = TypeVar("T")
WAIT_SECONDS = TICK_SECONDS = 0.1
CANCELLED = "Cancelled."


class ProgressScreen(Dialog[None]):
    """It paints nothing from the run, which the work may be changing."""

    KEYS = (Key("esc", "cancel", "", {"escape": "cancel"}), QUIT)

    def __init__(self, behind: AppScreen[Any], job: Job[Any]) -> None:
        super().__init__(behind, frozen=True)
        self.job = job

    def widgets(self) -> Iterator[Widget]:
        bar = ProgressBar(1, show_eta=False, show_percentage=False)
        yield Vertical(Text(), bar, classes="dialog")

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

    def update_widgets(self) -> None:
        (activity, share), bar = self.job.progress, self.query_one(ProgressBar)
        activity = "Stopping" if self.job.is_cancelled else activity
        self.query_one(Text).show(f"{activity}, {self.job.seconds:.0f} s")
        bar.visible, bar.progress = share is not None, share or 0

    def action_cancel(self) -> None:
        self.job.cancel()


class WorkingScreen(AppScreen[Result]):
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
            self.app.push_screen(ProgressScreen(self, job), lambda _: finish(job.result))
