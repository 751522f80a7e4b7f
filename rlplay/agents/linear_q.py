from typing import Any, NamedTuple

import numpy as np

from rlplay.agents.linear import FEATURES, LinearLearner, WeightUpdate
from rlplay.agents.options import EXPLORING, divergence_limit, step_size
from rlplay.core.equation import Equation, worked
from rlplay.core.learner import AgentSpec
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
            form = f"r + γ·max Q({there},·) - {here}", "{1} + {2}·{3} - {0}"
        return worked("δ", *form, lambda q, r, gamma, v: r + gamma * v - q, self[3:7], self.new)


class LinearQ(LinearLearner, compiles=True):
    """Q(s,a) = Σ wₘ·fₘ(s,a); δ = r + γ·max Q(s',·) - Q(s,a); every wₘ ← wₘ + α·δ·fₘ(s,a)"""

    name = "linear-q"
    title = "Linear Q-learning"
    about = (
        "Keeps a weight for each feature instead of a value for each state. What it learns in "
        "one state applies to all states with similar features, even if they really differ."
    )
    options = (step_size(0.01), FEATURES, *EXPLORING)
    updates = (TdError, WeightUpdate)
    weight_rule = "w + α·δ·f"

    def __init__(self, spec: AgentSpec) -> None:
        super().__init__(spec)
        self.counts_states = spec.has_stable_states  # if not, a schedule's n counts episodes
        self.limit = divergence_limit(spec.options)
        self.largest_reward = np.zeros(1)

    def learn(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        linear, w = self.linear, self.linear.w
        alpha = self.learning_rate.at(self.n[s, a] if self.counts_states else self.episode[0])
        next_s, future = NONE, 0.0
        if not done:
            self.compute_q(s2)
            next_s, future = s2, self.max_q(s2)
        q = linear.sum(s, a)
        delta = r + self.gamma * future - q  # once, before any weight moves
        self.record(TdError(s, a, next_s, q, r, self.gamma, future, delta))
        self.largest_reward[0] = max(self.largest_reward[0], abs(r))
        if abs(delta) > self.limit * self.largest_reward[0]:
            self.halt()
            return
        for k in linear.on:
            m, f = linear.slot[s, a, k], linear.value[s, a, k]
            if f:
                old = w[m]
                w[m] = old + alpha * delta * f
                self.record_for_step(WeightUpdate(s, a, m, old, alpha, delta, f, w[m]))
