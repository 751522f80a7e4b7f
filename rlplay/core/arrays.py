"""Array types, and the rule that separates what changes in a run from what does not."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

AnyArray = TypeVar("AnyArray", bound=NDArray[Any])


def all_below(numbers: Any, stop: Any, least: Any = 0) -> bool:
    return bool(np.all((least <= numbers) & (numbers < stop)))


def read_only(array: AnyArray) -> AnyArray:
    """Make an array read-only, which keeps it out of checkpoints."""
    array.flags.writeable = False
    return array
