"""One-step lookahead on a whole MDP at once."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from rlplay.core.arrays import Bools, Floats, Ints
from rlplay.core.mdp import Mdp, best_values, legal, new_mdp, start_chances

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MOST_SMALL_OUTCOMES = 50_000  # with more, SciPy saves more time than it takes to import


class Bellman:
    """An MDP and a discount. A "pair" is the number s·width + a of a state and an action."""

    def __init__(self, mdp: Mdp, gamma: float) -> None:
        self.mdp = mdp
        self.gamma = gamma
        self.size = len(mdp.action_counts)

    @cached_property
    def legal(self) -> Bools:
        return legal(self.mdp.action_counts, self.mdp.width)

    @cached_property
    def pair(self) -> Ints:
        """The pair that each outcome belongs to."""
        return self.per_outcome(np.arange(self.size * self.mdp.width).reshape(self.size, -1))

    @cached_property
    def next_state(self) -> Ints:
        """Where each outcome leads. The end of an episode is one past the last state."""
        done, to = self.mdp.done, self.mdp.to
        return np.where(done, self.size, to) if done.any() else to

    @cached_property
    def reward(self) -> Floats:
        """The expected reward of each action, and NaN for actions that a state lacks."""
        return np.where(self.legal, self.total(self.mdp.prob * self.mdp.reward), np.nan)

    def per_outcome(self, numbers: NDArray[Any]) -> NDArray[Any]:
        """Repeats the number of each state, or of each pair, for each of its outcomes."""
        first = self.mdp.first[:: self.mdp.width] if numbers.ndim == 1 else self.mdp.first
        return np.repeat(numbers, np.diff(first))

    def matrix(self, weights: Floats | Bools) -> "csr_array":
        """A row for each pair. A column for each state, and a last one for the end."""
        from scipy.sparse import csr_array

        shape = self.size * self.mdp.width, self.size + 1
        return csr_array((weights, self.next_state, self.mdp.first), shape)

    def _weighted_sum(self, weights: Floats | Bools, v: Floats) -> Floats:
        """Σ weight·v[next_state], over the outcomes of each action."""
        if len(weights) <= MOST_SMALL_OUTCOMES:
            sums: Any = np.bincount(self.pair, weights * v[self.next_state], self.legal.size)
        else:
            sums = self.matrix(weights) @ v
        return np.asarray(sums, np.float64).reshape(self.size, -1)

    def total(self, by_outcome: Floats | Bools) -> Floats:
        """Sum over the outcomes of each action."""
        return self._weighted_sum(by_outcome, np.ones(self.size + 1))

    def q(self, v: Floats) -> Floats:
        """Q(s,a) = Σ T(s,a,s')·[R + γ·V(s')]"""
        return self.reward + self.gamma * self._weighted_sum(self.mdp.prob, np.append(v, 0.0))

    def sweep(self, v: Floats) -> Floats:
        """One synchronous sweep of value iteration."""
        return best_values(self.q(v))

    def under(self, pi: Floats) -> "Bellman":
        """The chain that a policy makes: each state's one action is "follow π"."""
        mdp = self.mdp
        used = self.per_outcome(pi > 0)
        counts = (np.diff(mdp.first).reshape(pi.shape) * (pi > 0)).sum(axis=1, keepdims=True)
        prob = (self.per_outcome(pi) * mdp.prob)[used]
        chain = new_mdp(counts, prob, mdp.to[used], mdp.reward[used], mdp.done[used], mdp.starts)
        return Bellman(chain._replace(start_upto=mdp.start_upto), self.gamma)

    def from_start(self, v: Floats) -> float:
        return float(np.sum(v[self.mdp.starts] * start_chances(self.mdp)))
