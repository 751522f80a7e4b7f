"""Turns key presses into one action for each step. A terminal does not say when a key goes up."""

from collections import deque
from itertools import cycle

import numpy as np

from rlplay.core.world import World

REPEAT_SECONDS = 0.07  # a held key comes again sooner than this, and a finger does not
MOST_WAITING = 3


class Presses:
    def __init__(self, world: World) -> None:
        usual = world.action_without_key
        self._without_key = None if usual is None else cycle(np.atleast_1d(usual).tolist())
        self._waiting: deque[int] = deque()
        self._last, self._pressed_at = 0, 0.0

    def press(self, a: int, now: float) -> None:
        """Quick taps each get a step. A held key stops acting as soon as it is let go."""
        is_held, self._pressed_at = now - self._pressed_at < REPEAT_SECONDS, now
        if a != self._last or self._without_key is None:
            self._waiting.clear()
        if not (is_held and self._waiting) and len(self._waiting) < MOST_WAITING:
            self._waiting.append(a)
        self._last = a

    def next_action(self) -> int:
        if self._waiting:
            return self._waiting.popleft()
        return self._last if self._without_key is None else int(next(self._without_key))
