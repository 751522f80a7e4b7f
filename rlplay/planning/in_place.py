"""Value iteration for large MDPs: in place, from below, and outwards from the ends.

A value then crosses the whole MDP in one sweep. Only the effect of slipping backwards is left,
and that is local. So a window moves outwards, and each part converges before the next uses it.
"""

from typing import NamedTuple

import numpy as np

from rlplay.core import progress
from rlplay.core.arrays import Bools, Floats, Ints
from rlplay.core.compiling import FEW_LOOPS, compilable, quickest
from rlplay.core.mdp import Mdp
from rlplay.planning.graph import Ints32
from rlplay.planning.policy_iteration import FiniteProblem

TOLERANCE = 1e-8
WINDOWS = 8  # the window holds this share of the states,
SWEEPS_IN_WINDOW = 24  # and each state is in it for at most this many sweeps
MOST_SWEEPS = 5000  # past this, policy iteration is quicker
MOST_SWEEPS_OF_A_CHAIN = 300  # which needs only one linear solve
SECONDS_PER_OUTCOME = 1e-7  # of a sweep, uncompiled
LEAST_SWEEPS = 30  # packing and sweeping seldom take less time than this many


class Packed(NamedTuple):
    """States in sweep order. An action is worth base + Σ weight·V(to), its self-loop solved."""

    actions: Ints32  # the index of each state's first action
    terms: Ints32  # the index of each action's first term in `weight` and `to`
    base: Floats
    weight: Floats
    to: Ints32
    least_value: Floats  # 0 for a state that may stay in a loop that pays nothing, and otherwise -∞
    v: Floats


@compilable
def _pack(mdp: Mdp, gamma: float, allowed: Bools, order: Ints, place: Ints, into: Packed) -> None:
    """Also sets V to the most that a state could earn if all its successors earned as much."""
    action = term = 0
    for i in range(len(order)):
        s, into.v[i] = order[i], into.least_value[i]
        for a in range(mdp.action_counts[s]):
            if not allowed[s, a]:
                continue
            first, reward, leave, to_others = term, 0.0, 1.0, 0.0
            for k in range(mdp.first[s * mdp.width + a], mdp.first[s * mdp.width + a + 1]):
                reward += mdp.prob[k] * mdp.reward[k]
                if mdp.to[k] == s and not mdp.done[k]:
                    leave -= gamma * mdp.prob[k]
                elif not mdp.done[k] and place[mdp.to[k]] >= 0:
                    into.weight[term], into.to[term] = gamma * mdp.prob[k], place[mdp.to[k]]
                    to_others += into.weight[term]
                    term += 1
            if leave < 1e-14:  # at γ = 1, an action that only stays here never ends the episode
                term = first
                continue
            for k in range(first, term):
                into.weight[k] /= leave
            into.v[i] = max(into.v[i], reward / max(leave - to_others, 1e-7))
            into.base[action], into.terms[action + 1] = reward / leave, term
            action += 1
        into.actions[i + 1] = action


@compilable
def _sweep(p: Packed, first: int, stop: int) -> float:
    """Returns the largest change."""
    largest, action = 0.0, int(p.actions[first])
    term = int(p.terms[action])
    for i in range(first, stop):
        best = p.least_value[i]
        while action < p.actions[i + 1]:
            q = p.base[action]
            action += 1
            while term < p.terms[action]:
                q += p.weight[term] * p.v[p.to[term]]
                term += 1
            best = q if q > best else best
        change = abs(best - p.v[i])
        largest = change if change > largest else largest
        p.v[i] = best
    return largest


def settled_change(gamma: float, v: Floats) -> float:
    """A sweep that changes no more has settled. At γ = 1, only rounding may be left."""
    return max(TOLERANCE * (1 - gamma), 1e-13, 1e-15 * float(np.abs(v).max()))


def _packed(problem: FiniteProblem, order: Ints, plain_seconds: float) -> Packed:
    model = problem.graph.model
    size, place = len(order), np.full(model.size, -1)
    place[order] = np.arange(size)
    pairs, outcomes = size * model.mdp.width, len(model.mdp.to)
    packed = Packed(
        np.zeros(size + 1, np.int32),
        np.zeros(pairs + 1, np.int32),
        np.empty(pairs),
        np.empty(outcomes),
        np.empty(outcomes, np.int32),
        np.where(problem.may_stay[order], 0.0, -np.inf),
        np.empty(size),
    )
    args = model.mdp, model.gamma, problem.allowed, order, place, packed
    quickest(_pack, args, plain_seconds, FEW_LOOPS)(*args)
    return packed


def sweep_in_place(problem: FiniteProblem) -> tuple[Floats, int, bool]:
    """Values, the work done in whole sweeps, and whether they settled."""
    model, found = problem.graph.model, problem.graph.can_end
    acts = problem.allowed @ np.ones(model.mdp.width, bool)  # `any` is slow along a short axis
    can_end = found.order[acts[found.order]]
    cannot_end = np.flatnonzero(acts & ~found.states)
    order = np.append(cannot_end, can_end)  # nothing leads out of `cannot_end`, so it goes first
    plain_sweep = len(model.mdp.to) * SECONDS_PER_OUTCOME
    packed = _packed(problem, order, LEAST_SWEEPS * plain_sweep)
    v, size = packed.v, len(order)
    # Start from a lower bound: the least value from `_pack`, and a separate one for `cannot_end`.
    v[len(cannot_end) :] = v.min()
    v[: len(cannot_end)] = v[: len(cannot_end)].min(initial=0.0)

    most = size * (MOST_SWEEPS if model.mdp.width > 1 else MOST_SWEEPS_OF_A_CHAIN)
    window = max(SWEEPS_IN_WINDOW, size // WINDOWS)
    work = 0
    while work < most:
        plain_seconds = (LEAST_SWEEPS + work // size) * plain_sweep
        sweep = quickest(_sweep, (packed, 0, 0), plain_seconds, FEW_LOOPS)
        sweep(packed, 0, size)
        enough = settled_change(model.gamma, v)
        settled = sweep(packed, 0, size) <= enough
        work += 2 * size
        if settled:
            break
        front = 0
        while front < size + window:
            progress.report(f"Solving: sweep {work // size:,}")
            first, stop = max(0, front - window), min(size, front + 1)
            moved = sweep(packed, min(first, size), stop) > enough
            front += window // (SWEEPS_IN_WINDOW if moved else 2)
            work += stop - first
    values = np.zeros(model.size)
    values[order] = v
    return values, work // size, settled
