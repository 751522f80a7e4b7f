"""Holds a step for a learner that cannot learn from it until the next action is taken."""

from typing import NamedTuple

import numpy as np

from rlplay.core.arrays import Floats, Ints
from rlplay.core.kernel import kernel
from rlplay.core.step import NONE, Step


@kernel
class Waiting(NamedTuple):
    move: Ints  # s, a and s', or NONE
    reward: Floats

    def hold(self, t: Step) -> None:
        self.move[0], self.move[1], self.move[2], self.reward[0] = t.s, t.a, t.s2, t.r

    def holds(self) -> bool:
        held: bool = self.move[0] != NONE
        return held

    def release(self) -> Step:
        t = Step(self.move[0], self.move[1], self.reward[0], self.move[2], False, NONE)
        self.move[0] = NONE
        return t


def new_waiting() -> Waiting:
    return Waiting(np.full(3, NONE), np.zeros(1))
