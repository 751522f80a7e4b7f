"""All that the playground leads to, over the playground."""

from functools import partial
from typing import Any

from rlplay.tui.canvas import Canvas
from rlplay.tui.keys import MENU_KEYS, QUIT, Key
from rlplay.tui.screens.canvas_screen import CanvasScreen, pop_up
from rlplay.tui.screens.chooser import CHOOSE

WIDTH = 76


class Menu(CanvasScreen[str | None]):
    """It answers with the action of the door that was chosen."""

    KEYS = (
        CHOOSE,
        Key("enter", "open", "", {"enter,space": "open"}),
        *(Key("", "", "", {door.shown: f"open({at})"}) for at, door in enumerate(MENU_KEYS)),
        Key("esc", "close", "", {"escape,m": "dismiss"}),
        QUIT,
    )

    def __init__(self, behind: CanvasScreen[Any]) -> None:
        super().__init__()
        self.behind, self.at = behind, 0

    def paint(self, canvas: Canvas) -> None:
        theme, tall = canvas.theme, len(MENU_KEYS) + 4
        self.behind.paint(canvas)
        box = pop_up(canvas, WIDTH, tall)
        note = [("each key also works straight from the playground", theme.dim)]
        inner = box.frame([("Where to?", theme.strong)], note, theme.accent).inset(1, 1)
        for y, door in enumerate(MENU_KEYS):
            name = f" {door.shown}  {door.word:<10}"
            inner.write(
                0, y, [(name, theme.badge if y == self.at else theme.accent), " ", door.help]
            )
            inner.part(0, y, inner.width, 1).on_click(partial(self._clicked, y))

    def _clicked(self, at: int, x: int, y: int) -> None:
        self.action_open(at)

    def action_choose(self, step: int) -> None:
        self.at = (self.at + step) % len(MENU_KEYS)

    def action_open(self, at: int | None = None) -> None:
        self.dismiss(*MENU_KEYS[self.at if at is None else at].actions.values())
