"""All that the playground leads to, over the playground."""

from functools import partial
from typing import Any

from rlplay.tui.canvas import Canvas
from rlplay.tui.keys import DOORS, QUIT, Key
from rlplay.tui.screens.chooser import CHOOSE
from rlplay.tui.screens.sheet import Sheet, pop_up

WIDTH = 76


class Menu(Sheet[str | None]):
    """It answers with the action of the door that was chosen."""

    KEYS = (
        CHOOSE,
        Key("enter", "open", "", {"enter,space": "open"}),
        *(Key("", "", "", {door.shown: f"open({at})"}) for at, door in enumerate(DOORS)),
        Key("esc", "close", "", {"escape,m": "dismiss"}),
        QUIT,
    )

    def __init__(self, behind: Sheet[Any]) -> None:
        super().__init__()
        self.behind, self.at = behind, 0

    def paint(self, canvas: Canvas) -> None:
        look, tall = canvas.look, len(DOORS) + 4
        self.behind.paint(canvas)
        box = pop_up(canvas, WIDTH, tall)
        note = [("each key also works straight from the playground", look.dim)]
        inner = box.frame([("Where to?", look.strong)], note, look.accent).inset(1, 1)
        for y, door in enumerate(DOORS):
            name = f" {door.shown}  {door.word:<10}"
            inner.write(0, y, [(name, look.badge if y == self.at else look.accent), " ", door.help])
            inner.part(0, y, inner.width, 1).on_click(partial(self._clicked, y))

    def _clicked(self, at: int, x: int, y: int) -> None:
        self.action_open(at)

    def action_choose(self, step: int) -> None:
        self.at = (self.at + step) % len(DOORS)

    def action_open(self, at: int | None = None) -> None:
        self.dismiss(*DOORS[self.at if at is None else at].actions.values())
