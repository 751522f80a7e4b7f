"""Checks of UCB's `choose`. The scores are close together, so that any slip changes the choice."""

from collections.abc import Callable, Iterator
from functools import partial
from math import inf, log, log2, log10, sqrt
from random import Random
from typing import NamedTuple

from rlplay.coursework.check import Answer, Check, close, likeliest, number, slip_line

ARMS = ("left", "middle", "right")
CHOICES = 80  # in each check
# The scores are nearly even at these shares of c. Those other than 1 tell the slips apart.
SHARES = (1, 1, 1, 0.1, 0.3, 0.55, 1.3)

Bonus = Callable[[float, int, int], float]  # of c, t and N


def _bonus(c: float, t: int, n: int) -> float:
    return c * sqrt(log(t) / n)


SLIPS: dict[str, Bonus] = {
    "leave out the bonus": lambda c, t, n: 0,
    "leave out c": lambda c, t, n: _bonus(1, t, n),
    "use a fixed c of 2, not the one given": lambda c, t, n: _bonus(2, t, n),
    "put c under the root": lambda c, t, n: _bonus(sqrt(c), t, n),
    "put a 2 under the root": lambda c, t, n: _bonus(c * sqrt(2), t, n),
    "leave out the root": lambda c, t, n: c * log(t) / n,
    "leave N outside the root": lambda c, t, n: c * sqrt(log(t)) / n,
    "leave out the logarithm": lambda c, t, n: c * sqrt(t / n),
    "take the logarithm of t / N": lambda c, t, n: c * sqrt(log(t / n)),
    "use log₁₀, not ln": lambda c, t, n: c * sqrt(log10(t) / n),
    "use log₂, not ln": lambda c, t, n: c * sqrt(log2(t) / n),
    "add 1 to N": lambda c, t, n: _bonus(c, t, n + 1),
    "use the number of actions as t": lambda c, t, n: _bonus(c, len(ARMS), n),
    "subtract the bonus": lambda c, t, n: -_bonus(c, t, n),
}


class Choice(NamedTuple):
    q: dict[str, float]
    n: dict[str, int]
    c: float

    def scores(self, bonus: Bonus = _bonus) -> dict[str, float]:
        t = sum(self.n.values())
        return {a: self.q[a] + bonus(self.c, t, n) if n else inf for a, n in self.n.items()}

    def best(self, bonus: Bonus = _bonus) -> list[str]:
        scores = self.scores(bonus)
        return [a for a in scores if close(scores[a], max(scores.values()))]

    def working(self) -> Iterator[str]:
        t = sum(self.n.values())
        for a, score in self.scores().items():
            formula = f"{number(self.q[a])} + {self.c:g}·√(ln {t} / {self.n[a]}) = {number(score)}"
            yield f"{a}: {formula if self.n[a] else 'not tried yet'}"


def _random_choices(rng: Random, level: float, cs: list[float], untried: bool) -> Iterator[Choice]:
    while True:
        n, c = dict(zip(ARMS, rng.sample(range(1, 20), 3), strict=True)), rng.choice(cs)
        t, even_at = sum(n.values()), c * rng.choice(SHARES)
        q = {a: round(level - _bonus(even_at, t, n[a]) + rng.uniform(-0.1, 0.1), 2) for a in ARMS}
        for a in rng.sample(ARMS, rng.randint(1, 3) * untried):
            q[a], n[a] = 0.0, 0
        choice = Choice(q, n, c)
        # Some books count the present step in t. Only choices that this does not change are used.
        if choice.best() == choice.best(lambda c, t, n: _bonus(c, t + 1, n)):
            yield choice


def _judge(choices: list[Choice], answers: list[Answer]) -> str | None:
    made = [(choice, x.actions[0]) for choice, x in zip(choices, answers, strict=True)]
    for choice, yours in made:
        if yours not in choice.best():
            slip: str | None = "do not try every action once first"
            if all(choice.n.values()):
                slip = likeliest(
                    (how for how in SLIPS if yours in choice.best(SLIPS[how])),
                    lambda how: sum(a in x.best(SLIPS[how]) for x, a in made),
                )
                if slip and not all(a in x.best(SLIPS[slip]) for x, a in made):
                    slip = None  # with three actions, many slips fit one choice by chance
            scores = "\n        ".join(choice.working())
            return (
                f"Scores: {scores}\nRight:  {' or '.join(choice.best())}\nYours:  {yours}\n"
                + slip_line(slip)
            )
    return None


def ucb_checks(rng: Random) -> Iterator[Check]:
    for name, level, cs in (
        ("the highest bound", 6, [5.0]),
        ("untried actions", 50, [5.0]),
        ("negative values", -5, [5.0]),
        ("several c", 6, [0.0, 0.5, 1.0, 3.0]),
    ):
        source = _random_choices(rng, level, cs, name == "untried actions")
        choices = [next(source) for _ in range(CHOICES)]
        yield Check(name, [("choose", *x) for x in choices], partial(_judge, choices))
