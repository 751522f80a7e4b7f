"""What all screens share: a table of keys, a footer, and a notice."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.binding import ActiveBinding, Binding
from textual.screen import Screen
from textual.widget import Widget

from rlplay.core import compiling
from rlplay.lab.session import Session
from rlplay.tui.canvas import Canvas
from rlplay.tui.class_question import ClassQuestion
from rlplay.tui.keys import Key, action_of, bindings_of, fitting_keys, key_named
from rlplay.tui.layout import LEAST
from rlplay.tui.terminal import CanvasApp
from rlplay.tui.widgets import CanvasView, KeyFooter

Result = TypeVar("Result")


class AppScreen(Screen[Result], inherit_bindings=False):
    """A screen of Textual's widgets. Its KEYS become its bindings."""

    KEYS: ClassVar[tuple[Key, ...]] = ()
    notice = ""  # a line for the person, until their next key
    _footer: object = None
    _has_said_why_slow = False

    if TYPE_CHECKING:
        app: CanvasApp

    def __init_subclass__(cls, **options: Any) -> None:
        cls.BINDINGS = list(bindings_of(cls.KEYS))
        super().__init_subclass__(inherit_bindings=False, **options)

    def widgets(self) -> Iterator[Widget]:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        yield from self.widgets()
        yield KeyFooter(show_command_palette=False, compact=True)

    def after_input(self) -> None:
        """Called after each key or click."""

    def update_widgets(self) -> None:
        """Called before each frame, to make the widgets show the screen's state."""

    def prepare_frame(self) -> None:
        if compiling.why_slow and not AppScreen._has_said_why_slow:
            AppScreen._has_said_why_slow = True
            self.tell(compiling.why_slow)
        for view in self.query(CanvasView):
            view.mark_out_of_date()
        self.update_widgets()
        if (
            footer := (self.app.footer_keys(), self.footer_keys(), self.size.width)
        ) != self._footer:
            self._footer = footer
            self.refresh_bindings()

    def tell(self, notice: str) -> None:
        self.notice = notice

    def footer_keys(self) -> tuple[Key, ...]:
        return self.KEYS

    def class_question(self) -> ClassQuestion | None:
        """What this screen is asking, if a class that follows it can answer."""
        return None

    def session_to_copy(self) -> Session | None:
        """What a follower may take a copy of. An InputError says why they may not just now."""
        return None

    @property
    def active_bindings(self) -> dict[str, ActiveBinding]:
        """The footer shows these: as many of the keys as fit."""
        canvas = Canvas(max(LEAST[0], self.app.size.width) - 1, 0, self.app.canvas_theme)
        shown = {}
        for key in fitting_keys(canvas, (*self.app.footer_keys(), *self.footer_keys())):
            name, word = map(canvas.theme.spell, (key.shown, key.word))
            binding = Binding(key.first_name, name, word, key_display=name)
            shown[name] = ActiveBinding(self, binding, True, canvas.theme.spell(key.help))
        return shown

    def on_screen_resume(self) -> None:
        self.app.redraw()

    def on_click(self, event: events.Click) -> None:
        view = next((widget for widget, _ in self.get_widgets_at(*event.screen_offset)), None)
        if isinstance(view, CanvasView) and self.is_active:
            view.mark_out_of_date()  # the last frame may show a button that has gone
            x, y = event.screen_offset - view.region.offset
            keys = (*self.footer_keys(), *self.KEYS, *self.app.KEYS)
            if not view.canvas.click(x, y) and (name := key_named(view.canvas.key_at(x, y), keys)):
                self.app.simulate_key(name)
        self.app.redraw()


class CanvasScreen(AppScreen[Result]):
    """One canvas fills it. What a key does depends on the run, so each goes through `press`."""

    UNKNOWN_KEY_NOTICE: ClassVar[str] = ""
    CAN_FIND = True  # ctrl+p

    def widgets(self) -> Iterator[Widget]:
        self.backdrop = CanvasView(self.paint, id="backdrop")
        yield self.backdrop

    def paint(self, canvas: Canvas) -> None:
        """The last row is the footer's."""
        raise NotImplementedError

    async def press(self, event: events.Key) -> None:
        action = action_of(event.key, (*self.KEYS, *self.app.KEYS))
        self.notice = "" if action else self.UNKNOWN_KEY_NOTICE
        if action:
            await self.app.run_action(action, self)


class Overlay(AppScreen[Result]):
    """Widgets over another screen. A run there stays in sight; any other screen is frozen."""

    def __init__(self, behind: AppScreen[Any], frozen: bool = False) -> None:
        super().__init__()
        self.behind, self._last_frame = behind, behind.app.canvas
        self._frozen = frozen

    def _paint_behind(self, canvas: Canvas) -> None:
        if isinstance(self.behind, CanvasScreen) and not self._frozen:
            self.behind.paint(canvas)
            canvas.forget_clicks()
        elif not self.app.other_size:
            for y, row in enumerate(self._last_frame.rows):
                canvas.put(0, y, row)

    def compose(self) -> ComposeResult:
        yield CanvasView(self._paint_behind, id="backdrop")
        yield from super().compose()


class Dialog(Overlay[Result]):
    """A box in the middle."""
