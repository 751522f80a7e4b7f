"""A question with the answers yes and no."""

from collections.abc import Iterator
from typing import Any

from textual.containers import Horizontal, Vertical
from textual.widget import Widget
from textual.widgets import Button

from rlplay.tui.keys import QUIT, Key
from rlplay.tui.screens.base import AppScreen, Dialog
from rlplay.tui.widgets import Text


class Confirm(Dialog[bool]):
    AUTO_FOCUS = ""
    KEYS = (
        Key("y", "yes", "", {"y,Y": "dismiss(True)"}),
        Key("n", "no", "", {"n,N,escape,enter": "dismiss(False)"}),
        QUIT,
    )

    def __init__(self, behind: AppScreen[Any], question: str) -> None:
        super().__init__(behind)
        self.question = question

    def widgets(self) -> Iterator[Widget]:
        yes = Button("y yes", compact=True, action="screen.dismiss(True)")
        no = Button("n no", compact=True, action="screen.dismiss(False)")
        yield Vertical(Text(self.question, markup=False), Horizontal(yes, no), classes="dialog")
