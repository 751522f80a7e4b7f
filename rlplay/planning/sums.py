"""The Bellman sums of one state, written out."""

import math
from collections.abc import Iterator
from itertools import chain

import numpy as np

from rlplay.core.equation import Equation, worked
from rlplay.core.mdp import outcomes
from rlplay.planning.planners import Sweep


def _terms(sweep: Sweep, s: int, a: int) -> list[tuple[float, float, float]]:
    """T, R and V(s') of each outcome. Outcomes with the same s' and R are merged."""
    mdp = sweep.model.mdp
    chances: dict[tuple[int, float], float] = {}
    for k in outcomes(mdp, s, a):
        key = -1 if mdp.done[k] else int(mdp.to[k]), float(mdp.reward[k])
        chances[key] = chances.get(key, 0.0) + float(mdp.prob[k])
    return [
        (p, r, 0.0 if to < 0 else float(sweep.before[to])) for (to, r), p in chances.items() if p
    ]


def action_sums(sweep: Sweep, s: int, a: int, name: str) -> Iterator[Equation]:
    """Q(s,a) in this sweep, from the lecture's full form down to the shortest."""
    terms, gamma, value = _terms(sweep, s, a), sweep.model.gamma, float(sweep.q[s, a])

    def full(*x: float) -> float:
        return math.fsum(x[i] * (x[i + 1] + x[i + 2] * x[i + 3]) for i in range(0, len(x), 4))

    def factored(r: float, g: float, *x: float) -> float:
        return r + g * math.fsum(x[i] * x[i + 1] for i in range(0, len(x), 2))

    reward = math.fsum(p * r for p, r, _ in terms)
    if len(terms) <= 20:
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
