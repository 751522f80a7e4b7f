"""Turns Gymnasium's spaces into a list of actions, and its observations into numbered states."""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rlplay.core.arrays import Floats, Ints
from rlplay.core.errors import InputError
from rlplay.core.picture import Axis
from rlplay.worlds.gym_source import import_gymnasium
from rlplay.worlds.simulated import MOST_STATES, TEMPORARY

MOST_ACTIONS, MOST_NUMBERS = 256, 2500
NO_BOUND = 1e9  # some environments give the largest float in place of infinity
NAMED_NUMBERS = 4


def whole_ranges(space: Any) -> list[range] | None:
    """The values of each of its numbers, if it is made only of discrete parts."""
    spaces = import_gymnasium().spaces
    if isinstance(space, spaces.Discrete):
        return [range(int(space.start), int(space.start) + int(space.n))]
    if isinstance(space, spaces.MultiDiscrete):
        pairs = zip(space.start.ravel().tolist(), space.nvec.ravel().tolist(), strict=True)
        return [range(start, start + n) for start, n in pairs]
    if isinstance(space, spaces.MultiBinary):
        return [range(2)] * math.prod(space.shape)
    if isinstance(space, spaces.Tuple | spaces.Dict):
        parts = [*map(whole_ranges, space.values() if isinstance(space, spaces.Dict) else space)]
        return None if None in parts else [values for part in parts for values in part or ()]
    return None


def list_actions(space: Any, title: str) -> dict[str, Any]:
    """Each action by its name, which is its number or numbers."""
    ranges = whole_ranges(space)
    if ranges is None or space.shape is None:
        is_box = isinstance(space, import_gymnasium().spaces.Box)
        kind = "continuous actions" if is_box else f"a {type(space).__name__} of actions"
        raise InputError(
            f"{title} has {kind}. The learners here choose from a list, so they need actions "
            "that are Discrete, MultiDiscrete or MultiBinary."
        )
    if math.prod(map(len, ranges)) > MOST_ACTIONS:
        raise InputError(f"{title} has more actions than the limit of {MOST_ACTIONS}.")
    return {
        ",".join(map(str, a)): np.array(a, space.dtype).reshape(space.shape)
        if space.shape
        else a[0]
        for a in product(*ranges)
    }


def _whole_numbers(space: Any, observation: Any) -> list[int]:
    if space.shape is not None:
        return list(np.ravel(observation).tolist())
    keys = space.keys() if hasattr(space, "keys") else range(len(space))
    return [x for key in keys for x in _whole_numbers(space[key], observation[key])]


def _from_whole_numbers(space: Any, numbers: Iterator[float]) -> Any:
    if space.shape == ():
        return int(next(numbers))
    if space.shape is not None:
        return np.fromiter(numbers, space.dtype, math.prod(space.shape)).reshape(space.shape)
    if hasattr(space, "keys"):
        return {key: _from_whole_numbers(part, numbers) for key, part in space.items()}
    return tuple(_from_whole_numbers(part, numbers) for part in space)


class Reader:
    """Gives an observation as a row of numbers."""

    def __init__(self, space: Any, title: str) -> None:
        spaces, ranges = import_gymnasium().spaces, whole_ranges(space)
        self.space, self.is_box = space, isinstance(space, spaces.Box)
        # If there are few enough states to count.
        self.ranges = ranges if ranges and math.prod(map(len, ranges)) <= MOST_STATES else None
        if self.ranges:
            return
        if not space.is_np_flattenable or not spaces.flatdim(space):
            raise InputError(f"An observation of {title} is not a fixed number of numbers.")
        if (size := spaces.flatdim(space)) > MOST_NUMBERS:
            raise InputError(
                f"An observation of {title} has {size:,} numbers, and the limit is "
                f"{MOST_NUMBERS:,}. Make it smaller with a wrapper, such as ResizeObservation."
            )

    def __call__(self, observation: Any) -> Floats:
        if self.ranges:
            observation = _whole_numbers(self.space, observation)
            if not all(
                int(x) in values for x, values in zip(observation, self.ranges, strict=True)
            ):
                raise ValueError(f"its observation {observation} is not in {self.space}")
        elif not self.is_box:
            observation = import_gymnasium().spaces.flatten(self.space, observation)
        return np.array(observation, float).ravel()

    def as_given(self, numbers: Floats) -> Any:
        """A new copy of the observation that was read as these numbers."""
        if self.ranges:
            return _from_whole_numbers(self.space, iter(numbers.tolist()))
        if self.is_box:
            return numbers.astype(self.space.dtype).reshape(self.space.shape)
        return import_gymnasium().spaces.unflatten(self.space, numbers.copy())

    def bounds(self) -> tuple[Floats, Floats]:
        if self.ranges:
            low, high = np.array([(values[0], values[-1]) for values in self.ranges], float).T
            return low, high
        box = import_gymnasium().spaces.flatten_space(self.space)
        return box.low.astype(float), box.high.astype(float)

    def axes(self, names: Sequence[str], seen: Floats) -> tuple[Axis, ...]:
        """Where the space gives no bound, the largest size in `seen` does, rounded up."""
        size = np.abs(seen).max(axis=0)
        size[size == 0] = 1
        unit = 10 ** np.floor(np.log10(size))
        size, (low, high) = np.ceil(size / unit) * unit, self.bounds()
        low, high = np.where(low > -NO_BOUND, low, -size), np.where(high < NO_BOUND, high, size)
        high = np.where(high > low, high, low + 1)
        names = names or [f"obs[{i}]" for i in range(len(low))]
        return tuple(map(Axis, names, low.tolist(), high.tolist()))


class Counted(NamedTuple):
    """Each state has a number of its own, and a Discrete one that starts at 0 keeps its number."""

    first: tuple[int, ...]
    shape: tuple[int, ...]

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def is_sound(self) -> bool:
        return True

    def number(self, state: Floats) -> int:
        s = 0
        for x, first, n in zip(state.tolist(), self.first, self.shape, strict=True):
            s = s * n + int(x) - first
        return s

    def name(self, s: int) -> str:
        return ",".join(map(str, np.add(np.unravel_index(s, self.shape), self.first)))


class Rows(NamedTuple):
    """For a network. Each state is lent a row of inputs, where an axis goes from -1 to 1."""

    middle: Floats
    half: Floats
    turn: Ints
    points: Floats
    inputs: NDArray[np.float32]

    @classmethod
    def over(cls, axes: Sequence[Axis]) -> "Rows":
        low, high = np.array([(axis.low, axis.high) for axis in axes]).T
        points, turn = np.zeros((TEMPORARY, len(axes))), np.zeros(1, np.int64)
        middle, half = (high + low) / 2, (high - low) / 2
        return cls(middle, half, turn, points, points.astype(np.float32))

    @property
    def size(self) -> int:
        return TEMPORARY

    def is_sound(self) -> bool:
        return bool(np.isfinite(self.inputs).all())

    def number(self, state: Floats) -> int:
        self.turn[0] = s = (self.turn.item(0) + 1) % TEMPORARY
        self.points[s], self.inputs[s] = state, (state - self.middle) / self.half
        return s

    def name(self, s: int) -> str:
        numbers = self.points[s].tolist()
        if len(numbers) > NAMED_NUMBERS:
            return f"({numbers[0]:.2g},{numbers[1]:.2g},…)"
        return f"({','.join(f'{x:.2g}' if abs(x) < 10 else f'{x:.0f}' for x in numbers)})"
