"""Gives keys and clicks to the app one at a time. Each is finished before the next begins.

Textual passes them along several queues. Of two that come together, as over a slow link, the second
would otherwise reach a screen that the first had closed, or miss one that it had opened.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterable

from textual import events
from textual.app import App
from textual.message_pump import MessagePump

CLOSED_SECONDS = 0.02  # how often to check whether a widget closed before it could answer


async def _wait_for_messages(widgets: Iterable[MessagePump]) -> None:
    """Waits until each in turn has handled the messages that it has now."""
    for widget in widgets:
        done = asyncio.Event()
        if widget.call_later(done.set):
            waiting = asyncio.create_task(done.wait())
            while not (await asyncio.wait([waiting], timeout=CLOSED_SECONDS))[0]:
                if not widget.is_attached and not isinstance(widget, App):
                    waiting.cancel()
                    break


async def wait_until_handled(app: App[None], target: MessagePump | None = None) -> None:
    """Follows an event from its target up to the app, and then whatever screens it opened."""
    await _wait_for_messages([*getattr(target, "ancestors_with_self", ())])
    screen = None
    while app.screen_stack and screen is not app.screen:
        screen = app.screen
        await _wait_for_messages([screen, app])
        await _wait_for_messages((app.focused or screen).ancestors_with_self)


class InputQueue:
    def __init__(self, handle: Callable[[events.Event], Awaitable[None]]) -> None:
        self._handle, self._events = handle, asyncio.Queue[events.Event]()
        self.put, self.until_empty = self._events.put_nowait, self._events.join

    async def run(self) -> None:
        while True:
            event = await self._events.get()
            try:
                await self._handle(event)
            finally:
                self._events.task_done()
