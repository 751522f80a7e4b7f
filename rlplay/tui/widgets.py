"""The widget that holds a painted canvas, and small changes to Textual's own widgets."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from textual import events
from textual.app import ComposeResult
from textual.content import Content
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget
from textual.widgets import Footer, Input, OptionList, Static
from textual.widgets.option_list import Option

from rlplay.core.errors import printable
from rlplay.tui.canvas import Canvas, Glyph, Rect
from rlplay.tui.layout import has_room

if TYPE_CHECKING:
    from rlplay.tui.terminal import CanvasApp


def place(widget: Widget, rect: Rect) -> None:
    """For a widget that lies over a painted panel."""
    styles = widget.styles
    styles.offset, styles.width, styles.height = rect[:2], rect.width, rect.height


class CanvasView(Widget):
    """Worlds and plots are painted by hand, cell by cell."""

    if TYPE_CHECKING:
        app: CanvasApp

    def __init__(self, paint: Callable[[Canvas], object], id: str | None = None) -> None:
        super().__init__(id=id)
        self._paint = paint
        self._canvas: Canvas | None = None
        self._lines: dict[int, tuple[list[Glyph], Strip]] = {}

    def mark_out_of_date(self) -> None:
        """It is painted again when it is next needed."""
        self._canvas = None

    @property
    def canvas(self) -> Canvas:
        canvas = self._canvas
        if canvas is None or (canvas.width, canvas.height) != self.size:
            canvas = self._canvas = Canvas(*self.size, self.app.canvas_theme)
            if has_room(self.screen.region.size) and self.size:
                self._paint(canvas)
        return canvas

    def _line(self, canvas: Canvas, y: int) -> Strip:
        row = canvas.rows[y] if y < canvas.height else []
        if y not in self._lines or self._lines[y][0] != row:
            self._lines[y] = row, Strip(canvas.segments(y) if row else [], len(row))
        return self._lines[y][1]

    def render_lines(self, crop: Region) -> list[Strip]:
        canvas = self.canvas
        return [
            self._line(canvas, y).crop_extend(crop.x, crop.right, None) for y in crop.line_range
        ]

    def on_mouse_move(self, event: events.MouseMove) -> None:
        text = "" if event.button else self.canvas.hover_text(event.x, event.y)
        self.tooltip = Content(self.canvas.theme.spell(text)) if text else None


class Text(Static):
    """Text given to `show` is never read as markup."""

    if TYPE_CHECKING:
        app: CanvasApp
    _shown: tuple[str, bool] = "", False

    def show(self, text: str, is_error: bool = False) -> None:
        if self._shown != (text, is_error):
            self._shown = text, is_error
            self.set_class(is_error, "error").update(Content(self.app.canvas_theme.spell(text)))


class TextField(Input):
    def __init__(self, value: str = "", **options: Any) -> None:
        super().__init__(value, compact=True, **options)
        self.cursor_blink = False  # an idle app sends nothing

    def replace(self, text: str, start: int, end: int) -> None:
        super().replace(printable(text), start, end)


class Rows(OptionList, can_focus=False):
    """A list of names, each with a mark at its right. Its screen takes the keys for it."""

    if TYPE_CHECKING:
        app: CanvasApp
    _rows: Sequence[str] = ()

    def show(
        self, rows: Sequence[tuple[str, str | None]], highlighted: int | None, width: int
    ) -> None:
        """A row whose mark is None is a heading."""
        canvas, lines = Canvas(0, 0, self.app.canvas_theme), []
        for name, mark in rows:
            if mark is None:
                lines.append(canvas.shorten(name, width - 1))
                continue
            room = width - 2 - canvas.measure(mark)
            lines.append(
                f" {canvas.pad(canvas.shorten(name, room), room)}{canvas.theme.spell(mark)}"
            )
        if lines != self._rows:
            self._rows = lines
            headings = (mark is None for _, mark in rows)
            self.set_options(
                Option(Content(x), disabled=h) for x, h in zip(lines, headings, strict=True)
            )
        self.highlighted = highlighted
        if highlighted == 1 and rows[0][1] is None:
            self.scroll_home(animate=False, immediate=True)


class KeyFooter(Footer):
    """It changes its labels where it can. Building them again would delay the next frame."""

    def compose(self) -> ComposeResult:
        self._bindings_ready = True  # so that the very first frame has its keys
        yield from super().compose()

    def bindings_changed(self, screen: Any) -> None:
        labels: list[Any] = list(self.children)
        keys = list(self.screen.active_bindings.values())
        if len(keys) > len(labels):
            self.call_next(self.recompose)
            return
        for label in labels[len(keys) :]:
            label.display = False
        for label, (_, key, _, help_text) in zip(labels, keys, strict=False):
            wanted = key.key, key.key_display, key.description
            label.display = True
            if (label.key, label.key_display, label.description) != wanted:
                label.key, label.key_display, label.description = wanted
                label.tooltip = help_text or None
                label.refresh(layout=True)
