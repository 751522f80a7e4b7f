"""A question over the playground."""

from typing import Any

from rlplay.tui.canvas import Canvas
from rlplay.tui.keys import QUIT, Key
from rlplay.tui.screens.canvas_screen import CanvasScreen, pop_up


class Confirm(CanvasScreen[bool]):
    KEYS = (
        Key("y", "yes", "", {"y,Y": "dismiss(True)"}),
        Key("n", "no", "", {"n,N,escape,enter": "dismiss(False)"}),
        QUIT,
    )

    def __init__(self, behind: CanvasScreen[Any], question: str) -> None:
        super().__init__()
        self.behind, self.question = behind, question

    def paint(self, canvas: Canvas) -> None:
        theme = canvas.theme
        self.behind.paint(canvas)
        inner = pop_up(canvas, len(self.question) + 10, 7).frame((), ink=theme.accent)
        inner.centre(1, [(self.question, theme.strong)])
        inner.centre(3, [("y", theme.accent), " yes     ", ("n", theme.accent), " no"])
