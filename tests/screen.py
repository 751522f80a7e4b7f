"""Drives the app by its keys, with no terminal."""

from contextlib import asynccontextmanager

from rlplay.lab.session import start
from rlplay.lab.user_argument import from_user
from rlplay.tui.app import RlplayApp
from rlplay.tui.theme import make_theme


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
        await self.pilot.press(*keys.split())
        await self.pilot.pause()
        return self.text

    async def click(self, words):
        lines = self.text.splitlines()
        y = next(y for y, line in enumerate(lines) if words in line)
        await self.pilot.click(offset=(lines[y].index(words), y))
        await self.pilot.pause()
        return self.text

    async def until(self, condition):
        for _ in range(3000):
            if condition():
                return await self.press("")
            await self.pilot.pause(0.02)
        raise AssertionError(f"still waiting, with:\n{self.text}")


@asynccontextmanager
async def playing(level="book", agent=None, size=(80, 24), theme=(), seed=7, **options):
    app = RlplayApp(start(level, from_user(agent), seed, options), make_theme(*theme))
    async with app.run_test(size=size) as pilot:
        await pilot.pause()
        yield Player(app, pilot)
