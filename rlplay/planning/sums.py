"""The Bellman sums of one state, written out."""

import math
from collections.abc import Callable, Iterator
from itertools import chain

import numpy as np

from rlplay.core.equation import Equation, worked
from rlplay.core.mdp import Mdp, outcomes
from rlplay.core.numbers import short
from rlplay.planning.bellman import Bellman
from rlplay.planning.planners import Sweep

MOST_TERMS = 20  # that are written out in one sum


def _merged(mdp: Mdp, s: int, a: int) -> list[tuple[float, float, int]]:
    """T, R and s' of each outcome, with -1 for the end. Those with the same s' and R are merged."""
    chances: dict[tuple[int, float], float] = {}
    for k in outcomes(mdp, s, a):
        key = -1 if mdp.done[k] else int(mdp.to[k]), float(mdp.reward[k])
        chances[key] = chances.get(key, 0.0) + float(mdp.prob[k])
    return [(p, r, to) for (to, r), p in chances.items() if p]


def _terms(sweep: Sweep, s: int, a: int) -> list[tuple[float, float, float]]:
    """T, R and V(s') of each outcome."""

    def value(to: int) -> float:
        return float((sweep.v if sweep.in_place and to < s else sweep.before)[to])

    return [(p, r, 0.0 if to < 0 else value(to)) for p, r, to in _merged(sweep.model.mdp, s, a)]


def policy_equation(chain: Bellman, s: int, name: Callable[[int], str]) -> str:
    """V(s) in terms of other values. `chain` is the model under a policy."""
    terms, gamma = _merged(chain.mdp, s, 0), short(chain.gamma)
    written = [
        f"{short(p)}·({short(r)} + {gamma}·{'0' if to < 0 else f'V({name(to)})'})"
        for p, r, to in terms[:MOST_TERMS]
    ]
    return " + ".join(written + ["…"] * (len(terms) > MOST_TERMS))


def average_sum(sweep: Sweep, s: int) -> Equation:
    """V(s) from the sums of a policy's several actions."""
    assert sweep.pi is not None
    actions = counted_actions(sweep, s)
    numbers = [float(x[s, a]) for a in actions for x in (sweep.pi, sweep.q)]
    template = " + ".join(["{}·{}"] * len(actions))
    return worked("V", "Σ π·Q", template, _products, numbers, float(sweep.v[s]))


def _products(*x: float) -> float:
    return math.fsum(x[i] * x[i + 1] for i in range(0, len(x), 2))


def action_sums(sweep: Sweep, s: int, a: int, name: str) -> Iterator[Equation]:
    """Q(s,a) in this sweep, from the lecture's full form down to the shortest."""
    terms, gamma, value = _terms(sweep, s, a), sweep.model.gamma, float(sweep.q[s, a])

    def full(*x: float) -> float:
        return math.fsum(x[i] * (x[i + 1] + x[i + 2] * x[i + 3]) for i in range(0, len(x), 4))

    def factored(r: float, g: float, *x: float) -> float:
        return r + g * _products(*x)

    reward = math.fsum(p * r for p, r, _ in terms)
    if len(terms) <= MOST_TERMS:
        numbers = list(chain.from_iterable((p, r, gamma, v) for p, r, v in terms))
        template = " + ".join(["{}·({} + {}·{})"] * len(terms))
        yield worked(name, "Σ T·(R + γ·V)", template, full, numbers, value)
        numbers = [reward, gamma, *chain.from_iterable((p, v) for p, _, v in terms)]
        template = "{} + {}·(" + " + ".join(["{}·{}"] * len(terms)) + ")"
        yield worked(name, "Σ T·R + γ·Σ T·V", template, factored, numbers, value)
    numbers = [reward, gamma, math.fsum(p * v for p, _, v in terms)]
    yield worked(name, "Σ T·R + γ·Σ T·V", "{} + {}·{}", lambda r, g, v: r + g * v, numbers, value)


def has_only_zeros(sweep: Sweep, s: int, a: int) -> bool:
    """Whether every R and V(s') in the sum is 0. Terms that cancel are still worth showing."""
    return not any(r or v for _, r, v in _terms(sweep, s, a))


def counted_actions(sweep: Sweep, s: int) -> list[int]:
    """The actions whose sums went into V(s)."""
    if sweep.pi is None:
        return list(range(sweep.model.mdp.action_counts[s]))
    return [int(a) for a in np.flatnonzero(sweep.pi[s])]
