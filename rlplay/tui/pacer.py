"""Advances a run at a chosen speed, in time slices so short that keys never wait."""

import asyncio
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Protocol

from rlplay.core.compiling import is_compiling
from rlplay.tui.worker import Worker

SPEEDS = (1, 2, 4, 8, 15, 30, 100, 300, 1000, 10_000, 100_000, math.inf)
USUAL_SPEED = 4.0
AUTO = 0.0  # in place of a speed: the run sets its own
COMPILE_FROM = 10_000  # steps a second
COMPILE_FROM_IF_RISING = 300  # so that the compiler is done by the time it is needed
SLICE_SECONDS = 0.005
REST_SECONDS = 0.002  # a real sleep: after sleep(0), a key would wait for ten slices
FRAME_SECONDS = 1 / 15
SLICES_ON_A_BUDGET = 6  # per frame, if a run is too slow; or frames would use the whole budget


class CpuBudget:
    """The share of its time that a process may spend on some kind of work.

    Work is measured in real time, so it costs more on a busy machine. Processes that share a
    machine then all slow down, with no need to know of each other.
    """

    def __init__(self, share: float = 1.0) -> None:
        self.share = share
        self._rest_until = 0.0

    @property
    def limited(self) -> bool:
        return self.share < 1

    @property
    def owed(self) -> float:
        """How many seconds it must still rest."""
        return max(0.0, self._rest_until - time.perf_counter())

    @contextmanager
    def spending(self) -> Iterator[None]:
        started = time.perf_counter()
        yield
        took = time.perf_counter() - started
        self._rest_until = max(self._rest_until, started + took / self.share)


CPU_BUDGET = CpuBudget()  # for what goes on with no key pressed: a run, and the frames that show it


class Paced(Protocol):
    worker: Worker

    def advance(self, steps: int) -> bool:
        """Returns whether there is more to do."""

    def warm_up(self) -> None:
        """It is about to be run fast."""


class SelfPaced(Paced, Protocol):
    @property
    def speed(self) -> float: ...


class Pacer:
    _resting_until = 0.0

    def __init__(
        self,
        paced: Paced,
        redraw: Callable[[], object],
        speed: float,
        auto: SelfPaced | None = None,
    ) -> None:
        """`auto` is run in place of `paced` while the speed is AUTO."""
        self._paced, self._auto = paced, auto
        self._instead: Paced | None = None
        self.speed = speed
        self.measured = 0.0  # steps a second
        self._redraw = redraw
        self._task: asyncio.Task[None] | None = None

    @property
    def worker(self) -> Worker:
        return self._paced.worker

    @property
    def running(self) -> bool:
        return self._task is not None

    @property
    def unlimited(self) -> bool:
        return self.present_speed == math.inf

    @property
    def is_auto(self) -> bool:
        return self.speed == AUTO

    @property
    def present_speed(self) -> float:
        return self._auto.speed if self._auto and self.is_auto else self.speed or USUAL_SPEED

    @property
    def compiling(self) -> bool:
        return self.running and is_compiling()

    def start(self, at_top_speed: bool = False, instead: Paced | None = None) -> None:
        """`instead` is run in place of what it usually runs, until the next start."""
        self.pause()
        self._instead = instead
        auto = self._auto if self.is_auto and not at_top_speed else None
        self._task = asyncio.create_task(self._run(instead or auto or self._paced, at_top_speed))
        self._task.add_done_callback(_raise_if_failed)

    def pause(self) -> None:
        if self._task:
            self._task.cancel()
        self._task, self.measured = None, 0.0

    def toggle(self) -> None:
        if self.running:
            self.pause()
        else:
            self.start()

    @staticmethod
    def rest_for_key() -> None:
        """A key has come. It passes through several queues, and none should wait for a slice."""
        Pacer._resting_until = time.perf_counter() + 0.01

    def shift(self, change: int) -> None:
        """To the next speed: a higher one if `change` is 1, and a lower one if it is -1."""
        now = self.present_speed
        if change > 0:
            self.set_speed(min((x for x in SPEEDS if x > now), default=now))
        else:
            self.set_speed(max((x for x in SPEEDS if x < now), default=now))

    def set_speed(self, speed: float) -> None:
        self.speed = speed
        if self.running:
            self.start(instead=self._instead)

    async def _until_idle(self, worker: Worker) -> None:
        while worker.busy:
            await asyncio.sleep(FRAME_SECONDS if worker.is_slow else SLICE_SECONDS)
            if worker.is_slow:
                self._redraw()

    async def _run(self, paced: Paced, at_top_speed: bool) -> None:
        clock, worker = time.perf_counter, paced.worker
        compile_from = COMPILE_FROM_IF_RISING if self.is_auto else COMPILE_FROM
        speed = math.inf if at_top_speed else self.present_speed
        steps_due, slice_steps, slices, more = 1.0, 1, 0, True
        counted_from, counted = clock(), 0
        drawn_at = last_slice_at = -math.inf
        while more:
            if CPU_BUDGET.limited:
                await asyncio.sleep(CPU_BUDGET.owed)
            if speed >= compile_from:
                paced.warm_up()
            if (rest := self._resting_until - clock()) > 0:
                await asyncio.sleep(rest)
            now = clock()
            if last_slice_at > 0:  # after a delay, it catches up by two frames at most
                steps_due += (now - last_slice_at) * speed
                steps_due = min(steps_due, max(1.0, speed * FRAME_SECONDS * 2))
            last_slice_at, steps = now, int(min(steps_due, slice_steps))
            if steps:
                with CPU_BUDGET.spending():
                    more = paced.advance(steps)
                await self._until_idle(worker)
                more = more and not worker.fault
                steps_due, counted, took = steps_due - steps, counted + steps, clock() - now
                slice_steps = max(1, int(min(4 * slice_steps, steps * SLICE_SECONDS / took)))
            before, speed = speed, math.inf if at_top_speed else self.present_speed
            if speed < before:  # something worth seeing has happened
                steps_due, drawn_at = 0.0, -math.inf
            if now - counted_from > 0.5:
                self.measured, counted_from, counted = counted / (now - counted_from), now, 0
            slices += 1
            behind = CPU_BUDGET.limited and steps_due >= 1 and slices < SLICES_ON_A_BUDGET
            if steps and not behind and now - drawn_at >= FRAME_SECONDS * 0.9:
                self._redraw()
                drawn_at, slices = now, 0
            if steps_due < 1:
                to_next_frame = FRAME_SECONDS - (clock() - drawn_at)
                await asyncio.sleep(max((1 - steps_due) / speed, to_next_frame))
            else:  # while it compiles, leave most of the time to the compiler
                rest = 4 * SLICE_SECONDS if self.is_auto else 0.25
                await asyncio.sleep(rest if self.compiling else REST_SECONDS)
        self._task = None
        self._redraw()


def _raise_if_failed(task: asyncio.Task[None]) -> None:
    """A task's exception would otherwise not be seen, and the run would just stop."""
    if not task.cancelled():
        task.result()
