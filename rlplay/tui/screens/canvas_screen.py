"""A screen that is painted whole, on a canvas, whenever it is asked to redraw."""

from typing import TYPE_CHECKING, ClassVar, TypeVar, cast

from textual import events
from textual.app import ComposeResult
from textual.geometry import Region
from textual.screen import Screen
from textual.strip import Strip
from textual.widget import Widget

from rlplay.tui.canvas import Canvas
from rlplay.tui.keys import Key, action_of, paint_footer
from rlplay.tui.layout import LEAST
from rlplay.tui.terminal import CanvasApp

Result = TypeVar("Result")
THESE_KEYS = " Keys here: "


def pop_up(canvas: Canvas, width: int, height: int) -> Canvas:
    """A blank box in the middle of what has been painted, which can no longer be clicked."""
    canvas.forget_clicks()
    box = canvas.part((canvas.width - width) // 2, (canvas.height - height) // 2, width, height)
    box.fill(canvas.theme.paper)
    return box


class _CanvasWidget(Widget):
    """Lets Textual see the canvas, for its screenshots and its test pilot."""

    DEFAULT_CSS = "_CanvasWidget { width: 1fr; height: 1fr; }"

    def render_lines(self, crop: Region) -> list[Strip]:
        canvas = cast(CanvasApp, self.app).canvas
        rows = (Strip(canvas.segments(y) if y < canvas.height else []) for y in crop.line_range)
        return [row.crop_extend(crop.x, crop.right, None) for row in rows]


class CanvasScreen(Screen[Result], inherit_bindings=False):
    KEYS: ClassVar[tuple[Key, ...]] = ()
    UNKNOWN_KEY_NOTICE: ClassVar[str] = THESE_KEYS  # for a screen with no line for notices
    notice = ""  # a line for the person, until their next key

    if TYPE_CHECKING:
        app: CanvasApp

    def compose(self) -> ComposeResult:
        yield _CanvasWidget()

    def paint(self, canvas: Canvas) -> None:
        raise NotImplementedError

    async def press(self, event: events.Key) -> None:
        """Every key comes here. A screen that takes typing, or passes keys on, extends this."""
        action = action_of(event.key, (*self.KEYS, *self.app.KEYS))
        self.notice = "" if action else self.UNKNOWN_KEY_NOTICE
        if action:
            await self.app.run_action(action, self)

    def tell(self, notice: str) -> None:
        self.notice = notice

    def footer_keys(self) -> tuple[Key, ...]:
        return self.KEYS

    def paint_whole(self, canvas: Canvas) -> None:
        if canvas.width < LEAST[0] or canvas.height < LEAST[1]:
            canvas.paragraph(
                max(0, canvas.height // 2 - 2),
                f"This terminal is {canvas.width}x{canvas.height}, and rlplay needs "
                f"{LEAST[0]}x{LEAST[1]}. Enlarge it, or press q to quit.",
            )
            return
        self.paint(canvas)
        bar = canvas.part(0, canvas.height - 1, canvas.width, 1)
        bar.fill(canvas.theme.paper)
        if self.notice == THESE_KEYS:
            bar = bar.part(bar.write(0, 0, [(THESE_KEYS, canvas.theme.badge)]), 0, bar.width, 1)
        paint_footer(bar.inset(1), self.footer_keys())

    def on_screen_resume(self) -> None:
        self.app.redraw()

    def on_click(self, event: events.Click) -> None:
        self.app.canvas.click(event.screen_x, event.screen_y)
        self.app.redraw()
