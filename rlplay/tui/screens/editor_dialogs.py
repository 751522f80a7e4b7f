"""What opens over the editor: a line to type, the options, the level's text, and kept work."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from textual.containers import Vertical
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Log

from rlplay.core.errors import InputError, printable
from rlplay.editor import kept_drafts
from rlplay.editor.editing import Editing
from rlplay.editor.kept_drafts import KeptDraft
from rlplay.editor.preview import DraftPreview
from rlplay.tui.canvas import Canvas
from rlplay.tui.keys import QUIT, Key
from rlplay.tui.panels.editor import paint_grid
from rlplay.tui.scene import Scene
from rlplay.tui.screens.base import AppScreen, Dialog, Result
from rlplay.tui.screens.chooser import Chooser, chooser_keys
from rlplay.tui.screens.confirm import Confirm
from rlplay.tui.screens.options import Options
from rlplay.tui.widgets import Text, TextField

LONGEST_LINE = 200


class Prompt(Dialog[Result | None]):
    """`read` converts what was typed, or raises an InputError."""

    AUTO_FOCUS = "TextField"
    KEYS = (Key("enter", "accept", "", {}), Key("esc", "cancel", "", {"escape": "dismiss"}))

    def __init__(
        self,
        behind: AppScreen[Any],
        title: str,
        about: str,
        text: str,
        read: Callable[[str], Result],
    ) -> None:
        super().__init__(behind)
        self.heading, self.about, self.text, self.read = title, about, text, read

    def widgets(self) -> Iterator[Widget]:
        is_replaced_by_typing = self.text not in "+-"
        field = TextField(self.text, max_length=LONGEST_LINE, select_on_focus=is_replaced_by_typing)
        box = Vertical(field, Text(classes="dim"), classes="dialog")
        box.border_title = Content(self.heading)
        yield box

    def update_widgets(self) -> None:
        self.query_one(Text).show(self.notice or self.about, bool(self.notice))

    def on_input_submitted(self, event: TextField.Submitted) -> None:
        try:
            self.dismiss(self.read(event.value.strip()))
        except InputError as error:
            self.notice = str(error)


class LevelOptions(Options):
    def footer_keys(self) -> tuple[Key, ...]:
        return tuple(key for key in super().footer_keys() if key.shown != "space")

    def action_run_or_pause(self) -> None:
        self.error = "Nothing runs in the editor. Change this option with ← →."


class Listing(AppScreen[None]):
    """It has no border, so that what is selected with the mouse is just the text."""

    AUTO_FOCUS = "Log"
    KEYS = (
        Key("c", "copy it all", "", {"c,enter": "copy"}),
        Key("←↓↑→", "scroll", "", {}),
        Key("esc", "back", "", {"escape": "dismiss"}),
        QUIT,
    )
    HOW_TO_COPY = "Copy this into a .toml file: press c, or hold shift and select it."

    def __init__(self, text: str) -> None:
        super().__init__()
        self.text = text

    def widgets(self) -> Iterator[Widget]:
        yield from (Log(auto_scroll=False), Text(classes="notice"))

    def on_mount(self) -> None:
        self.query_one(Log).write_lines(map(printable, self.text.splitlines()))

    def update_widgets(self) -> None:
        self.query_one(Text).show(f" {self.notice or self.HOW_TO_COPY}")

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(self.text)
        self.notice = "Sent to your clipboard. If your terminal ignores that, shift and select."


class KeptChooser(Chooser[Editing | None]):
    HEADING = "Unsaved work"
    LIST_WIDTH = 32
    KEYS = chooser_keys("continue it", "back", Key("del", "delete it", "", {"delete": "discard"}))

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
