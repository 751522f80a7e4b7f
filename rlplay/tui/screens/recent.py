"""The list of recent runs."""

import time
from contextlib import suppress
from functools import partial

from rlplay.core.errors import InputError, printable
from rlplay.core.numbers import plural
from rlplay.core.options import describe
from rlplay.lab.recent import MOST_RUNS, Entry, RecentRuns
from rlplay.lab.session import Session
from rlplay.planning.planners import PLANNERS
from rlplay.tui.canvas import Canvas
from rlplay.tui.panels.preview import paint_preview
from rlplay.tui.scene import Scene
from rlplay.tui.screens.chooser import Chooser, chooser_keys
from rlplay.tui.screens.pickers import MOST_PREVIEWED_STATES, Preview

MOST_PREVIEWED_SWEEPS = 500  # opening a plan repeats its sweeps
MOST_PREVIEWED_BYTES = 2**20


class RecentChooser(Chooser[Session | None]):
    HEADING = "Recent runs"
    LIST_WIDTH = 36
    KEYS = chooser_keys("continue that run", "back to this one")

    def __init__(self, recent: RecentRuns, entries: list[Entry]) -> None:
        self.recent, self.entries = recent, entries
        self.summaries = [entry.summary() for entry in entries]
        self._previews: dict[int, Preview] = {}
        names = (" · ".join(filter(None, (x.title, x.agent))) for x in self.summaries)
        super().__init__(list(map(printable, names)), 0)

    @property
    def large(self) -> bool:
        summary = self.summaries[self.at]
        return (
            not 0 < (summary.states or 0) <= MOST_PREVIEWED_STATES
            or (summary.agent in PLANNERS and summary.steps > MOST_PREVIEWED_SWEEPS)
            or self.entries[self.at].size > MOST_PREVIEWED_BYTES
        )

    def mark(self, at: int) -> str:
        return f" {self.summaries[at].steps:,}" if self.summaries[at].steps else ""

    def _preview(self) -> Preview:
        entry, summary = self.entries[self.at], self.summaries[self.at]
        when = time.strftime("%d %b at %H:%M", time.localtime(entry.time_ns / 1e9)).lstrip("0")
        steps = plural(summary.steps, "sweep" if summary.agent in PLANNERS else "step")
        about = f"{steps} of {printable(summary.agent)}. " if summary.steps else ""
        limit = f"Only the last {MOST_RUNS} runs are kept. To keep one, continue it and press s."
        if isinstance(entry.source, bytes):
            limit = "No file could be written, so this run is kept only until you quit."
        preview = Preview(printable(summary.title), f"{about}Kept on {when}. {limit}", "")
        if not self.large:
            with suppress(InputError):  # the error is shown when enter is pressed
                session = self.recent.open(entry)
                options = f"seed {session.seed}  {describe(session.in_use, session.options)}"
                return preview._replace(detail=options, scene=Scene(session), caption="its values")
        return preview

    def paint_page(self, page: Canvas) -> None:
        if self.at not in self._previews:
            self._previews[self.at] = self._preview()
        paint_preview(page, *self._previews[self.at])

    def action_start(self) -> None:
        def show_error(reason: str) -> None:
            self._previews[self.at] = Preview("This run cannot be opened", reason, "")

        work = partial(self.recent.open, self.entries[self.at])
        self.run_with_progress("Opening", work, self.dismiss, show_error)
