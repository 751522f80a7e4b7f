"""Paints the app's present screen for another terminal. It uses Textual's internals.

The screen is laid out again by a compositor of its own, and is then put back as it was.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from textual._compositor import Compositor
from textual.geometry import Size
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import OptionList

from rlplay.tui.canvas import Canvas
from rlplay.tui.frame import frame_of, too_small
from rlplay.tui.layout import has_room
from rlplay.tui.screens.base import AppScreen
from rlplay.tui.terminal import CanvasApp
from rlplay.tui.theme import Theme
from rlplay.tui.widgets import CanvasView, KeyFooter


def _forget_drawing(widget: Widget) -> None:
    widget._clear_arrangement_cache()
    if isinstance(widget, CanvasView):
        widget.mark_out_of_date()
    elif not isinstance(widget, Screen):
        widget._set_dirty()
    if isinstance(widget, OptionList):
        widget._option_render_cache.clear()


def _update(screen: Screen[Any], widgets: list[Widget]) -> None:
    if isinstance(screen, AppScreen):
        screen.update_widgets()
    for widget in widgets:
        widget._clear_arrangement_cache()


@contextmanager
def _laid_out(app: CanvasApp, size: Size, theme: Theme) -> Iterator[list[Widget]]:
    """Gives the widgets without the footer, whose keys mean nothing on the other terminal."""
    screen = app.screen
    parts = (part for part in screen.children if not isinstance(part, KeyFooter))
    widgets = [screen, *(x for part in parts for x in part.walk_children(Widget, with_self=True))]
    bars = [bar for widget in widgets if (bar := widget._vertical_scrollbar)]
    own = screen._compositor, app.canvas_theme, None
    scrolls = {widget: widget.scroll_y for widget in widgets}
    screen._compositor, app.canvas_theme, app.other_size = Compositor(), theme, size
    try:
        screen._compositor.reflow(screen, size)
        for widget in (*widgets, *bars):
            _forget_drawing(widget)
        if len(widgets) > 2:  # more than one canvas; they may be placed by what it shows
            _update(screen, widgets)
            screen._compositor.reflow(screen, size)
        yield [*widgets[1:], *bars]
    finally:
        screen._compositor, app.canvas_theme, app.other_size = own
        for widget in (*widgets, *bars):
            _forget_drawing(widget)
        if len(widgets) > 2:
            _update(screen, widgets)
        for widget, y in scrolls.items():
            widget.set_scroll(None, y)
            if widget._vertical_scrollbar:
                widget._scroll_update(widget.virtual_size)


def _show_chosen_row(rows: OptionList) -> None:
    chosen, height = rows.highlighted or 0, rows.size.height
    top = min(rows.scroll_y, chosen, max(0, rows.option_count - height))
    rows.set_scroll(None, max(top, chosen + 1 - height))


def frame_for(app: CanvasApp, size: Size, theme: Theme) -> Canvas:
    """Its last row is left empty."""
    if not has_room(size):
        return too_small(*size, theme)
    frame = Canvas(*size, theme)
    above_footer = frame.part(0, 0, size.width, size.height - 1)
    with _laid_out(app, size, theme) as widgets:
        for widget, (region, clip) in reversed(app.screen._compositor.visible_widgets.items()):
            if widget not in widgets:
                continue
            seen = region.intersection(clip)
            crop = seen.translate(-region.offset)
            if isinstance(widget, OptionList):
                _show_chosen_row(widget)
            if isinstance(widget, CanvasView):
                rows = [
                    row[crop.x : crop.right] for row in widget.canvas.rows[crop.y : crop.bottom]
                ]
                frame.overflow += widget.canvas.overflow
            else:
                rows = frame_of(widget.render_lines(crop), *seen.size, theme).rows
            for y, row in enumerate(rows, seen.y):
                above_footer.put(seen.x, y, row)
    return frame
