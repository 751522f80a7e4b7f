"""Seeded random input for the app, without Textual's pilot, which waits after every key."""

import asyncio
import random
from contextlib import asynccontextmanager
from unittest.mock import AsyncMock

from rich.cells import cell_len
from textual import events
from textual.geometry import Size
from textual.keys import key_to_character

from rlplay.tui.keys import action_of
from rlplay.tui.widgets import CanvasView
from tests.screen import settled

UNBOUND = "f5 ctrl+u ctrl+z home pagedown backspace delete tab enter space Z é 終 0 7 b y"
# None of these, in any order, is a path out of the current folder.
VALUES = [
    *["0", "1", "-1", "2", "0.5", "0.999999", "2/3", "1e12", "-1e12", "1e-300", "1e999", "50%"],
    *["nan", "", " ", "9" * 30, "²", "٣", "1x1", "2x1", "1x30", "30x1", "40x25", "0x0", "a", "b"],
    *["[b]x[", '"\\', "終" * 40, "e\u0301\u0301", "👩\u200d🚀", "long " * 50, "a.py", "."],
]
PASTES = [*VALUES, "\x1b[2J\x07", "two\nlines\r\n", "\t", "\ufffd", "x" * 5000]
SIZES = [(80, 24), (80, 24), (81, 25), (109, 31), (110, 32), (80, 50), (160, 24), (1, 1), (79, 23)]


def key(name):
    return events.Key(name, key_to_character(name))


def typed(text):
    return [events.Key("space" if c == " " else c, c) for c in text]


def mouse(kind, x, y, button=1):
    return kind(None, x, y, 0, 0, button, False, False, False)


def click(x, y, button=1):
    return [mouse(events.MouseDown, x, y, button), mouse(events.MouseUp, x, y, button)]


def resize(*size):
    return events.Resize(Size(*size), Size(*size))


def frame_problem(canvas):
    """What would be wrong with this frame on a terminal."""
    if canvas.overflow:
        return f"clipped: {canvas.overflow}"
    for line in str(canvas).split("\n"):
        if cell_len(line) != canvas.width:
            return f"a row is not as wide as the screen: {line!r}"
        if not line.replace("\xa0", " ").isprintable() or (
            canvas.theme.ascii and not line.isascii()
        ):
            return f"the terminal cannot show: {line!r}"
    return ""


class Monkey:
    def __init__(self, app, seed):
        self.app, self.rng = app, random.Random(seed)
        self.count, self.recent = 0, []
        app.action_quit = AsyncMock()

    @property
    def where(self):
        return type(self.app.screen).__name__

    async def send(self, batch, patience=0.5):
        """All at once, as over a slow link. Then it waits for the frame, and checks it."""
        app = self.app
        self.count += len(batch)
        self.recent = [*self.recent[-11:], (self.where, [getattr(e, "key", e) for e in batch])]
        for event in batch:
            app.post_message(event)
        done = asyncio.Event()
        app.call_later(done.set)
        while not (done.is_set() or app.fault):
            await asyncio.sleep(0)
        await settled(app, patience)
        if app.fault:
            raise app.fault
        self.check()

    def check(self):
        problem = frame_problem(self.app.canvas)
        assert not problem, f"{problem}\n{self.app.canvas}\nafter {self.recent}"

    async def press(self, keys):
        await self.send([key(name) for name in keys.split()])

    async def until(self, condition):
        for _ in range(12_000):
            if condition():
                return
            await asyncio.sleep(0.005)
            await self.send([], 0.02)
        raise AssertionError(f"still waiting, with:\n{self.app.canvas}")

    async def close_all_screens(self):
        await self.send([resize(80, 24)])
        while len(self.app.screen_stack) > 1:
            await self.app.pop_screen()
        self.app.playground.pacer.pause()

    def _bound_key(self):
        screen = self.app.screen
        keys = (*screen.KEYS, *screen.footer_keys())
        names = [self.rng.choice(both.split(",")) for k in keys for both in k.actions]
        name = self.rng.choice(names or ["enter", "escape"])
        leaves = action_of(name, [k for k in keys if k.shown == "esc"])
        return key(self.rng.choice(names) if leaves else name)  # so that it stays a while

    def _point(self):
        rng, canvas = self.rng, self.app.canvas
        targets = [
            x for view in self.app.screen.query(CanvasView) for x in view.canvas._click_areas
        ]
        if targets and rng.random() < 0.7:
            x, y, width, height = rng.choice(targets)[0]
            return max(0, x + rng.randint(0, width)), max(0, y + rng.randint(0, height) // 2)
        return rng.randint(0, canvas.width), rng.randint(0, canvas.height)

    def _gesture(self):
        rng = self.rng
        types = self.where in ("Prompt", "Options", "LevelOptions", "Quiz")
        weights = {"bound": 60, "held": 6, "unbound": 6, "type": 40 if types else 1}
        weights |= {"paste": 8 if types else 1, "click": 12, "drag": 3, "scroll": 1, "resize": 6}
        match rng.choices(list(weights), list(weights.values()))[0]:
            case "bound":
                return [self._bound_key()]
            case "held":
                name = rng.choice([self._bound_key().key, "enter", "escape"])
                return [key(name) for _ in range(rng.randint(2, 6))]
            case "unbound":
                return [key(rng.choice(UNBOUND.split()))]
            case "type":
                return [*typed(rng.choice(VALUES)[: 30 if types else 3]), key("enter")]
            case "paste":
                return [events.Paste(rng.choice(PASTES)), key("enter")]
            case "click":
                at, button = self._point(), rng.choice([1, 1, 1, 2, 3])
                return [e for _ in range(rng.choice([1, 1, 2, 3])) for e in click(*at, button)]
            case "drag":  # the button may come up outside the window, with no event
                kinds = [events.MouseDown, *[events.MouseMove] * 3, events.MouseUp]
                return [mouse(kind, *self._point()) for kind in kinds[: rng.randint(3, 5)]]
            case "scroll":
                kind = rng.choice([events.MouseScrollUp, events.MouseScrollDown])
                return [mouse(kind, *self._point(), 0)]
        anything = rng.randint(1, 300), rng.randint(1, 100)
        usable = rng.randint(80, 130), rng.randint(24, 40)
        return [resize(*rng.choice([*SIZES, anything, usable, usable, usable, (300, 100)]))]

    async def act_at_random(self, frames):
        for _ in range(frames):
            gestures = self.rng.choice([1, 1, 1, 2, 4, 8])
            await self.send([event for _ in range(gestures) for event in self._gesture()], 0.02)
            if self.rng.random() < 0.1:  # a run waits while keys arrive, so give it some time
                await asyncio.sleep(0.02)
                await self.send([], 0.02)
            if self.app.canvas.width < 80 or self.app.canvas.height < 24:
                await self.send([*self._gesture(), resize(80, 24)])


@asynccontextmanager
async def monkey_for(app, seed=0):
    """An exception that reaches only the event loop fails the test too."""
    loop_errors = []
    asyncio.get_running_loop().set_exception_handler(
        lambda loop, context: loop_errors.append(context)
    )
    async with app.run_test(size=(80, 24)):
        monkey = Monkey(app, seed)
        await monkey.press("")
        yield monkey
    for context in loop_errors:
        raise context.get("exception") or AssertionError(context)
