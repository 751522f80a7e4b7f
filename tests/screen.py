"""Drives the app by its keys, with no terminal."""

import asyncio
import time
from contextlib import asynccontextmanager
from unittest import mock

from rlplay.lab.session import start
from rlplay.lab.user_argument import from_user
from rlplay.tui.app import RlplayApp
from rlplay.tui.screens import ending
from rlplay.tui.theme import make_theme

ending.QUIET_SECONDS = 0  # a test presses enter sooner than a person can


def _is_busy(app):
    screen = app.screen
    widgets = [app, *screen.walk_children(with_self=True)]
    return (
        any(x.message_queue_size or x._next_callbacks for x in widgets)
        or screen._callbacks
        or screen._dirty_widgets
        or screen._layout_required
        or screen._repaint_required
        or app._batch_count
        or app._resize_timer
        or app._needs_frame
    )


async def settled(app, patience=0.5):
    """Until every input has been handled and drawn. A running learner may never let that happen."""
    quiet, deadline = 0, time.monotonic() + patience
    while quiet < 3 and app.is_running and not (app.fault or app._leaving):
        waiting = asyncio.ensure_future(app.inputs.until_empty())
        if not (await asyncio.wait([waiting], timeout=0.1))[0]:
            waiting.cancel()
            deadline = time.monotonic() + patience
            continue
        await asyncio.sleep(0.001)
        quiet = (
            0 if app.screen_stack and _is_busy(app) and time.monotonic() < deadline else quiet + 1
        )


class Player:
    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    @property
    def session(self):
        return self.app.playground.scene.session

    @property
    def text(self):
        assert not self.app.canvas.overflow, str(self.app.canvas)
        return str(self.app.canvas)

    async def press(self, keys):
        # The pilot would wait after each key until the whole process is idle, which is slow.
        with mock.patch("textual.app.wait_for_idle", lambda _: settled(self.app, patience=0.02)):
            await self.pilot.press(*keys.split())
        await settled(self.app)
        return self.text

    async def click(self, words):
        lines = self.text.splitlines()
        y = next(y for y, line in enumerate(lines) if words in line)
        await self.pilot.click(offset=(lines[y].index(words), y))
        await settled(self.app)
        return self.text

    async def until(self, condition):
        for _ in range(1500):
            if condition():
                return await self.press("")
            await self.pilot.pause(0.02)
        raise AssertionError(f"still waiting, with:\n{self.text}")


@asynccontextmanager
async def playing(level="book", agent=None, size=(80, 24), theme=(), seed=7, **options):
    app = RlplayApp(start(level, from_user(agent), seed, options), make_theme(*theme))
    async with app.run_test(size=size, tooltips=True) as pilot:
        await settled(app)
        yield Player(app, pilot)
