"""Array types, and the rule that separates what changes in a run from what does not."""

from collections.abc import Iterable, Iterator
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


def named_memory(thing: object, name: str = "") -> Iterator[tuple[str, NDArray[Any]]]:
    """The writable arrays in a nest of tuples: everything that a step can change.

    Their names, such as agent.table.q, are part of the format of a saved run.
    """
    if isinstance(thing, tuple):
        for field, part in zip(getattr(thing, "_fields", range(len(thing))), thing, strict=True):
            yield from named_memory(part, f"{name}.{field}".lstrip("."))
    elif isinstance(thing, np.ndarray) and thing.flags.writeable:
        yield name, thing


def memory(thing: object) -> Iterator[NDArray[Any]]:
    return (array for _, array in named_memory(thing))


def restore(thing: object, saved: Iterable[NDArray[Any]]) -> None:
    """Put back a copy of its memory."""
    for array, copy in zip(memory(thing), saved, strict=True):
        array[...] = copy


def carry(old: object, new: object) -> None:
    """Copy one thing's memory into another of the same build."""
    for source, target in zip(memory(old), memory(new), strict=True):
        target[: len(source)] = source[: len(target)]  # room for an episode follows max_steps
