"""Arrays seen as mappings from the names of states, shaped like the JSON."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import compress
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from rlplay.core.arrays import Bools, Floats, Ints
from rlplay.core.errors import InputError
from rlplay.core.world import World

T = TypeVar("T")

BLOCK = 2048  # states


class ByState(Mapping[str, T]):
    """Names a million states only if asked for all of them."""

    def __init__(
        self,
        world: World,
        states: Ints,
        entries: Callable[[Ints], Iterable[T]],
        numbers: Floats | Ints | None = None,
    ) -> None:
        self._numbers = numbers
        self._world, self._states, self._entries = world, states, entries

    def _holds(self, s: int) -> bool:
        at = self._states.searchsorted(s)
        return bool(at < len(self._states) and self._states[at] == s)

    def __getitem__(self, name: str) -> T:
        s = self._world.find(name) if isinstance(name, str) else None
        if s is None or not self._holds(s):
            raise KeyError(name)
        return next(iter(self._entries(np.array([s]))))

    def __iter__(self) -> Iterator[str]:
        return map(self._world.name, self._states.tolist())

    def __len__(self) -> int:
        return len(self._states)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        """The entries, in the order of the states. NumPy would otherwise take the names."""
        entries = list(self._entries(self._states))
        if entries and isinstance(entries[0], dict | list):
            raise TypeError("Each state has several entries. Use to_numpy() or to_dict().")
        return np.array(entries, dtype or float)

    def __repr__(self) -> str:
        return repr(self.to_dict()) if len(self) <= 1000 else f"<{len(self):,} states>"

    def blocks(self) -> Iterator[dict[str, T]]:
        """All of it, a few states at a time, so that it can be written out in little memory."""
        for first in range(0, len(self), BLOCK):
            states = self._states[first : first + BLOCK]
            names = map(self._world.name, states.tolist())
            yield dict(zip(names, self._entries(states), strict=True))

    def to_numpy(self) -> NDArray[Any]:
        """[state], or [state, action], in the order of the keys."""
        if self._numbers is None:
            raise InputError("This holds no numbers. Use to_dict().")
        return self._numbers[self._states]

    def to_grid(self) -> Floats:
        """[row, column], or [row, column, action], with NaN where a cell has no entry."""
        world, numbers = self._world, self.to_numpy()
        board = world.board(int(world.states[0]))
        if board is None or len(board.states) < len(world.states):
            raise InputError("This level's states are not the cells of a grid. Use to_numpy().")
        cells = np.full((len(world.action_counts), *numbers.shape[1:]), np.nan)
        cells[self._states] = numbers
        return cells[board.states.reshape(board.shape)]

    def to_dict(self) -> dict[str, T]:
        return {name: entry for block in self.blocks() for name, entry in block.items()}


def with_dicts(report: Mapping[str, Any]) -> dict[str, Any]:
    return {k: part.to_dict() if isinstance(part, ByState) else part for k, part in report.items()}


def finite(x: float) -> float | None:
    """A number that is not finite is None, as it is null in the JSON."""
    return x if math.isfinite(x) else None


def _listed(numbers: Floats | Ints) -> Any:
    known = np.isfinite(numbers)
    return (numbers if known.all() else np.where(known, numbers, np.array(None))).tolist()


def _acting(world: World) -> Ints:
    return world.states[world.action_counts[world.states] > 0]


def state_values(world: World, v: Floats) -> ByState[float]:
    return ByState(world, world.states, lambda states: _listed(v[states]), v)


def action_values(world: World, q: Floats | Ints) -> ByState[dict[str, Any]]:
    def entries(states: Ints) -> Iterable[dict[str, Any]]:
        return map(dict, map(zip, map(world.actions, states.tolist()), _listed(q[states])))

    return ByState(world, _acting(world), entries, q)


def action_lists(world: World, marked: Bools) -> ByState[list[str]]:
    def entries(states: Ints) -> Iterable[list[str]]:
        actions = map(world.actions, states.tolist())
        return map(list, map(compress, actions, marked[states].tolist()))

    return ByState(world, _acting(world), entries)
