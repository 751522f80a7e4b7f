"""Baird's counterexample (1995), as section 11.2 of Sutton and Barto gives it."""

from functools import cached_property

import msgspec
import numpy as np

from rlplay.core.features import Feature, FeatureColumn, Features, fixed_features
from rlplay.core.options import Values
from rlplay.core.world import Blueprint
from rlplay.worlds.table import Row, Table

UPPER = 6  # states, and then comes the lower one
FIRST_WEIGHTS = (1, 1, 1, 1, 1, 1, 10, 1)


class Baird(Table):
    kind = "baird"
    title = "Baird's counterexample"
    about = (
        "Every reward is 0, so every true value is 0. It learns about always taking solid, but "
        "takes dashed 6 times in 7, and its weights diverge. Sutton and Barto, section 11.2."
    )
    file_keys = msgspec.Struct
    level_defaults = {"gamma": 0.99, "episodes": 1}
    suggested_agent = "linear-td"
    suggested_options = {"policy": "drawn", "alpha": 0.01, "off_policy": UPPER / (UPPER + 1)}

    @classmethod
    def read(cls, file: object) -> Blueprint:
        return Blueprint(cls)

    def __init__(self, option_values: Values) -> None:
        states = range(UPPER + 1)
        rows = [Row(s, "dashed", s2, 1 / UPPER, 0.0, False) for s in states for s2 in range(UPPER)]
        rows += [Row(s, "solid", UPPER, 1.0, 0.0, False) for s in states]
        super().__init__([str(s + 1) for s in states], rows, dict.fromkeys(states, 1.0))
        self.drawn = np.tile([False, True], (len(states), 1))

    @cached_property
    def features(self) -> Features:
        """An upper state i is worth 2·wᵢ + w₈, and the lower state w₇ + 2·w₈."""
        x = np.column_stack([np.diag([2.0] * UPPER + [1.0]), [1.0] * UPPER + [2.0]])
        abouts = [*(f"Only state {name} has it." for name in self.names), "Every state has it."]
        columns = [
            FeatureColumn(Feature(f"f{k + 1}", about, "book"), x[:, k, None])
            for k, about in enumerate(abouts)
        ]
        shape = len(self.states), self.width
        first = np.append(FIRST_WEIGHTS, np.ones(shape))
        return fixed_features([*columns, self.one_hot()], shape, [self.states], "book", first)
