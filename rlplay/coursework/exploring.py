"""Checks of an ε-greedy `act`. They use the agent's own Q, so a wrong update costs nothing here."""

import math
from collections import Counter
from collections.abc import Iterator
from functools import partial
from random import Random

from rlplay.coursework.check import Answer, Check, Script, close, listed, slip_line

ACTIONS = ["north", "east", "south"]
CHOICES, GREEDY_CHOICES = 3000, 200
EPSILONS = (0.2, 0.6, 1.0)
FALSE_ALARM = 1e-9  # the chance, at most, that right code puts one share outside the margin


def _script(rule: str, epsilon: float, rewards: list[float], times: int) -> Script:
    """A terminal step for each action sets its Q."""
    features = {"S": {a: {a: 1.0} for a in ACTIONS}} if rule == "linear-q" else None
    before = ["R", "east", 0.0] if rule == "sarsa" else []  # it may choose inside `learn`
    return [
        ("create", {"gamma": 0.8, "alpha": 0.5, "epsilon": epsilon}, features),
        *(("step", "S", ACTIONS, a, r, "end", []) for a, r in zip(ACTIONS, rewards, strict=True)),
        ("act", "R" if before else "S", ACTIONS, 1, []),
        ("read", "q", [("S", a) for a in ACTIONS]),
        ("act", "S", ACTIONS, times, before),
    ]


def _fault(epsilon: float, values: list[float], chosen: list[str]) -> str | None:
    q, counts = dict(zip(ACTIONS, values, strict=True)), Counter(chosen)
    best, worst = ([a for a in q if close(q[a], f(values))] for f in (max, min))
    if best == worst:
        return "Q is the same for every action after different rewards. Write learn first."
    yours = [counts[a] / len(chosen) for a in q]

    def shares(epsilon: float, greedy: list[str] = best, among: list[str] = ACTIONS) -> list[float]:
        """Ties may be broken in any way, so the greedy share is divided as the student's is."""
        drawn = {a: epsilon * (a in among) / len(among) for a in q}
        extra = {a: max(counts[a] / len(chosen) - drawn[a], 1e-9) * (a in greedy) for a in q}
        return [drawn[a] + (1 - epsilon) * extra[a] / sum(extra.values()) for a in q]

    def gap(expected: list[float]) -> float:
        return max(abs(x - y) for x, y in zip(yours, expected, strict=True))

    def in_words(parts: list[float]) -> str:
        return ", ".join(f"{a} {x:.0%}" for a, x in zip(q, parts, strict=True))

    margin = math.sqrt(math.log(2 / FALSE_ALARM) / (2 * len(chosen)))  # Hoeffding's inequality
    if gap(shares(epsilon)) <= (margin if epsilon else 1e-6):
        return None
    slips = {
        "never explore": shares(0),
        "swap ε and 1 - ε": shares(1 - epsilon),
        "always move at random": shares(1),
        "use a fixed ε of 0.1, not the one given": shares(0.1),
        "leave the best action out of the random move": shares(
            epsilon, among=[a for a in q if a not in best]
        ),
        "take the lowest Q, not the highest": shares(epsilon, worst),
    }
    if max(values) < 0:
        slips["start the best Q at 0, so that no negative Q beats it"] = shares(
            epsilon, ACTIONS[:1]
        )
    slip = min(slips, key=lambda how: gap(slips[how]))
    return (
        f"With ε = {epsilon:g} and Q of {listed(q.items())}, it chose {len(chosen):,} times.\n"
        f"Right:  {in_words(shares(epsilon))}{f', each within {margin:.0%}' * bool(epsilon)}\n"
        f"Yours:  {in_words(yours)}\n{slip_line(slip if gap(slips[slip]) <= margin else None)}"
    )


def _judge(epsilons: tuple[float, ...], answers: list[Answer]) -> str | None:
    size = len(ACTIONS) + 3
    trials = zip(epsilons, answers[size - 2 :: size], answers[size - 1 :: size], strict=True)
    return next(filter(None, (_fault(e, q.numbers, x.actions) for e, q, x in trials)), None)


def exploring_checks(rule: str, rng: Random) -> Iterator[Check]:
    greedy = [[2.0, 6.0, 4.0], [-6.0, -4.0, -2.0], [8.0, -2.0, 4.0], [-2.0, 4.0, 4.0]]
    script = [x for rewards in greedy for x in _script(rule, 0.0, rewards, GREEDY_CHOICES)]
    yield Check("greedy choices", script, partial(_judge, (0.0,) * len(greedy)))
    script = [
        x for e in EPSILONS for x in _script(rule, e, rng.sample([-2.0, 2.0, 6.0], 3), CHOICES)
    ]
    yield Check("exploring", script, partial(_judge, EPSILONS))
