"""Arrays seen as mappings from the names of states, shaped like the JSON."""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar

from rlplay.core.arrays import Bools, Floats, Ints
from rlplay.core.world import World

T = TypeVar("T")


class ByState(Mapping[str, T]):
    """Names a million states only if asked for all of them."""

    def __init__(self, world: World, states: Ints, entry: Callable[[int], T]) -> None:
        self._world, self._states, self._entry = world, states, entry

    def __getitem__(self, name: str) -> T:
        s = self._world.find(name) if isinstance(name, str) else None
        if s is None or s not in self._states[self._states.searchsorted(s) :][:1]:
            raise KeyError(name)
        return self._entry(s)

    def __iter__(self) -> Iterator[str]:
        return map(self._world.name, self._states.tolist())

    def __len__(self) -> int:
        return len(self._states)

    def __repr__(self) -> str:
        return repr(self.to_dict()) if len(self) <= 1000 else f"<{len(self):,} states>"

    def to_dict(self) -> dict[str, T]:
        return dict(zip(self, map(self._entry, self._states.tolist()), strict=True))


def finite(x: float) -> Any:
    """A number that is not finite is None, as it is null in the JSON."""
    return x if math.isfinite(x) else None


def _acting(world: World) -> Ints:
    return world.states[world.choices[world.states] > 0]


def state_values(world: World, v: Floats) -> ByState[float]:
    return ByState(world, world.states, lambda s: finite(v.item(s)))


def action_values(world: World, q: Floats | Ints) -> ByState[dict[str, Any]]:
    def entry(s: int) -> dict[str, Any]:
        return dict(zip(world.actions(s), map(finite, q[s].tolist()), strict=False))

    return ByState(world, _acting(world), entry)


def action_lists(world: World, marked: Bools) -> ByState[list[str]]:
    def entry(s: int) -> list[str]:
        return [name for name, on in zip(world.actions(s), marked[s].tolist(), strict=False) if on]

    return ByState(world, _acting(world), entry)
