"""A question over the playground."""

from typing import Any

from rlplay.tui.canvas import Canvas
from rlplay.tui.keys import QUIT, Key, bindings
from rlplay.tui.screens.sheet import Sheet


class Confirm(Sheet[bool]):
    KEYS = (
        Key("y", "yes", "", {"y,Y": "dismiss(True)"}),
        Key("n", "no", "", {"n,N,escape,enter": "dismiss(False)"}),
        QUIT,
    )
    BINDINGS = bindings(KEYS)

    def __init__(self, behind: Sheet[Any], question: str) -> None:
        super().__init__()
        self.behind, self.question = behind, question

    def paint(self, canvas: Canvas) -> None:
        look = canvas.look
        self.behind.paint(canvas)
        canvas.forget_clicks()
        box = canvas.inset((canvas.width - len(self.question) - 10) // 2, (canvas.height - 7) // 2)
        box.fill(look.paper)
        inner = box.frame((), ink=look.accent)
        inner.centre(1, [(self.question, look.strong)])
        inner.centre(3, [("y", look.accent), " yes     ", ("n", look.accent), " no"])
