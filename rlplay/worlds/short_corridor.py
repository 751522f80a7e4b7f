"""A corridor in which the best policy is random: Example 13.1 of Sutton and Barto."""

import math
from functools import cached_property

import msgspec
import numpy as np

from rlplay.core.features import Features, action_column, fixed_features
from rlplay.core.options import Values
from rlplay.core.world import Blueprint
from rlplay.worlds.table import Row, Table

ACTIONS = ("left", "right")
LEADS_TO = ((0, 1), (2, 0), (1, 3))  # B swaps the two
GOAL = 3
# Going right with chance p is worth -2·(2 - p) / (p·(1 - p)), which is highest here.
BEST_RIGHT = 2 - math.sqrt(2)
FIRST_ODDS = 19  # of left against right, as in the book's figure 13.1


class ShortCorridor(Table):
    kind = "short-corridor"
    title = "Short corridor"
    about = (
        "In B, left and right are swapped, but with features A, B and C look alike. Always left "
        "or always right never ends, so the best policy is random. Sutton and Barto, example 13.1."
    )
    file_keys = msgspec.Struct
    level_defaults = {"gamma": 1, "episodes": 2000}
    suggested_agent = "reinforce"
    suggested_options = {"alpha": 0.003, "features": "action"}
    best_if_alike = np.array([1 - BEST_RIGHT, BEST_RIGHT])

    @classmethod
    def read(cls, file: object) -> Blueprint:
        return Blueprint(cls)

    def __init__(self, option_values: Values) -> None:
        rows = (
            Row(s, action, s2, 1.0, -1.0, s2 == GOAL)
            for s, after in enumerate(LEADS_TO)
            for action, s2 in zip(ACTIONS, after, strict=True)
        )
        super().__init__(["A", "B", "C", "goal"], rows, {0: 1.0})

    @cached_property
    def features(self) -> Features:
        shape = len(self.states), len(ACTIONS)
        first = np.zeros(len(ACTIONS) + math.prod(shape))
        first[0] = math.log(FIRST_ODDS)
        columns = [action_column(ACTIONS), self.one_hot()]
        return fixed_features(columns, shape, [self.states], "action", first)
