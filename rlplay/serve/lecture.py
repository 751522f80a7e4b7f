"""Sends the lecturer's screen to those who follow it.

Followers with the same size and colours share each frame, and the bytes that send it.
"""

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import NamedTuple, Protocol

from textual.geometry import Size

from rlplay.serve.polls import Polls
from rlplay.tui.canvas import Canvas, Glyph
from rlplay.tui.frame_diff import difference
from rlplay.tui.layout import has_room
from rlplay.tui.pacer import FRAME_SECONDS, CpuBudget
from rlplay.tui.theme import Theme

MOST_LOOKS = 8  # with more, the rarer sizes are drawn at the largest of USUAL_SIZES that fits
USUAL_SIZES = Size(160, 45), Size(120, 30), Size(100, 28), Size(80, 24)
SENDING_SHARE = 3 / 4  # of the host's time


class Look(NamedTuple):
    size: Size
    theme: Theme


class Frame:
    """All rows of a screen but the last, which each follower has for themselves."""

    def __init__(self, canvas: Canvas) -> None:
        canvas.height -= 1
        del canvas.rows[-1]
        self.canvas = canvas
        # By the id of an earlier frame's rows. They are kept, so that the id stays theirs.
        self._changes: dict[int, tuple[object, bytes]] = {}

    def changes_from(self, shown: list[list[Glyph]]) -> bytes:
        key = id(shown) if shown else 0
        if key not in self._changes:
            self._changes[key] = shown, difference(shown, self.canvas).encode()
        return self._changes[key][1]


class Presenter(Protocol):
    def frame_for(self, size: Size, theme: Theme) -> Canvas | None:
        """None while it is between two screens."""

    def copy_of_run(self) -> bytes: ...


class Viewer(Protocol):
    @property
    def look(self) -> Look: ...

    def show(self, frame: Frame) -> None: ...


def shared_looks(wanted: list[Look]) -> dict[Look, Look]:
    """What is painted for each look. Few are painted, however many people follow."""
    counts = Counter(wanted)
    exact = {look for look, _ in counts.most_common(MOST_LOOKS if len(counts) <= MOST_LOOKS else 3)}

    def painted(look: Look) -> Look:
        if look in exact or not has_room(look.size):
            return look
        sizes = (*(x.size for x in exact if x.theme == look.theme), *USUAL_SIZES)
        fitting = (x for x in sizes if has_room(x) and look.size.region.contains_region(x.region))
        return Look(max(fitting, key=lambda size: size.area), look.theme)

    return {look: painted(look) for look in counts}


class Lecture:
    presenter: Presenter

    def __init__(self, polls: Polls) -> None:
        self.polls = polls
        self.viewers: set[Viewer] = set()
        self.on_viewers: Callable[[], object] = lambda: None
        self._frames: dict[Look, Frame] = {}  # those that are up to date
        self._is_due = asyncio.Event()

    def screen_changed(self) -> None:
        self._frames = {}
        self.send_soon()

    def send_soon(self) -> None:
        self._is_due.set()

    async def send_frames(self) -> None:
        budget = CpuBudget(SENDING_SHARE)
        while await self._is_due.wait():
            self._is_due.clear()
            started, groups = time.monotonic(), defaultdict(list)
            looks = shared_looks([viewer.look for viewer in self.viewers])
            for viewer in self.viewers:
                groups[looks[viewer.look]].append(viewer)
            for look, viewers in groups.items():
                with budget.spending():
                    self._send(look, viewers)
                await asyncio.sleep(budget.owed)  # the lecturer's keys get their turn here
            self._frames = {look: x for look, x in self._frames.items() if look in groups}
            await asyncio.sleep(FRAME_SECONDS / 2 - (time.monotonic() - started))

    def _send(self, look: Look, viewers: list[Viewer]) -> None:
        if not (frame := self._frames.get(look)):
            if not (canvas := self.presenter.frame_for(*look)):
                return self.send_soon()
            frame = self._frames[look] = Frame(canvas)
        for viewer in self.viewers.intersection(viewers):
            viewer.show(frame)
        return None
