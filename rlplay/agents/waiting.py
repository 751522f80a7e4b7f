"""Holds a step for a learner that cannot learn from it until the next action is taken."""

from typing import Any, NamedTuple

import numpy as np

from rlplay.core.arrays import Floats, Ints
from rlplay.core.compiling import compilable
from rlplay.core.rng import Rng
from rlplay.core.step import NONE, Step
from rlplay.core.update_log import UpdateLog

WAITS = "The update for this step waits for the next action, a'."


@compilable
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


@compilable
def learn_on_policy(agent: Any, t: Step, journal: UpdateLog) -> None:
    """`learn`, for an agent with `waiting` and `back_up(step, next action, journal)`."""
    if agent.waiting.holds():
        agent.back_up(agent.waiting.release(), t.a, journal)
    agent.table.visit(t.s, t.a)
    if t.done:
        agent.back_up(t, NONE, journal)
    else:
        agent.waiting.hold(t)


@compilable
def cut_on_policy(agent: Any, s: int, episode: int, journal: UpdateLog, rng: Rng) -> None:
    """No next action will be taken, so use the one that it would have chosen."""
    if agent.waiting.holds():
        agent.back_up(agent.waiting.release(), agent.act(s, episode, rng).a, journal)
