"""A screen on which something can run by itself."""

from collections.abc import Sequence

from rlplay.course.lessons.view_settings import ViewSettings
from rlplay.tui import keys
from rlplay.tui.pacer import Pacer
from rlplay.tui.screens.base import CanvasScreen
from rlplay.tui.screens.waiting import WorkingScreen

TOP_SPEED, LOWEST_SPEED = "This is max, the top speed.", "This is the lowest speed."


class PacedScreen(WorkingScreen[None], CanvasScreen[None]):
    UNKNOWN_KEY_NOTICE = keys.SEE_HELP
    pacer: Pacer

    def apply_view_settings(self, view_settings: ViewSettings, panels: Sequence[str]) -> None:
        """Show the view and the panels that a lesson asks for."""

    def on_unmount(self) -> None:
        self.pacer.pause()

    def action_toggle(self) -> None:  # type: ignore[override]
        self.pacer.toggle()

    def action_speed(self, change: int) -> None:
        speed = self.pacer.present_speed
        self.pacer.shift(change)
        if self.pacer.speed == speed:
            self.notice = TOP_SPEED if change > 0 else LOWEST_SPEED
