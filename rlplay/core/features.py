"""What a learner with no table sees of a state: named features, or a network's inputs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rlplay.core.arrays import Bools, Floats, Ints, read_only
from rlplay.core.errors import InputError, unknown

MOST_STATES = 100_000
MOST_INPUT_NUMBERS = 200 * 200 * 400


class Feature(NamedTuple):
    name: str
    about: str
    family: str = ""  # a name for several at once
    weights: int = 1  # an indicator, such as one-hot, picks one of many
    label: Callable[[int], str] | None = None  # names those


@dataclass(frozen=True, eq=False)
class Features:
    """For (s, a), feature k is `value[s, a, k]`, and it multiplies weight `index[s, a, k]`."""

    features: tuple[Feature, ...]
    index: Ints
    value: Floats
    inputs: Callable[[], NDArray[Any]]  # [state, input], for a network
    usual: str  # the features that are on unless others are chosen
    first_weights: Floats | float = 0.0  # where learning starts

    @property
    def weights(self) -> int:
        return sum(feature.weights for feature in self.features)

    def weight_name(self, m: int) -> str:
        for feature in self.features:
            if m < feature.weights:
                return feature.label(m) if feature.label else feature.name
            m -= feature.weights
        raise IndexError(m)

    def select(self, chosen: str | None) -> Bools:
        """`bias+dot` turns those on; `-ghost` turns that one of the usual ones off."""
        words = (chosen or self.usual).split("+")
        on = self.select(None) if words[0].startswith("-") else np.zeros(len(self.features), bool)
        for word in words:
            named = [word.removeprefix("-") in (f.name, f.family) for f in self.features]
            if not any(named) and word != "none":
                raise unknown("feature", word, [feature.name for feature in self.features])
            on[named] = not word.startswith("-")
        return on


class FeatureColumn(NamedTuple):
    """A feature, with its numbers for each [state, action], or one number for them all."""

    feature: Feature
    value: Floats | float = 1.0
    pick: Ints | int = 0  # which of its own weights it multiplies


def action_column(actions: Sequence[str]) -> FeatureColumn:
    about = "A weight for each action, whatever the state. So all states look alike."
    feature = Feature("action", about, weights=len(actions), label=actions.__getitem__)
    return FeatureColumn(feature, pick=np.arange(len(actions)))


def fixed_features(
    columns: list[FeatureColumn],
    shape: tuple[int, int],
    axes: list[Ints],
    usual: str,
    first_weights: Floats | float = 0.0,
) -> Features:
    """For a world whose states can be listed. A network sees each axis one-hot."""
    if shape[0] > MOST_STATES:
        raise InputError(f"Features are limited to {MOST_STATES:,} cells or states. Use a table.")
    index, value, first_weight = [], [], 0
    for column in columns:
        index.append(np.broadcast_to(first_weight + column.pick, shape))
        value.append(np.broadcast_to(column.value, shape))
        first_weight += column.feature.weights
    starts = np.cumsum([0, *(axis.max() + 1 for axis in axes)])
    lit = np.stack(axes, axis=1) + starts[:-1]

    @cache
    def inputs() -> NDArray[np.float32]:
        if shape[0] * starts[-1] > MOST_INPUT_NUMBERS:
            raise InputError("This world is too large for a network: the limit is a 200x200 grid.")
        x = np.zeros((shape[0], starts[-1]), np.float32)
        x[np.arange(shape[0])[:, None], lit] = 1
        return read_only(x)

    return Features(
        tuple(column.feature for column in columns),
        read_only(np.stack(index, axis=2)),
        read_only(np.stack(value, axis=2, dtype=np.float64)),
        inputs,
        usual,
        first_weights,
    )
