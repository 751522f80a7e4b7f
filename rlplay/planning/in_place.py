"""Value iteration for large MDPs: in place, from below, and outwards from the ends.

A value then crosses the whole MDP in one sweep. Each action's self-loop is solved in closed form,
and a state is backed up again only when one of its successors has moved.
"""

import math
from typing import NamedTuple

import numpy as np

from rlplay.core.arrays import Bools, Floats, Ints
from rlplay.core.kernel import compiled, kernel
from rlplay.core.mdp import Mdp
from rlplay.planning.policy_iteration import Problem

TOLERANCE = 1e-8
MOST_SWEEPS = 5000  # past this, policy iteration is quicker
MOST_SWEEPS_OF_A_CHAIN = 300  # which needs only one linear solve


class Sweeper(NamedTuple):
    mdp: Mdp
    gamma: float
    allowed: Bools
    may_rest: Bools
    order: Ints
    v: Floats


@kernel
def _sweep(w: Sweeper) -> float:
    mdp, largest = w.mdp, 0.0
    for s in w.order:
        best = 0.0 if w.may_rest[s] else -math.inf
        for a in range(mdp.choices[s]):
            if w.allowed[s, a]:
                total, stay = 0.0, 0.0
                for k in range(mdp.first[s * mdp.width + a], mdp.first[s * mdp.width + a + 1]):
                    total += mdp.prob[k] * mdp.reward[k]
                    if not mdp.done[k]:
                        if mdp.to[k] == s:
                            stay += mdp.prob[k]
                        else:
                            total += w.gamma * mdp.prob[k] * w.v[mdp.to[k]]
                if w.gamma * stay < 1 - 1e-14:
                    best = max(best, total / (1 - w.gamma * stay))
        if best > -math.inf:
            largest = max(largest, abs(best - w.v[s]))
            w.v[s] = best
    return largest


def sweep_in_place(problem: Problem) -> tuple[Floats, int, bool]:
    """Values, the number of sweeps, and whether they settled."""
    model = problem.graph.model
    found = problem.graph.can_end()
    acts = np.asarray(problem.allowed.any(axis=1))
    order = np.append(found.order, np.flatnonzero(~found.states))
    if model.gamma < 1:
        worst = min(0.0, float(np.nanmax(model.reward[acts], axis=1).min()))
        floor, enough = worst / (1 - model.gamma), TOLERANCE * (1 - model.gamma)
    else:  # nothing bounds the error, so go on until only rounding is left
        floor, enough = -1e6 * float(np.abs(model.mdp.reward).max()), 1e-13
    v = np.where(acts, floor, 0.0)
    sweeper = Sweeper(
        model.mdp, model.gamma, problem.allowed, problem.may_rest, order[acts[order]], v
    )
    sweep = compiled(_sweep, (sweeper,))
    most = MOST_SWEEPS if model.mdp.width > 1 else MOST_SWEEPS_OF_A_CHAIN
    for count in range(1, most + 1):
        if sweep(sweeper) <= max(enough, 1e-15 * np.abs(v).max()):
            return v, count, True
    return v, most, False
