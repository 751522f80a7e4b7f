from typing import Any, NamedTuple

from rlplay.agents.linear import LinearTd, WeightUpdate
from rlplay.core.equation import Equation, worked
from rlplay.core.step import NONE


class TdError(NamedTuple):
    s: int
    a: int
    s2: int  # NONE after a terminal step
    q: float
    r: float
    gamma: float
    future: float
    new: float  # δ

    def equation(self, learner: Any) -> Equation:
        here = learner.pair_name("Q", self.s, self.a)
        form = f"r - {here}", "{1} - {0}"
        if self.s2 != NONE:
            there = learner.spec.names.name(self.s2)
            form = f"r + γ·{learner.future.format(s2=there)} - {here}", "{1} + {2}·{3} - {0}"
        return worked("δ", *form, lambda q, r, gamma, v: r + gamma * v - q, self[3:7], self.new)


class LinearQ(LinearTd, compiles=True):
    """Q(s,a) = Σ wₘ·fₘ(s,a); δ = r + γ·max Q(s',·) - Q(s,a); every wₘ ← wₘ + α·δ·fₘ(s,a)"""

    name = "linear-q"
    title = "Linear Q-learning"
    about = (
        "Keeps a weight for each feature instead of a value for each state. What it learns in "
        "one state applies to all states with similar features, even if they really differ."
    )
    updates = (TdError, WeightUpdate)
    future = "max Q({s2},·)"

    def learn(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        next_s, future = NONE, 0.0
        if not done:
            self.compute_q(s2)
            next_s, future = s2, self.max_q(s2)
        q = self.linear.sum(s, a)
        delta = r + self.gamma * future - q  # once, before any weight moves
        self.record(TdError(s, a, next_s, q, r, self.gamma, future, delta))
        self.move_weights(s, a, r, delta, 1.0)
