"""Modified policy iteration, for a large MDP in which any state soon leads to most others.

No order of its states makes in-place sweeps quick. But a few sweeps of a policy leave every value
wrong by about the same amount, and that amount can be computed.
"""

from typing import TYPE_CHECKING

import numpy as np

from rlplay.core import progress
from rlplay.core.arrays import Floats
from rlplay.planning.bellman import Bellman
from rlplay.planning.in_place import settled_change

if TYPE_CHECKING:
    from scipy.sparse import csr_array

SWEEPS_A_POLICY = 16
MOST_POLICIES = 100


def _follow(steps: "csr_array", reward: Floats, v: Floats) -> Floats:
    """V ← R + steps·V some times, then add the constant that makes the changes sum to 0."""
    for _ in range(SWEEPS_A_POLICY):
        old, v = v, reward + steps @ v
    onward = steps @ np.ones(len(v))
    return np.asarray(v + onward * (np.sum(v - old) / np.sum(1 - onward)))


def sweep_by_policy(model: Bellman) -> tuple[Floats, int, bool]:
    """For γ < 1: values, the number of sweeps, and whether they settled."""
    from scipy.sparse import csr_array

    mdp, size = model.mdp, model.size
    weights = np.where(mdp.done, 0.0, model.gamma * mdp.prob)
    steps = csr_array((weights, mdp.to, mdp.first), (size * mdp.width, size))
    reward = np.where(model.legal, model.reward, -np.inf)
    reward[mdp.action_counts == 0, 0] = 0.0  # a terminal state stays at 0
    v, rows = np.zeros(size), np.arange(size) * mdp.width
    for k in range(MOST_POLICIES):
        sweeps = 1 + k * (1 + SWEEPS_A_POLICY)
        progress.report(f"Solving: sweep {sweeps:,}")
        q = reward + np.asarray(steps @ v).reshape(size, -1)
        pairs = rows + q.argmax(axis=1)
        old, v = v, q.ravel()[pairs]
        if np.abs(v - old).max() <= settled_change(model.gamma, v):
            return v, sweeps, True
        v = _follow(steps[pairs], reward.ravel()[pairs], v)
    return v, sweeps, False
