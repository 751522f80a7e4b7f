"""Modified policy iteration, for an MDP in which any state soon leads to most others.

No order of its states makes in-place sweeps quick. But a few sweeps of a policy leave the errors
of all values in almost fixed proportions, so their size can be computed.
"""

from typing import TYPE_CHECKING

import numpy as np

from rlplay.core import progress
from rlplay.core.arrays import Floats
from rlplay.core.mdp import TIE
from rlplay.planning.bellman import Bellman
from rlplay.planning.graph import MOST_SMALL_STATES
from rlplay.planning.in_place import settled_change

if TYPE_CHECKING:
    from scipy.sparse import csr_array

FIRST_BACKUPS = 28  # of each state's actions, before a policy lasts long enough to be followed
SWEEPS_A_CORRECTION, MOST_CORRECTIONS = 6, 16
MOST_SWEEPS = 1700


def _follow(steps: "csr_array", reward: Floats, v: Floats, shape: Floats, enough: float) -> int:
    """V ← R + steps·V, until the changes are nearly equal. Returns the number of sweeps.

    `shape` tends to the leading eigenvector of `steps`: the part of the error that fades last.
    """
    corrections, spread = 0, np.inf
    while spread > enough and corrections < MOST_CORRECTIONS:
        for _ in range(SWEEPS_A_CORRECTION - 1):
            np.add(reward, steps @ v, out=v[:-1])
        change, onward = reward + steps @ v - v[:-1], steps @ shape
        kept = onward.sum()
        v[:-1] += change
        if 0 < kept < 1:  # `shape` sums to 1. Add the multiple that makes the changes sum to 0.
            v[:-1] += onward * (change.sum() / (1 - kept))
            shape[:-1] = onward / kept
        corrections, spread = corrections + 1, change.max() - change.min()
    return corrections * SWEEPS_A_CORRECTION


def sweep_by_policy(model: Bellman) -> tuple[Floats, int, bool]:
    """For γ < 1: values, the number of sweeps, and whether they settled."""
    gamma, size, width = model.gamma, model.size, model.mdp.width
    chances, states, acts = model.matrix(model.mdp.prob), np.arange(size), model.legal[:, 0]
    reward = np.where(model.legal, model.reward, -np.inf).T.copy()  # a short last axis is slow
    reward[0, ~acts] = 0.0  # a terminal state stays at 0
    v, shape = np.zeros(size + 1), np.append(np.full(size, 1 / size), 0.0)  # the last is the end
    q, policy, sweeps, exact = reward.copy(), np.zeros(size, np.int64), 1, size <= MOST_SMALL_STATES
    while True:
        progress.report(f"Solving: sweep {sweeps:,}")
        best = q.max(axis=0)
        enough = 1e-14 * np.abs(best).max() if exact else settled_change(gamma, best)
        settled = bool(np.abs(best - v[:-1]).max() <= enough)
        if settled or sweeps > MOST_SWEEPS:
            # In a small MDP even the smallest values must be exact enough to show their ties.
            rough = exact and enough > (1 - gamma) * TIE / 10 * np.abs(best[acts]).min()
            return best, sweeps, settled and not rough
        v[:-1] = best
        if sweeps * width > FIRST_BACKUPS:
            gain = best - q.take(policy * size + states)
            (better,) = (gain > 0).nonzero()
            policy[better] = q.take(better, axis=1).argmax(axis=0)
            steps, paid = chances[states * width + policy], reward.take(policy * size + states)
            steps.data *= gamma
            # While the policy still changes, its values need not be exact.
            sweeps += _follow(steps, paid, v, shape, max(enough, gain.max()) / 3)
        np.add(reward, (chances @ (gamma * v)).reshape(size, width).T, out=q)
        sweeps += 1
