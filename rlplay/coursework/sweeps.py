"""Checks of value iteration's `sweep`, on small random MDPs."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from random import Random
from statistics import fmean
from typing import NamedTuple

from rlplay.coursework.check import Answer, Check, close, likeliest, number, slip_line, term

CHANCES = ((1.0,), (0.8, 0.2), (0.25, 0.75), (0.5, 0.3, 0.2))
SWEEPS = 4  # for each γ

Outcome = tuple[float, str, float]
Values = dict[str, float]


class Sweep(NamedTuple):
    model: dict[str, dict[str, list[Outcome]]]
    v: Values
    gamma: float

    def result(
        self,
        worth: Callable[[float, float, float], float] | None = None,
        over_outcomes: Callable[[list[float]], float] = sum,
        over_actions: Callable[[list[float]], float] = max,
        in_place: bool = False,
        stays: bool = False,
    ) -> Values:
        """The right values, unless an argument changes a part of the rule."""
        worth = worth or (lambda p, r, x: p * (r + self.gamma * x))
        new = dict(self.v)
        v = new if in_place else self.v
        for s, actions in self.model.items():
            q = [
                over_outcomes([worth(p, r, v[s if stays else s2]) for p, s2, r in outcomes])
                for outcomes in actions.values()
            ]
            new[s] = over_actions(q) if q else 0.0
        return new

    def slips(self) -> dict[str, Values]:
        gamma, result = self.gamma, self.result
        return {
            "forget γ": result(lambda p, r, x: p * (r + x)),
            "use a fixed γ of 0.9, not the one given": result(lambda p, r, x: p * (r + 0.9 * x)),
            "multiply the reward by γ too": result(lambda p, r, x: p * gamma * (r + x)),
            "leave out the reward": result(lambda p, r, x: p * gamma * x),
            "leave out the probabilities": result(lambda p, r, x: r + gamma * x),
            "do not multiply the reward by its probability": result(
                lambda p, r, x: r + p * gamma * x
            ),
            "keep only the last outcome": result(over_outcomes=lambda terms: terms[-1]),
            "use the value of s, not of s'": result(stays=True),
            "start the max at 0, so that it is never negative": result(
                over_actions=lambda q: max(0.0, *q)
            ),
            "take the min, not the max": result(over_actions=min),
            "take the mean over the actions, not the max": result(over_actions=fmean),
            "add up the actions' values, and take no max": result(over_actions=sum),
            "use new values in the same sweep": result(in_place=True),
            "make no update": self.v,
        }

    def working(self, s: str) -> Iterator[str]:
        for a, outcomes in self.model[s].items():
            terms = " + ".join(
                f"{p:g}·({number(r)} + {self.gamma:g}·{term(self.v[s2])})" for p, s2, r in outcomes
            )
            q = sum(p * (r + self.gamma * self.v[s2]) for p, s2, r in outcomes)
            yield f"Q({s},{a}) = Σ p·(r + γ·V(s')) = {terms} = {number(q)}"
        why = "max Q = " if self.model[s] else ""
        yield f"V({s}) = {why}{number(self.result()[s])}{'' if why else ', since it is terminal'}"


def _random_sweep(rng: Random, numbers: range, gamma: float, terminal: int, sure: bool) -> Sweep:
    live, ends = list("ABCDE"), ["win", "loss"][:terminal]
    states = rng.sample(live + ends, len(live + ends))

    def outcomes() -> list[Outcome]:
        chances = rng.choice(CHANCES[:1] if sure else CHANCES)
        return [(p, rng.choice(states), float(rng.choice(numbers))) for p in chances]

    def actions(s: str) -> list[str]:
        return rng.sample(["north", "east", "south"], rng.randint(1, 3)) if s in live else []

    model = {s: {a: outcomes() for a in actions(s)} for s in states}
    return Sweep(model, {s: float(rng.choice(numbers) if s in live else 0) for s in states}, gamma)


def _values(sweeps: list[Sweep], answers: Iterable[Answer]) -> list[Values]:
    pairs = zip(sweeps, answers, strict=True)
    return [dict(zip(sweep.v, x.numbers, strict=True)) for sweep, x in pairs]


def _judge(sweeps: list[Sweep], answers: list[Answer]) -> str | None:
    results = _values(sweeps, answers[::2])

    def times_it_fits(how: str) -> int:
        pairs = zip(sweeps, results, strict=True)
        return sum(close(x, yours[s]) for one, yours in pairs for s, x in one.slips()[how].items())

    for sweep, yours, v in zip(sweeps, results, _values(sweeps, answers[1::2]), strict=True):
        for s, right in sweep.result().items():
            if not close(yours[s], right):
                slips = (how for how, x in sweep.slips().items() if close(x[s], yours[s]))
                working = "\n        ".join(sweep.working(s))
                return (
                    f"A sweep with γ = {sweep.gamma:g} gives {s} the wrong value.\n"
                    f"Right:  {working}\nYours:  V({s}) = {number(yours[s])}\n"
                    + slip_line(likeliest(slips, times_it_fits))
                )
        if v != sweep.v:
            return "sweep changed the v that it was given. Leave it, and return a new dict."
    return None


def sweep_checks(rng: Random) -> Iterator[Check]:
    gains, losses, both = range(1, 10), range(-9, 0), range(-9, 10)
    for name, numbers, gammas, terminal in (
        ("sure moves", gains, [0.8], 0),
        ("moves with several outcomes", gains, [0.8], 0),
        ("negative rewards", losses, [0.8], 0),
        ("terminal states", both, [0.8], 2),
        ("several γ", both, [0.3, 1.0, 0.0], 0),
    ):
        sweeps = [
            _random_sweep(rng, numbers, gamma, terminal, name == "sure moves")
            for gamma in gammas
            for _ in range(SWEEPS)
        ]
        yield Check(name, [("sweep", *x) for x in sweeps], partial(_judge, sweeps))
