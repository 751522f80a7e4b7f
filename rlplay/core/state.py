"""All that a step can change, and how it is copied: for stepping back, new options and saving.

Most of it is in writable arrays, inside NamedTuples and `Stateful` objects. Those are copied in
place. The lists, dicts and counters of a `Stateful` object are copied as Python objects.
"""

from collections import deque
from collections.abc import Container, Iterator
from contextlib import suppress
from copy import deepcopy
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rlplay.core.errors import InputError

_IMMUTABLE = (int, float, str, tuple, memoryview, type(None))


class Stateful:
    """A learner, or a simulated world. Its attributes hold its state."""

    compiles: ClassVar[bool] = False
    not_state: ClassVar[tuple[str, ...]] = ()  # attributes that are never copied or compiled
    _as_built: dict[str, Any]

    def __init_subclass__(cls, compiles: bool = False) -> None:
        """`compiles=True` asks for the class to be compiled. A subclass must ask again."""
        super().__init_subclass__()
        cls.compiles = compiles

    def mark_as_built(self) -> None:
        """From here on, a number that changes is state. One that does not is an option."""
        self._as_built = self.attributes()

    def attributes(self) -> dict[str, Any]:
        left_out = ("_as_built", *self.not_state)
        return {name: value for name, value in vars(self).items() if name not in left_out}

    def _is_copied_in_place(self, name: str, value: object) -> bool:
        built = self._as_built.get(name, self)
        if isinstance(value, np.ndarray):
            return isinstance(built, np.ndarray) and built.shape == value.shape
        return value is built and (isinstance(value, (*_IMMUTABLE, Stateful)) or callable(value))

    def array_state(self) -> dict[str, Any]:
        return {k: x for k, x in self.attributes().items() if self._is_copied_in_place(k, x)}

    def python_state(self) -> dict[str, Any]:
        return {k: x for k, x in self.attributes().items() if not self._is_copied_in_place(k, x)}

    def set_python_state(self, state: dict[str, Any]) -> None:
        for name in self.python_state().keys() - state.keys():
            delattr(self, name)
            if name in self._as_built:
                setattr(self, name, self._as_built[name])
        for name, value in state.items():
            built = self._as_built.get(name)
            is_queue = isinstance(value, deque) and isinstance(built, deque)
            # The length of a queue may be an option, which has just been changed.
            setattr(self, name, deque(value, built.maxlen) if is_queue else value)  # type: ignore[union-attr]

    def copy_of(self, state: dict[str, Any]) -> dict[str, Any]:
        """Where the state refers to the object's other attributes, so does the copy."""
        shared = (x for name, x in vars(self).items() if name not in state)
        return deepcopy(state, {id(x): x for x in (self, *shared)})


def _walk(thing: object, name: str = "") -> Iterator[tuple[str, Any]]:
    yield name, thing
    parts: dict[Any, Any] = {}
    if isinstance(thing, Stateful):
        parts = thing.array_state()
    elif isinstance(thing, tuple):
        parts = dict(zip(getattr(thing, "_fields", range(len(thing))), thing, strict=True))
    for field, part in parts.items():
        yield from _walk(part, f"{name}.{field}" if name else str(field))


def named_arrays(thing: object) -> dict[str, NDArray[Any]]:
    """The writable arrays in it, by their paths, such as learner.q."""
    return {k: x for k, x in _walk(thing) if isinstance(x, np.ndarray) and x.flags.writeable}


def array_bytes(thing: object) -> int:
    return sum(array.nbytes for array in named_arrays(thing).values())


def shrinks(old: object, new: object) -> bool:
    sizes = {name: array.size for name, array in named_arrays(old).items()}
    return any(array.size < sizes[name] for name, array in named_arrays(new).items())


def stateful_parts(thing: object) -> dict[str, Stateful]:
    return {name: part for name, part in _walk(thing) if isinstance(part, Stateful)}


class Snapshot(NamedTuple):
    arrays: dict[str, NDArray[Any]]
    objects: dict[str, dict[str, Any]] | None  # None if they could not be copied


def take_snapshot(thing: object) -> Snapshot:
    arrays, objects = {name: x.copy() for name, x in named_arrays(thing).items()}, None
    with suppress(Exception):  # it holds an open file, say. It can still go forwards.
        objects = {k: x.copy_of(x.python_state()) for k, x in stateful_parts(thing).items()}
    return Snapshot(arrays, objects)


def check_restorable(snapshot: Snapshot) -> dict[str, dict[str, Any]]:
    if snapshot.objects is None:
        raise InputError("Your agent cannot be copied, so it cannot be taken back a step.")
    return snapshot.objects


def restore(thing: object, snapshot: Snapshot) -> None:
    objects = check_restorable(snapshot)
    for name, part in stateful_parts(thing).items():
        part.set_python_state(part.copy_of(objects[name]))
    for name, array in named_arrays(thing).items():
        array[...] = snapshot.arrays[name]


def move_state(old: object, new: object, left_out: Container[str] = ()) -> None:
    """Into a thing of the same kind that was built with other options."""
    sources, parts = named_arrays(old), stateful_parts(old)
    for name, part in stateful_parts(new).items():
        part.set_python_state(parts[name].python_state())
    for name, array in named_arrays(new).items():
        if name.partition(".")[0] in left_out:
            continue
        # An array's length may follow an option, as the room for an episode follows max_steps.
        shared = tuple(map(slice, np.minimum(array.shape, sources[name].shape)))
        array[shared] = sources[name][shared]
