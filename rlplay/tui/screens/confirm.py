"""A question over the playground."""

from typing import Any

from rlplay.tui.canvas import Canvas
from rlplay.tui.keys import QUIT, Key
from rlplay.tui.screens.sheet import Sheet, pop_up


class Confirm(Sheet[bool]):
    KEYS = (
        Key("y", "yes", "", {"y,Y": "dismiss(True)"}),
        Key("n", "no", "", {"n,N,escape,enter": "dismiss(False)"}),
        QUIT,
    )

    def __init__(self, behind: Sheet[Any], question: str) -> None:
        super().__init__()
        self.behind, self.question = behind, question

    def paint(self, canvas: Canvas) -> None:
        look = canvas.look
        self.behind.paint(canvas)
        inner = pop_up(canvas, len(self.question) + 10, 7).frame((), ink=look.accent)
        inner.centre(1, [(self.question, look.strong)])
        inner.centre(3, [("y", look.accent), " yes     ", ("n", look.accent), " no"])
