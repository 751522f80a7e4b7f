"""Kinds of update that several learners record, and how each is written as an equation."""

from typing import Any, NamedTuple

from rlplay.core.equation import Equation, worked
from rlplay.core.step import NONE


def towards_sample(old: float, alpha: float, r: float, gamma: float, future: float) -> float:
    return (1 - alpha) * old + alpha * (r + gamma * future)


def by_share(old: float, alpha: float, delta: float, share: float) -> float:
    return old + alpha * delta * share


def estimate_name(learner: Any, letter: str, update: Any) -> str:
    """Such as V(B1) or Q(B1,→)."""
    if letter == "V":
        return f"V({learner.spec.names.name(update.s)})"
    return str(learner.pair_name(letter, update.s, update.a))


class SampleUpdate(NamedTuple):
    """An estimate moves towards r + γ·future. The learner's `future` says what that is."""

    s: int
    a: int
    s2: int  # NONE after a terminal step
    a2: int  # NONE unless the rule looks at one next action
    old: float
    alpha: float
    r: float
    gamma: float
    future: float
    new: float

    def equation(self, learner: Any) -> Equation:
        return self.written(learner, learner.letter, learner.future)

    def written(self, learner: Any, letter: str, future: str) -> Equation:
        names = learner.spec.names
        rule, template = f"(1 - α)·{letter} + α·r", "(1 - {1})·{0} + {1}·{2}"
        if self.s2 != NONE:
            a2 = "" if self.a2 == NONE else names.symbol(self.s2, self.a2)
            future = future.format(s2=names.name(self.s2), a2=a2)
            rule = f"(1 - α)·{letter} + α·(r + γ·{future})"
            template = "(1 - {1})·{0} + {1}·({2} + {3}·{4})"
        name = estimate_name(learner, letter, self)
        numbers = self.old, self.alpha, self.r, self.gamma, self.future
        return worked(name, rule, template, towards_sample, numbers, self.new)


class ReturnUpdate(NamedTuple):
    """An estimate moves towards a return G of several steps."""

    s: int
    a: int
    old: float
    alpha: float
    g: float
    new: float

    def equation(self, learner: Any) -> Equation:
        return worked(
            estimate_name(learner, learner.letter, self),
            f"(1 - α)·{learner.letter} + α·G",
            "(1 - {1})·{0} + {1}·{2}",
            lambda old, alpha, g: (1 - alpha) * old + alpha * g,
            (self.old, self.alpha, self.g),
            self.new,
        )
