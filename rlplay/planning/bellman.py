"""One-step lookahead on a whole MDP at once."""

from functools import cached_property

import numpy as np

from rlplay.core.arrays import Bools, Floats, Ints
from rlplay.core.mdp import Mdp, best_values, legal, new_mdp


class Bellman:
    """An MDP and a discount. A "pair" is the number s·width + a of a state and an action."""

    def __init__(self, mdp: Mdp, gamma: float) -> None:
        self.mdp = mdp
        self.gamma = gamma
        self.size = len(mdp.choices)

    @cached_property
    def legal(self) -> Bools:
        return legal(self.mdp.choices, self.mdp.width)

    @cached_property
    def pair(self) -> Ints:
        """The pair that each outcome belongs to."""
        return np.repeat(np.arange(len(self.mdp.first) - 1), np.diff(self.mdp.first))

    @cached_property
    def ahead(self) -> Ints:
        """Where each outcome leads. The end of an episode is one past the last state."""
        return np.where(self.mdp.done, self.size, self.mdp.to)

    @cached_property
    def reward(self) -> Floats:
        """The expected reward of each action, and NaN for actions that a state lacks."""
        return np.where(self.legal, self.total(self.mdp.prob * self.mdp.reward), np.nan)

    def total(self, by_outcome: Floats | Bools) -> Floats:
        """Sum over the outcomes of each action."""
        sums = np.bincount(self.pair, by_outcome, self.size * self.mdp.width)
        return sums.astype(np.float64, copy=False).reshape(self.size, -1)

    def q(self, v: Floats) -> Floats:
        """Q(s,a) = Σ T(s,a,s')·[R + γ·V(s')]"""
        future = np.append(v, 0.0)[self.ahead]
        future *= self.mdp.prob
        return self.reward + self.gamma * self.total(future)

    def sweep(self, v: Floats) -> Floats:
        """One synchronous sweep of value iteration."""
        return best_values(self.q(v))

    def under(self, pi: Floats) -> "Bellman":
        """The chain that a policy makes: each state's one action is "follow π"."""
        mdp = self.mdp
        prob = mdp.prob * pi.ravel()[self.pair]
        used = np.flatnonzero(prob)
        counts = np.bincount(self.pair[used] // mdp.width, minlength=self.size)[:, None]
        chain = new_mdp(
            counts, prob[used], mdp.to[used], mdp.reward[used], mdp.done[used], mdp.starts
        )
        return Bellman(chain._replace(start_upto=mdp.start_upto), self.gamma)

    def from_start(self, v: Floats) -> float:
        return float(np.sum(v[self.mdp.starts] * np.diff(self.mdp.start_upto, prepend=0)))
