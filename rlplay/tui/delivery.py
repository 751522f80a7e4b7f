"""Gives each key or click to the screen on top, and finishes with it before the next.

Textual passes them along several queues. Of two that come together, as over a slow link, the second
would reach a screen that the first had closed, or miss one that it had opened.
"""

from typing import Any

from textual import events
from textual._callback import invoke
from textual.app import App
from textual.screen import Screen


async def settled_screen(app: App[None]) -> Screen[Any]:
    """The top screen, once it is ready. A screen may open or close another as it opens."""
    screen = None
    while screen is not app.screen:
        screen = app.screen
        await screen._mounted_event.wait()
        await app._flush_next_callbacks()
        await screen._flush_next_callbacks()
    assert screen is not None
    return screen


async def deliver(screen: Screen[Any], event: events.Event) -> None:
    for _, handler in screen._get_dispatch_methods(event.handler_name, event):
        await invoke(handler, event)
