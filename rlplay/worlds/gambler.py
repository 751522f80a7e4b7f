"""The gambler's problem: Sutton and Barto, example 4.3."""

from collections.abc import Iterator

import msgspec

from rlplay.core.numbers import percent
from rlplay.core.options import Number, Values
from rlplay.core.picture import Axis, Point
from rlplay.core.step import Step
from rlplay.core.world import Blueprint
from rlplay.worlds.table import Row, Table

GOAL = 100
HEADS = Number(
    "heads",
    "The chance that the coin shows heads, so that the gambler wins the stake.",
    0.4,
    (0.1, 0.25, 0.4, 0.45, 0.5, 0.55, 0.6),
    low=0,
    high=1,
)


def _rows(heads: float) -> Iterator[Row]:
    for s in range(1, GOAL):
        for stake in range(1, min(s, GOAL - s) + 1):
            wins = s + stake == GOAL
            yield Row(s, str(stake), s + stake, heads, float(wins), wins)
            yield Row(s, str(stake), s - stake, 1 - heads, 0.0, s == stake)


class Gambler(Table):
    kind = "gambler"
    title = "Gambler's problem"
    about = (
        "Stake some of your capital on a coin: heads wins the stake, and tails loses it. "
        "Reaching 100 pays 1, so V is the chance to win. From Sutton and Barto, example 4.3."
    )
    file_keys = msgspec.Struct
    options = (HEADS,)
    level_defaults = {"gamma": 1.0, "episodes": 2000}
    suggested_planner = "value-iteration"
    tolerance = 1e-14  # so that equally good stakes tie
    winnable = True
    views = ("values", "policy", "visits", "error")

    @classmethod
    def read(cls, file: object) -> Blueprint:
        return Blueprint(cls)

    def __init__(self, option_values: Values) -> None:
        starts = dict.fromkeys([GOAL // 2, *range(1, GOAL)], 1)  # a planner shows the first
        super().__init__(list(map(str, range(GOAL + 1))), _rows(option_values[HEADS.name]), starts)

    def narrate(self, step: Step) -> str:
        side, chance = "heads" if step.s2 > step.s else "tails", self.mdp.prob[step.outcome]
        return f"got {side} ({percent(chance)}), so the capital is {step.s2}"

    def picture(self, s: int) -> Point:
        return Point([Axis.counting("capital", 1, GOAL - 1)], [s], self.states[1:GOAL])
