"""A menu of the other screens, shown over the playground."""

from typing import Any

from rlplay.tui.canvas import Canvas
from rlplay.tui.keys import MENU_KEYS, QUIT, Key
from rlplay.tui.screens.canvas_screen import CanvasScreen, pop_up
from rlplay.tui.screens.chooser import CHOOSE

WIDTH = 76


class Menu(CanvasScreen[str | None]):
    """Its result is the action of the chosen entry."""

    KEYS = (
        CHOOSE,
        Key("enter", "open", "", {"enter,space": "open"}),
        *(Key("", "", "", {entry.shown: f"open({at})"}) for at, entry in enumerate(MENU_KEYS)),
        Key("esc", "close", "", {"escape,m": "dismiss"}),
        QUIT,
    )

    def __init__(self, behind: CanvasScreen[Any]) -> None:
        super().__init__()
        self.behind, self.at = behind, 0

    def paint(self, canvas: Canvas) -> None:
        theme, height = canvas.theme, len(MENU_KEYS) + 4
        self.behind.paint(canvas)
        box = pop_up(canvas, WIDTH, height)
        note = [("each key also works straight from the playground", theme.dim)]
        inner = box.panel("Where to?", note, theme.accent).inset(0, 1)
        for y, entry in enumerate(MENU_KEYS):
            ink = theme.badge if y == self.at else theme.accent
            inner.write(0, y, [(f" {entry.shown}  {entry.word:<10}", ink), " ", entry.help])
            inner.part(0, y, inner.width, 1).button(self.action_open, y)

    def action_choose(self, step: int) -> None:
        self.at = (self.at + step) % len(MENU_KEYS)

    def action_open(self, at: int | None = None) -> None:
        self.dismiss(*MENU_KEYS[self.at if at is None else at].actions.values())
