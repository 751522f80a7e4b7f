"""Array types, and the rule that separates what changes in a run from what does not."""

from collections.abc import Iterator
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

AnyArray = TypeVar("AnyArray", bound=NDArray[Any])


def constant(array: AnyArray) -> AnyArray:
    """Make an array read-only, which keeps it out of checkpoints."""
    array.flags.writeable = False
    return array


def memory(thing: object) -> Iterator[NDArray[Any]]:
    """The writable arrays in a nest of tuples: everything that a step can change."""
    if isinstance(thing, tuple):
        for part in thing:
            yield from memory(part)
    elif isinstance(thing, np.ndarray) and thing.flags.writeable:
        yield thing


def carry(old: object, new: object) -> None:
    """Copy one thing's memory into another of the same build."""
    for source, target in zip(memory(old), memory(new), strict=True):
        target[: len(source)] = source[: len(target)]  # room for an episode follows max_steps
