"""A list on the left, and a page about the chosen entry beside it."""

from collections.abc import Sequence
from typing import ClassVar

from rlplay.tui.canvas import Canvas
from rlplay.tui.keys import Key
from rlplay.tui.pictures.geometry import window
from rlplay.tui.screens.canvas_screen import Result
from rlplay.tui.screens.waiting import WorkingScreen

CHOOSE = Key("↑↓", "choose", "", {"up,k,left,h": "choose(-1)", "down,j,right,l,tab": "choose(1)"})
UNSTORED = "Progress cannot be stored here."


class Chooser(WorkingScreen[Result]):
    HEADING: ClassVar[str] = ""
    LIST_WIDTH: ClassVar[int] = 23
    UNKNOWN_KEY_NOTICE = "Use ↑ ↓ and enter; esc goes back."

    def __init__(self, names: Sequence[str], at: int) -> None:
        super().__init__()
        self.names, self.at = names, at

    def mark(self, at: int) -> str:
        """The text at the right of an entry."""
        return ""

    def list_footer(self) -> str:
        """The text under the list."""
        return f"{self.at + 1} of {len(self.names)}"

    def paint_page(self, canvas: Canvas) -> None:
        raise NotImplementedError

    def action_start(self) -> None:
        raise NotImplementedError

    def paint(self, canvas: Canvas) -> None:
        theme, height = canvas.theme, canvas.height - 1
        box = canvas.part(0, 0, self.LIST_WIDTH, height)
        rows = box.frame([(self.HEADING, theme.strong)], [(self.list_footer(), theme.dim)])
        for y, at in enumerate(window(len(self.names), rows.height, self.at)):
            row, chosen, mark = rows.part(0, y, rows.width, 1), at == self.at, self.mark(at) + " "
            name = row.shorten(self.names[at], row.width - 1 - row.measure(mark))
            if chosen:
                row.write(0, 0, [(" " * row.width, theme.badge._replace(reverse=False))])
            row.write(0, 0, [(f" {name}", theme.badge if chosen else theme.text)])
            if mark.strip():
                row.right(0, [(mark, theme.badge if chosen else theme.accent)])
            row.button(self._clicked, at)
        page = canvas.part(self.LIST_WIDTH, 0, canvas.width, height)
        self.paint_page(page)
        if self.notice:
            notice = page.shorten(self.notice, page.caption_width)
            page.caption(height - 1, [(notice, theme.accent)])

    def _clicked(self, at: int) -> None:
        if at == self.at:
            self.action_start()
        else:
            self.action_choose(at - self.at)

    def action_choose(self, step: int) -> None:
        self.at = (self.at + step) % len(self.names)
