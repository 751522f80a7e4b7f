"""Numbers that a learner or a planner offers to the screen, which draws them by their scale."""

from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from rlplay.core.arrays import Floats, Ints
from rlplay.core.mdp import best_values


class Scale(Enum):
    SIGNED = auto()
    COUNT = auto()
    BONUS = auto()
    SHARE = auto()  # from 0 to 1


class Readout(NamedTuple):
    symbol: str  # heads its column
    about: str
    scale: Scale
    # For some states: [state] or [state, action], with NaN for actions that a state lacks.
    read: Callable[[Ints], Floats]

    def summarise(self, numbers: Floats) -> Floats:
        """One number for each state: counts add up, and otherwise the largest stands for all."""
        if numbers.ndim == 1:
            return numbers
        total: Floats = np.nansum(numbers, axis=1)
        return total if self.scale is Scale.COUNT else best_values(numbers)
