"""The exact mean return and length of one episode of a policy, within the step limit."""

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


def _by_squaring(chain: Bellman, per_step: Floats, discounts: Floats, steps: int) -> Floats:
    """Round k finds the sums over 2^k steps from those over half as many."""
    n, sums = chain.size, np.zeros_like(per_step)
    transitions = np.bincount(chain.pair * (n + 1) + chain.next_state, chain.mdp.prob, n * (n + 1))
    transitions = transitions.reshape(n, n + 1)[:, :n]
    while steps:
        if steps % 2:
            sums = per_step + discounts * (transitions @ sums)
        per_step = per_step + discounts * (transitions @ per_step)
        transitions, discounts, steps = transitions @ transitions, discounts**2, steps // 2
        transitions[transitions < 1e-100] = 0  # far smaller numbers are very slow to multiply
    return np.asarray(start_chances(chain.mdp) @ sums[chain.mdp.starts])


def _step_by_step(chain: Bellman, per_step: Floats, discounts: Floats, steps: int) -> Floats:
    n, mdp, sums = chain.size, chain.mdp, np.zeros(len(discounts))
    chances = np.bincount(mdp.starts, start_chances(mdp), n)
    for step in range(steps):
        progress.report("Evaluating", step / steps)
        sums += discounts**step * (chances @ per_step)
        chances = np.bincount(chain.next_state, mdp.prob * chances[chain.pair], n + 1)[:n]
        if chances.sum() < NEGLIGIBLE:
            break
    return sums


def episode_means(model: Bellman, pi: Floats, max_steps: int) -> EpisodeMeans:
    chain = model.under(pi)
    reward = np.nan_to_num(chain.reward[:, 0])
    per_step = np.column_stack([reward, chain.mdp.action_counts, reward])  # for each of the means
    add_up = _by_squaring if chain.size <= MOST_DENSE_STATES else _step_by_step
    return EpisodeMeans(*add_up(chain, per_step, np.array([1, 1, model.gamma]), max_steps).tolist())
