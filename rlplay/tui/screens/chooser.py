"""A list that typing filters, and a page about the chosen entry beside it."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import ClassVar

from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widget import Widget

from rlplay.tui.canvas import Canvas
from rlplay.tui.keys import Key
from rlplay.tui.screens.base import Result
from rlplay.tui.screens.waiting import WorkingScreen
from rlplay.tui.widgets import CanvasView, Rows, Text, TextField

PAGE_ROWS = 10
CHOOSE = Key(
    "↑↓",
    "choose",
    "",
    {
        "down,tab": "choose(1)",
        "up,shift+tab": "choose(-1)",
        "pageup": f"jump(-{PAGE_ROWS})",
        "pagedown": f"jump({PAGE_ROWS})",
        "home": "jump(-1000)",
        "end": "jump(1000)",
    },
)
UNSTORED = "Progress cannot be stored here."


def chooser_keys(start: str, back: str, *more: Key) -> tuple[Key, ...]:
    """Letters go to the filter, so none of these is a letter."""
    return (
        CHOOSE,
        Key("enter", start, "", {"enter": "enter"}),
        *more,
        Key("esc", back, "", {"escape": "dismiss"}),
        Key("ctrl+c", "quit", "", {"ctrl+c": "app.quit"}),
    )


def _simplified(text: str) -> str:
    return " ".join(text.lower().replace("-", " ").replace("_", " ").lstrip("/").split())


class Chooser(WorkingScreen[Result]):
    HEADING: ClassVar[str] = ""
    LIST_WIDTH: ClassVar[int] = 24
    AUTO_FOCUS = "TextField"

    def __init__(self, names: Sequence[str], at: int) -> None:
        super().__init__()
        self.names, self.at, self._filter = names, at, ""

    def mark(self, at: int) -> str:
        """The text at the right of an entry."""
        return ""

    def topic(self, at: int) -> str:
        """The heading that an entry stands under."""
        return ""

    def list_footer(self) -> str:
        """The text in the list's lower border."""
        return f"{self.at + 1} of {len(self.names)}"

    def note(self) -> str:
        """The text under the entries."""
        return ""

    def paint_page(self, canvas: Canvas) -> None:
        raise NotImplementedError

    def action_start(self) -> None:
        raise NotImplementedError

    @property
    def matches(self) -> list[int]:
        return [at for at, name in enumerate(self.names) if self._filter in _simplified(name)]

    @property
    def _rows(self) -> list[int | str]:
        """Entries and, unless they are being searched, headings."""
        rows: list[int | str] = []
        for topic, entries in groupby(self.matches, self.topic):
            rows += [topic] * bool(topic and not self._filter) + list(entries)
        return rows

    def widgets(self) -> Iterator[Widget]:
        field = TextField(placeholder="type to search", max_length=40)
        box = Vertical(field, Rows(), Text(classes="dim"), classes="panel")
        box.border_title, box.styles.width = self.HEADING, self.LIST_WIDTH
        yield Horizontal(box, CanvasView(self._paint_page))

    def update_widgets(self) -> None:
        matches, box = self.matches, self.query_one(".panel")
        listed = self._rows
        rows = [(x, None) if isinstance(x, str) else (self.names[x], self.mark(x)) for x in listed]
        chosen = listed.index(self.at) if self.at in matches else None
        self.query_one(Rows).show(rows, chosen, self.LIST_WIDTH - 2)
        self.query_one(Text).show(self.note() if matches else "Nothing matches. Backspace erases.")
        if box.border_subtitle != (footer := self.list_footer()):
            box.border_subtitle = Content(footer)

    def _paint_page(self, page: Canvas) -> None:
        if not self.names:
            return
        self.paint_page(page)
        if self.notice:
            notice = page.shorten(self.notice, page.caption_width), page.theme.accent
            page.caption(page.height - 1, [notice])

    def _move_to(self, at: int) -> None:
        self.at = at
        self.app.redraw()

    def on_input_changed(self, event: TextField.Changed) -> None:
        if event.value == " ":  # space alone chooses, like enter
            event.input.clear()
            self.action_enter()
        if (text := _simplified(event.value)) != self._filter:
            self._filter = text
            if text and (matches := self.matches):  # the name that the text comes earliest in
                names = [_simplified(name) for name in self.names]
                self._move_to(min(matches, key=lambda i: (names[i] != text, names[i].index(text))))
        self.app.redraw()

    def on_option_list_option_selected(self, event: Rows.OptionSelected) -> None:
        """One click shows an entry, and a second one starts it."""
        for at in self._rows[event.option_index : event.option_index + 1]:
            if isinstance(at, int):
                self.action_start() if at == self.at else self._move_to(at)

    def on_mouse_scroll_down(self) -> None:
        self.action_jump(1)

    def on_mouse_scroll_up(self) -> None:
        self.action_jump(-1)

    def action_choose(self, step: int) -> None:
        if self.at in (matches := self.matches):
            self._move_to(matches[(matches.index(self.at) + step) % len(matches)])

    def action_jump(self, step: int) -> None:
        if self.at in (matches := self.matches):
            self._move_to(matches[min(max(0, matches.index(self.at) + step), len(matches) - 1)])

    def action_enter(self) -> None:
        if self.at in self.matches:
            self.action_start()
