"""What opens over the editor: a line to type, the options, the level's text, and kept work."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from textual import events

from rlplay.core.errors import InputError, printable
from rlplay.core.world import OFFSETS
from rlplay.editor import kept_drafts
from rlplay.editor.editing import Editing
from rlplay.editor.kept_drafts import KeptDraft
from rlplay.editor.preview import DraftPreview
from rlplay.tui.canvas import Canvas
from rlplay.tui.keys import QUIT, Key, arrows
from rlplay.tui.panels.editor import paint_grid
from rlplay.tui.scene import Scene
from rlplay.tui.screens.canvas_screen import CanvasScreen, Result, pop_up
from rlplay.tui.screens.chooser import CHOOSE, Chooser
from rlplay.tui.screens.confirm import Confirm
from rlplay.tui.screens.options import Options

PROMPT_WIDTH, LONGEST_LINE = 66, 200


class Prompt(CanvasScreen[Result | None]):
    """`read` converts what was typed, or raises an InputError."""

    KEYS = (Key("enter", "accept", "", {}), Key("esc", "cancel", "", {}))

    def __init__(
        self,
        behind: CanvasScreen[Any],
        title: str,
        about: str,
        text: str,
        read: Callable[[str], Result],
    ) -> None:
        super().__init__()
        self.behind, self.heading, self.about, self.read = behind, title, about, read
        self.text, self.is_selected = text, text not in "+-"  # then typing replaces it

    def paint(self, canvas: Canvas) -> None:
        theme = canvas.theme
        self.behind.paint(canvas)
        words = [(self.notice, theme.bad) if self.notice else (self.about, theme.dim)]
        height = 4 + min(8, len(canvas.part(0, 0, PROMPT_WIDTH - 4, 1).wrap(words)))
        box = pop_up(canvas, PROMPT_WIDTH, height)
        inner = box.frame([(self.heading, theme.strong)], ink=theme.accent).inset(1)
        text = self.text
        while inner.measure(text) >= inner.width:
            text = text[1:]
        style = theme.badge if self.is_selected else theme.strong
        inner.write(0, 0, [(text, style), ("_", theme.accent)])
        inner.paragraph(2, words)

    def _type(self, text: str) -> None:
        self.text = (("" if self.is_selected else self.text) + printable(text))[:LONGEST_LINE]

    def on_paste(self, event: events.Paste) -> None:
        self._type(event.text.strip())
        self.is_selected = False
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
        self.is_selected = False


class LevelOptions(Options):
    def footer_keys(self) -> tuple[Key, ...]:
        return tuple(key for key in super().footer_keys() if key.shown != "space")

    def action_toggle(self) -> None:  # type: ignore[override]
        self.error = "Nothing runs in the editor. Change this option with ← →."


class Listing(CanvasScreen[None]):
    """It has no frame, so that what is selected with the mouse is just the text."""

    KEYS = (
        Key("c", "copy it all", "", {"c,enter": "copy"}),
        Key("←↓↑→", "scroll", "", arrows("pan")),
        Key("esc", "back", "", {"escape": "dismiss"}),
        QUIT,
    )
    HOW_TO_COPY = "Copy this into a .toml file: press c, or hold shift and select it."
    UNKNOWN_KEY_NOTICE = "That key does nothing here."
    SCROLL_STEP = 10

    def __init__(self, text: str) -> None:
        super().__init__()
        self.text, self.lines = text, text.splitlines()
        self.top = self.left = 0

    def paint(self, canvas: Canvas) -> None:
        theme, page = canvas.theme, canvas.part(0, 0, canvas.width, canvas.height - 3)
        self.top = max(0, min(self.top, len(self.lines) - page.height))
        self.left = max(0, min(self.left, max(map(len, self.lines)) - page.width // 2))
        for y, line in enumerate(self.lines[self.top : self.top + page.height]):
            seen = printable(line[self.left : self.left + page.width + 1])
            page.write(0, y, page.shorten(seen, page.width))
        if self.top + page.height < len(self.lines):
            canvas.write(1, page.height, [("↓ more", theme.dim)])
        canvas.write(1, page.height + 1, [(self.notice or self.HOW_TO_COPY, theme.accent)])

    def action_pan(self, direction: int) -> None:
        down, right = OFFSETS[direction]
        self.top += self.SCROLL_STEP * down
        self.left += self.SCROLL_STEP * right

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(self.text)
        self.notice = "Sent to your clipboard. If your terminal ignores that, shift and select."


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

    def __init__(self, found: dict[Path, KeptDraft], on_solved: Callable[[], object]) -> None:
        self.found = list(found.items())
        self.previews = [DraftPreview(Editing.from_kept(*entry), on_solved) for entry in self.found]
        super().__init__([preview.editing.title for preview in self.previews], 0)

    def mark(self, at: int) -> str:
        _, kept = self.found[at]
        return " " + time.strftime("%d %b %H:%M", time.localtime(kept.time)).lstrip("0")

    def paint_page(self, canvas: Canvas) -> None:
        preview = self.previews[self.at]
        paint_grid(canvas, Scene(preview, cursor=0), preview)

    def action_start(self) -> None:
        kept_drafts.hold(*self.found[self.at])
        self.dismiss(self.previews[self.at].editing)

    def action_discard(self) -> None:
        self.app.push_screen(Confirm(self, "Throw this work away for good?"), self._discard)

    def _discard(self, agreed: bool | None) -> None:
        if not agreed:
            return
        kept_drafts.discard(self.found.pop(self.at)[0])
        del self.previews[self.at]
        self.names, self.at = [preview.editing.title for preview in self.previews], 0
        if not self.found:
            self.dismiss(None)
