"""The table of Q(s,a) and N(s,a), and the update that tabular learners share."""

from typing import NamedTuple

import numpy as np

from rlplay.core.agent import AgentSpec
from rlplay.core.arrays import Floats, Ints
from rlplay.core.compiling import compilable
from rlplay.core.step import NONE, Step, Update

# Most states have this many actions, and a loop of known length is compiled without branches.
USUAL = 4


@compilable
def blend(old: float, alpha: float, r: float, gamma: float, future: float) -> float:
    return (1 - alpha) * old + alpha * (r + gamma * future)


@compilable
def nudged(old: float, alpha: float, delta: float, share: float) -> float:
    return old + alpha * delta * share


@compilable
def larger(x: float, y: float) -> float:
    """`max` without its care for NaN: one machine instruction."""
    return y if y > x else x


@compilable
class Table(NamedTuple):
    q: Floats
    n: Ints
    action_counts: Ints  # s has the actions 0 to choices[s] - 1; no other enters a max or a choice

    def best_of(self, s: int, actions: int) -> float:
        value: float = self.q[s, 0]
        for a in range(1, actions):
            value = larger(value, self.q[s, a])
        return value

    def best(self, s: int) -> float:
        """max Q(s,·)"""
        actions = self.action_counts[s]
        return self.best_of(s, USUAL) if actions == USUAL else self.best_of(s, actions)

    def visit(self, s: int, a: int) -> int:
        """Count one more try of (s, a), and return N(s,a)."""
        n: int = self.n[s, a] + 1
        self.n[s, a] = n
        return n

    def update(
        self, t: Step, alpha: float, gamma: float, future: float, a2: int = NONE, rule: int = 0
    ) -> Update:
        """Move Q(s,a) towards the sample r + γ·future."""
        old = self.q[t.s, t.a]
        self.q[t.s, t.a] = new = blend(old, alpha, t.r, gamma, future)
        s2 = NONE if t.done else t.s2
        return Update(t.s, t.a, s2, a2, old, alpha, t.r, gamma, future, new, rule)


def new_table(brief: AgentSpec) -> Table:
    shape = (len(brief.action_counts), brief.width)
    q = np.full(shape, brief.options.get("initial_q", 0.0))
    return Table(q, np.zeros(shape, np.int64), brief.action_counts)
