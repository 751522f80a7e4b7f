"""What opens over the editor: a line to type, the options, the level's text, and kept work."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from textual import events

from rlplay.core.errors import InputError, printable
from rlplay.editor import kept_drafts
from rlplay.editor.easel import Easel
from rlplay.editor.editing import Editing
from rlplay.editor.kept_drafts import Kept
from rlplay.tui.canvas import Canvas
from rlplay.tui.keys import QUIT, Key, arrows
from rlplay.tui.panels.easel import paint_grid
from rlplay.tui.scene import Scene
from rlplay.tui.screens.chooser import CHOOSE, Chooser
from rlplay.tui.screens.confirm import Confirm
from rlplay.tui.screens.options import Options
from rlplay.tui.screens.sheet import Result, Sheet, pop_up

PROMPT_WIDTH, LONGEST_LINE = 66, 200


class Prompt(Sheet[Result | None]):
    """`read` makes sense of what was typed, or raises an InputError."""

    KEYS = (Key("enter", "accept", "", {}), Key("esc", "cancel", "", {}))

    def __init__(
        self, behind: Sheet[Any], title: str, about: str, text: str, read: Callable[[str], Result]
    ) -> None:
        super().__init__()
        self.behind, self.heading, self.about, self.read = behind, title, about, read
        self.text, self.offered = text, text not in "+-"  # typing replaces an offer

    def paint(self, canvas: Canvas) -> None:
        look = canvas.look
        self.behind.paint(canvas)
        words = [(self.notice, look.bad) if self.notice else (self.about, look.dim)]
        tall = 4 + min(8, len(canvas.part(0, 0, PROMPT_WIDTH - 4, 1).wrap(words)))
        box = pop_up(canvas, PROMPT_WIDTH, tall)
        inner = box.frame([(self.heading, look.strong)], ink=look.accent).inset(1)
        text = self.text
        while inner.measure(text) >= inner.width:
            text = text[1:]
        inner.write(0, 0, [(text, look.badge if self.offered else look.strong), ("_", look.accent)])
        inner.paragraph(2, words)

    def _type(self, text: str) -> None:
        self.text = (("" if self.offered else self.text) + printable(text))[:LONGEST_LINE]

    def on_paste(self, event: events.Paste) -> None:
        self._type(event.text.strip())
        self.offered = False
        self.app.redraw()

    async def press(self, event: events.Key) -> None:
        self.notice = ""
        if event.is_printable and event.character:
            self._type(event.character)
        elif event.key in ("backspace", "ctrl+u"):
            self.text = self.text[:-1] if event.key == "backspace" else ""
        elif event.key == "escape":
            self.dismiss(None)
        elif event.key == "enter":
            try:
                self.dismiss(self.read(self.text.strip()))
            except InputError as error:
                self.notice = str(error)
        self.offered = False


class LevelOptions(Options):
    def footer_keys(self) -> tuple[Key, ...]:
        return tuple(key for key in super().footer_keys() if key.shown != "space")

    def action_toggle(self) -> None:  # type: ignore[override]
        self.error = "Nothing runs in the editor. Change this option with ← →."


class Listing(Sheet[None]):
    """It has no frame, so that what is selected with the mouse is just the text."""

    KEYS = (
        Key("c", "copy it all", "", {"c,enter": "copy"}),
        Key("←↓↑→", "scroll", "", arrows("pan")),
        Key("esc", "back", "", {"escape": "dismiss"}),
        QUIT,
    )
    SELECT = "Copy this into a .toml file: press c, or hold shift and select it."
    DEAD_KEY = "That key does nothing here."
    STRIDE = 10

    def __init__(self, text: str) -> None:
        super().__init__()
        self.text, self.lines = text, text.splitlines()
        self.top = self.left = 0

    def paint(self, canvas: Canvas) -> None:
        look, page = canvas.look, canvas.part(0, 0, canvas.width, canvas.height - 3)
        self.top = max(0, min(self.top, len(self.lines) - page.height))
        self.left = max(0, min(self.left, max(map(len, self.lines)) - page.width // 2))
        for y, line in enumerate(self.lines[self.top : self.top + page.height]):
            seen = printable(line[self.left : self.left + page.width + 1])
            page.write(0, y, page.shorten(seen, page.width))
        if self.top + page.height < len(self.lines):
            canvas.write(1, page.height, [("↓ more", look.dim)])
        canvas.write(1, page.height + 1, [(self.notice or self.SELECT, look.accent)])

    def action_pan(self, direction: int) -> None:
        self.top += self.STRIDE * ((direction == 2) - (direction == 0))
        self.left += self.STRIDE * ((direction == 1) - (direction == 3))

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(self.text)
        self.notice = "Sent to your clipboard. If your terminal ignores that, shift and select."


def when(kept: Kept) -> str:
    return time.strftime("%d %b %H:%M", time.localtime(kept.time)).lstrip("0")


class KeptChooser(Chooser[Editing | None]):
    HEADING = "Unsaved work"
    LIST_WIDTH = 32
    KEYS = (
        CHOOSE,
        Key("enter", "take it up", "", {"enter,space": "start"}),
        Key("x", "throw it away", "", {"x,delete,backspace": "discard"}),
        Key("esc", "back", "", {"escape,r": "dismiss"}),
        QUIT,
    )

    def __init__(self, found: dict[Path, Kept], on_solved: Callable[[], object]) -> None:
        self.found = list(found.items())
        self.easels = [Easel(Editing.taken_up(*entry), on_solved) for entry in self.found]
        super().__init__([easel.editing.title for easel in self.easels], 0)

    def mark(self, at: int) -> str:
        return " " + when(self.found[at][1])

    def paint_page(self, canvas: Canvas) -> None:
        easel = self.easels[self.at]
        paint_grid(canvas, Scene(easel, cursor=0), easel)

    def action_start(self) -> None:
        kept_drafts.hold(*self.found[self.at])
        self.dismiss(self.easels[self.at].editing)

    def action_discard(self) -> None:
        self.app.push_screen(Confirm(self, "Throw this work away for good?"), self._discard)

    def _discard(self, agreed: bool | None) -> None:
        if not agreed:
            return
        kept_drafts.discard(self.found.pop(self.at)[0])
        del self.easels[self.at]
        self.names, self.at = [easel.editing.title for easel in self.easels], 0
        if not self.found:
            self.dismiss(None)
