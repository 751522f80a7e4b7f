"""What a check is: calls to make in the student's process, and a judge of the answers."""

import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import msgspec

Script = list[tuple[Any, ...]]  # each is the name of a method of `child.Calls`, and its arguments


class Answer(msgspec.Struct):
    actions: list[str] = []
    numbers: list[float] = []
    features: list[dict[str, float]] = []


class Check(NamedTuple):
    name: str
    script: Script
    judge: Callable[[list[Answer]], str | None]  # says what is wrong, if anything


def close(x: float, y: float) -> bool:
    """Wide enough for 32-bit floats."""
    return math.isclose(x, y, rel_tol=1e-5, abs_tol=1e-4)


def number(x: float) -> str:
    return f"{round(x, 5) + 0.0:.9g}"


def term(x: float) -> str:
    return f"({number(x)})" if x < 0 else number(x)


def listed(pairs: Iterable[tuple[str, float]]) -> str:
    return ", ".join(f"{name} = {number(x)}" for name, x in pairs)


def likeliest(slips: Iterable[str], times_it_fits: Callable[[str], int]) -> str | None:
    """Several slips may give one wrong answer. The student's other answers tell them apart."""
    return max(slips, key=times_it_fits, default=None)


def slip_line(slip: str | None) -> str:
    return f"You get this if you {slip}." if slip else "No common slip gives this."
