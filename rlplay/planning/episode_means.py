"""What one episode of a policy comes to on average, exactly, within the step limit."""

from typing import NamedTuple

import numpy as np

from rlplay.core import progress
from rlplay.core.arrays import Floats
from rlplay.core.mdp import start_chances
from rlplay.planning.bellman import Bellman

MOST_DENSE_STATES = 128  # up to here, squaring the whole matrix is the quicker way
NEGLIGIBLE = 1e-15  # a chance


class EpisodeMeans(NamedTuple):
    total: float  # the return, with no discount
    length: float
    value: float  # the return, discounted


def _by_squaring(chain: Bellman, each: Floats, discounts: Floats, steps: int) -> Floats:
    """Round k finds the sums over 2^k steps from those over half as many."""
    n, sums = chain.size, np.zeros_like(each)
    moves = np.bincount(chain.pair * (n + 1) + chain.ahead, chain.mdp.prob, n * (n + 1))
    moves = moves.reshape(n, n + 1)[:, :n]
    while steps:
        if steps % 2:
            sums = each + discounts * (moves @ sums)
        each = each + discounts * (moves @ each)
        moves, discounts, steps = moves @ moves, discounts**2, steps // 2
        moves[moves < 1e-100] = 0  # far smaller numbers are very slow to multiply
    return np.asarray(start_chances(chain.mdp) @ sums[chain.mdp.starts])


def _step_by_step(chain: Bellman, each: Floats, discounts: Floats, steps: int) -> Floats:
    n, mdp, sums = chain.size, chain.mdp, np.zeros(len(discounts))
    chances = np.bincount(mdp.starts, start_chances(mdp), n)
    for step in range(steps):
        progress.report("Evaluating", step / steps)
        sums += discounts**step * (chances @ each)
        chances = np.bincount(chain.ahead, mdp.prob * chances[chain.pair], n + 1)[:n]
        if chances.sum() < NEGLIGIBLE:
            break
    return sums


def episode_means(model: Bellman, pi: Floats, max_steps: int) -> EpisodeMeans:
    chain = model.under(pi)
    reward = np.nan_to_num(chain.reward[:, 0])
    each = np.column_stack(
        [reward, chain.mdp.action_counts, reward]
    )  # what one step adds to each mean
    add_up = _by_squaring if chain.size <= MOST_DENSE_STATES else _step_by_step
    return EpisodeMeans(*add_up(chain, each, np.array([1, 1, model.gamma]), max_steps).tolist())
