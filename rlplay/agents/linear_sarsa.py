from typing import Any, NamedTuple

from rlplay.agents.linear import LinearTd, WeightUpdate
from rlplay.agents.on_policy import OnPolicy
from rlplay.core.equation import Equation, worked
from rlplay.core.step import NONE


class SarsaError(NamedTuple):
    s: int
    a: int
    s2: int  # NONE after a terminal step
    a2: int
    q: float
    r: float
    gamma: float
    future: float
    new: float  # δ

    def equation(self, learner: Any) -> Equation:
        here = learner.pair_name("Q", self.s, self.a)
        form = f"r - {here}", "{1} - {0}"
        if self.s2 != NONE:
            there = learner.pair_name("Q", self.s2, self.a2)
            form = f"r + γ·{there} - {here}", "{1} + {2}·{3} - {0}"
        return worked("δ", *form, lambda q, r, gamma, v: r + gamma * v - q, self[4:8], self.new)


class LinearSarsa(OnPolicy, LinearTd, compiles=True):
    """Q(s,a) = Σ wₘ·fₘ(s,a); δ = r + γ·Q(s',a') - Q(s,a); every wₘ ← wₘ + α·δ·fₘ(s,a)"""

    name = "linear-sarsa"
    title = "Linear SARSA"
    about = (
        "SARSA with a weight for each feature. If a state is a few real numbers, the features "
        "are overlapping tiles, so each step also teaches it about the states nearby."
    )
    updates = (SarsaError, WeightUpdate)

    def learn_on_policy(self, s: int, a: int, r: float, s2: int, a2: int, done: bool) -> None:
        q = self.linear.sum(s, a)
        future = 0.0 if done else self.linear.sum(s2, a2)
        delta = r + self.gamma * future - q
        self.record(SarsaError(s, a, s2, a2, q, r, self.gamma, future, delta))
        self.move_weights(s, a, r, delta, 1.0)
