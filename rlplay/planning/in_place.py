"""Value iteration for large MDPs: in place, from below, and outwards from the best ends.

A value then crosses the whole MDP in one sweep. Only the effect of slipping backwards is left,
and that is local. So a window moves outwards, and each part converges before the next uses it.
"""

from typing import NamedTuple

import numpy as np

from rlplay.core import progress
from rlplay.core.arrays import Bools, Floats, Ints
from rlplay.core.compiling import FEW_LOOPS, compilable, quickest
from rlplay.core.mdp import Mdp
from rlplay.planning.best_first import best_first
from rlplay.planning.graph import Ints32
from rlplay.planning.policy_iteration import STAY, FiniteProblem

TOLERANCE = 1e-8
ROUNDING = 4e-16  # chances may sum to 1 plus this, and at γ = 1 a loop would then gain for ever
WINDOWS = 8  # the window holds this share of the states,
WINDOW_STEPS = 8  # and moves its own length in this many steps.
REPEATS = 5  # After each sweep of all actions, it sweeps only the best ones this many times.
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
    policy: Ints32  # the index of each state's best action, or STAY


@compilable
def _pack(mdp: Mdp, gamma: float, allowed: Bools, order: Ints, place: Ints32, into: Packed) -> None:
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
                to = place[mdp.to[k]]
                weight = gamma * mdp.prob[k] * ((to >= 0) & (not mdp.done[k]))
                leave -= weight * (to == i)
                # A term of 0 stays: loops of equal length are quicker than shorter ones.
                into.weight[term], into.to[term] = weight * (to != i), max(to, 0)
                to_others += into.weight[term]
                term += 1
            if leave < 1e-14:  # at γ = 1, an action that only stays here never ends the episode
                term = first
                continue
            leave += ROUNDING * (term > first + 1)
            for k in range(first, term):
                into.weight[k] /= leave
            into.v[i] = max(into.v[i], reward / max(leave - to_others, 1e-7))
            into.base[action], into.terms[action + 1] = reward / leave, term
            action += 1
        into.actions[i + 1] = action


@compilable
def _q(p: Packed, action: int) -> float:
    q: float = p.base[action]
    for term in range(p.terms[action], p.terms[action + 1]):
        q += p.weight[term] * p.v[p.to[term]]
    return q


@compilable
def _sweep(p: Packed, first: int, stop: int, enough: float) -> float:
    """Returns the largest change. If that is more than `enough`, it repeats the best actions."""
    largest = 0.0
    for i in range(first, stop):
        best, chosen = p.least_value[i], STAY
        for action in range(p.actions[i], p.actions[i + 1]):
            q = _q(p, action)
            chosen = action if q > best else chosen
            best = q if q > best else best
        change = abs(best - p.v[i])
        largest = change if change > largest else largest
        p.v[i], p.policy[i] = best, chosen
    for _ in range(REPEATS if largest > enough else 0):
        for i in range(first, stop):
            if p.policy[i] != STAY:
                p.v[i] = _q(p, p.policy[i])
    return largest


def settled_change(gamma: float, v: Floats) -> float:
    """A sweep that changes no more has settled. At γ = 1, only rounding may be left."""
    return max(TOLERANCE * (1 - gamma), 1e-13, 1e-15 * float(np.abs(v).max()))


def _packed(problem: FiniteProblem, order: Ints, plain_seconds: float) -> Packed:
    model = problem.graph.model
    size, place = len(order), np.full(model.size, -1, np.int32)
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
        np.empty(size, np.int32),
    )
    args = model.mdp, model.gamma, problem.allowed, order, place, packed
    quickest(_pack, args, plain_seconds, FEW_LOOPS)(*args)
    return packed


def sweep_in_place(problem: FiniteProblem) -> tuple[Floats, int, bool]:
    """Values, the work done in whole sweeps, and whether they settled."""
    model, (can_end, rough) = problem.graph.model, best_first(problem.graph)
    acts = problem.allowed @ np.ones(model.mdp.width, bool)  # `any` is slow along a short axis
    # Nothing leads out of the states that cannot end, so they go first.
    order = np.append(np.flatnonzero(acts & (rough == -np.inf)), can_end[acts[can_end]])
    plain_sweep = len(model.mdp.to) * SECONDS_PER_OUTCOME
    packed = _packed(problem, order, LEAST_SWEEPS * plain_sweep)
    v, size = packed.v, len(order)
    # Start from a lower bound. But where it is better never to end, an error fades only by γ.
    stays = (rough[order] < v) & (model.gamma < 1)
    v[~stays] = v.min()
    if stays.any():  # so these start from a bound that holds for most of them
        v[stays] = np.minimum(v[stays], np.quantile(v[stays], 0.05))

    most = size * (MOST_SWEEPS if model.mdp.width > 1 else MOST_SWEEPS_OF_A_CHAIN)
    window = max(WINDOW_STEPS, size if problem.graph.has_long_range_moves else size // WINDOWS)
    work = 0
    while work < most:
        plain_seconds = (LEAST_SWEEPS + work // size) * plain_sweep
        sweep = quickest(_sweep, (packed, 0, 0, 0.0), plain_seconds, FEW_LOOPS)
        change, enough = sweep(packed, 0, size, np.inf), settled_change(model.gamma, v)
        work += size
        if settled := change <= enough:
            break
        front = 0
        while front < size + window:
            progress.report(f"Solving: sweep {work // size:,}")
            first, stop = max(0, front - window), min(size, front + 1)
            moved = sweep(packed, min(first, size), stop, enough) > enough
            front += window // (WINDOW_STEPS if moved else 2)
            work += (stop - first) * (1 + REPEATS * moved)
    values = np.zeros(model.size)
    values[order] = v
    return values, work // size, settled
