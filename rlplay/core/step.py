"""What passes between a world, an agent and the screen in one step."""

from enum import IntEnum
from typing import NamedTuple


class Step(NamedTuple):
    s: int
    a: int
    r: float
    s2: int
    done: bool  # s2 is terminal. Running out of steps is not that.
    outcome: int  # which of the world's outcomes happened; for the screen, not for learners


class Why(IntEnum):
    """The reason for an action, and what `Choice.number` then holds."""

    BEST = 0
    TIE = 1  # how many actions tied
    RANDOM = 2  # ε
    BONUS = 3  # the bonus
    UNTRIED = 4  # the bonus
    SOFTMAX = 5  # the action's chance
    POLICY = 6  # the action's chance
    YOU = 7
    OWN = 8  # a user's agent, which gives no reason
    DRAWN = 9  # the value that was drawn for the action


class Choice(NamedTuple):
    a: int
    why: Why
    q: float  # the action's Q when it was chosen
    number: float


NONE = -1
TRUNCATED = 2**62  # as an outcome: the world has stopped the episode, in no terminal state
