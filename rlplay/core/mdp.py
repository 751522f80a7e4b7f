"""A finite MDP as flat arrays, which can be both sampled and solved."""

from typing import NamedTuple

import numpy as np

from rlplay.core.arrays import Bools, Floats, Ints, read_only
from rlplay.core.rng import Rng
from rlplay.core.step import Step

TIE = 1e-9  # values this close, for their size, differ only by rounding
MANY_OUTCOMES = 32


class Mdp(NamedTuple):
    """State s has the actions 0 to choices[s] - 1, so a terminal state has none.

    The outcomes of (s, a) are first[i] to first[i + 1] - 1, where i = s·width + a.
    """

    action_counts: Ints
    width: int
    first: Ints
    prob: Floats  # this and the next three: one entry for each outcome
    to: Ints
    reward: Floats
    done: Bools
    sd: Floats  # of each outcome's reward, which is normal; empty if no reward is random
    starts: Ints
    start_upto: Floats  # the chance of each start or an earlier one

    def start(self, rng: Rng) -> int:
        pick = 0
        if len(self.starts) > 1:
            u, above = rng.random(), len(self.starts) - 1
            while pick < above:
                middle = (pick + above) // 2
                if u < self.start_upto[middle]:
                    above = middle
                else:
                    pick = middle + 1
        s: int = self.starts[pick]
        return s

    def step(self, s: int, a: int, rng: Rng) -> Step:
        k, last = self.first[s * self.width + a], self.first[s * self.width + a + 1] - 1
        if k < last:
            u = rng.random()
            if last - k < MANY_OUTCOMES:
                for j in range(k, last):  # no early exit: a branch on chance is mispredicted
                    u -= self.prob[j]
                    k += u >= 0
            else:
                while k < last and u >= self.prob[k]:
                    u -= self.prob[k]
                    k += 1
        r = self.reward[k]
        if len(self.sd) and self.sd[k]:
            r += self.sd[k] * rng.normal()
        return Step(s, a, r, self.to[k], self.done[k], k)


def new_mdp(
    counts: Ints,
    prob: Floats,
    to: Ints,
    reward: Floats,
    done: Bools,
    starts: Ints,
    sd: Floats | None = None,
    start_weights: Floats | None = None,
) -> Mdp:
    """`counts[s, a]` is the number of outcomes of (s, a); they are listed in that order."""
    first = np.zeros(counts.size + 1, np.int64)
    np.cumsum(counts, out=first[1:])
    upto = np.cumsum(np.ones(len(starts)) if start_weights is None else start_weights)
    return Mdp(
        read_only(np.count_nonzero(counts, axis=1).astype(np.int64)),
        counts.shape[1],
        read_only(first),
        read_only(prob),
        read_only(to),
        read_only(reward),
        read_only(done),
        read_only(sd if sd is not None and sd.any() else np.zeros(0)),
        read_only(starts),
        read_only(upto / upto[-1]),
    )


def outcomes(mdp: Mdp, s: int, a: int) -> range:
    return range(mdp.first[s * mdp.width + a], mdp.first[s * mdp.width + a + 1])


def start_chances(mdp: Mdp) -> Floats:
    return np.diff(mdp.start_upto, prepend=0)


def legal(action_counts: Ints, width: int) -> Bools:
    return np.arange(width) < action_counts[:, None]


def best_values(q: Floats) -> Floats:
    """max Q(s,·), where NaN marks an action that s does not have. A terminal state is worth 0."""
    if q.shape[1] > 16:
        best = np.fmax.reduce(q, axis=1)
    else:  # NumPy is slow along a short axis
        best = q[:, 0].copy()
        for column in q.T[1:]:
            np.fmax(best, column, out=best)
    return np.where(np.isnan(best), 0.0, best)


def best_actions(q: Floats) -> Bools:
    """Every action that ties for the best, within rounding."""
    best = best_values(q)[:, None]
    return q >= best - TIE * np.abs(best)


def evenly(actions: Bools) -> Floats:
    """The policy that picks among the marked actions with equal chance."""
    policy: Floats = actions / np.maximum(actions.sum(axis=1, keepdims=True), 1)
    return policy
