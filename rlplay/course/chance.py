"""Seeded draws for generating worlds and questions."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from rlplay.core.rng import Rng

T = TypeVar("T")


def pick(rng: Rng, among: Sequence[T]) -> T:
    return among[rng.below(len(among))]


def between(rng: Rng, low: int, high: int) -> int:
    return pick(rng, range(low, high + 1))


def shuffled(rng: Rng, items: Iterable[T]) -> list[T]:
    return sorted(items, key=lambda _: rng.random())
