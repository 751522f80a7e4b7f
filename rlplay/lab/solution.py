"""Planning on a level's true model, with the answer by name."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rlplay.core.arrays import Bools, Floats
from rlplay.core.errors import InputError, unknown
from rlplay.core.mdp import best_actions, evenly
from rlplay.lab import by_state
from rlplay.lab.by_state import ByState
from rlplay.lab.catalogue import Source, load
from rlplay.lab.engine import read_count
from rlplay.lab.level import Level
from rlplay.planning.optimum import evaluate, optimum

METHODS = ("value-iteration", "q-iteration", "policy-iteration")
POLICIES = ("random", "optimal")


@dataclass(frozen=True, eq=False)
class Solution:
    level: Level
    v: Floats
    sweeps: int

    @property
    def values(self) -> ByState[float]:
        return by_state.state_values(self.level.world, self.v)

    @property
    def start_value(self) -> float | None:
        value: float | None = by_state.finite(self.level.model.from_start(self.v))
        return value
