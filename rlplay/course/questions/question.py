"""A pencil-and-paper question, and what the makers of questions share."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rlplay.core.equation import Equation, worked
from rlplay.core.numbers import short
from rlplay.lab.session import Session

Rows = Sequence[Sequence[str]]  # a table, whose first row is its head

PRECISION = "to 2 decimal places"
TOLERANCE = 0.005 + 1e-9  # so a half may be rounded either way


class Figure(NamedTuple):
    """A session, and the playground's view of it that goes with a question."""

    session: Session
    view: str
    title: str
    legend: str
    cursor: int | None = None


@dataclass(frozen=True, kw_only=True)
class Question:
    """Its words and `given` are enough to answer it. The figures only illustrate them."""

    story: str
    ask: str
    given: Sequence[Rows]
    answer: float  # or an index into `choices`
    working: Sequence[Equation]
    mistakes: Mapping[str, float]  # "That is what you get if you …", and what you get
    before: Figure
    after: Figure
    choices: Sequence[str] = ()
    is_chance: bool = False

    @property
    def solution(self) -> str:
        return self.show(self.answer)

    @property
    def wrong_answers(self) -> dict[str, float]:
        """The mistakes that change the answer: forgetting γ does not, if γ is 1."""
        return {mistake: x for mistake, x in self.mistakes.items() if not agree(x, self.answer)}

    @property
    def lines(self) -> list[tuple[str, Equation]]:
        """The working, each line with its lead. Only the last can store a number."""
        *steps, last = self.working
        return [*((f"{step.name} = ", step) for step in steps), (last.lead, last)]

    def show(self, value: float) -> str:
        return self.choices[int(value)] if self.choices else short(value)


def agree(x: float, y: float) -> bool:
    return abs(x - y) <= TOLERANCE


def written(
    name: str, rule: str, template: str, numbers: Iterable[float], value: float
) -> Equation:
    """A step towards an update. Its numbers are short, so they need no search for digits."""
    return worked(name, rule, template, lambda *_: value, list(numbers), value)


def maximum(name: str, numbers: Sequence[float], value: float, rule: str = "") -> Equation:
    return written(name, rule, f"max({', '.join(['{}'] * len(numbers))})", numbers, value)


def row(*cells: str | float) -> list[str]:
    return [cell if isinstance(cell, str) else short(cell) for cell in cells]


def sides(equation: Equation) -> list[str]:
    """The rule, the working and the result, without any that says nothing new."""
    return list(dict.fromkeys(filter(None, (equation.rule, equation.working, equation.result))))
