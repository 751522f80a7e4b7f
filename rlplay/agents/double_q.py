from typing import Any

import numpy as np

from rlplay.agents.strategy import QTable
from rlplay.agents.tabular import Tabular
from rlplay.agents.updates import SampleUpdate
from rlplay.core.arrays import Floats
from rlplay.core.equation import Equation
from rlplay.core.learner import AgentSpec
from rlplay.core.readout import Readout, Scale
from rlplay.core.step import NONE


class FirstTableUpdate(SampleUpdate):
    def equation(self, learner: Any) -> Equation:
        return self.written(learner, "Q₁", "Q₂({s2},{a2})")


class SecondTableUpdate(SampleUpdate):
    def equation(self, learner: Any) -> Equation:
        return self.written(learner, "Q₂", "Q₁({s2},{a2})")


class DoubleQ(Tabular, compiles=True):
    """On a coin toss, Q₁(s,a) ← (1 - α)·Q₁(s,a) + α·[r + γ·Q₂(s', argmax Q₁(s',·))], or the
    reverse"""

    name = "double-q"
    title = "Double Q-learning"
    about = (
        "Keeps two tables: one chooses the best next action, and the other gives its value. "
        "This avoids a problem of Q-learning: its max prefers values that are too high by luck."
    )
    updates = (FirstTableUpdate, SecondTableUpdate)
    per_state = ("n", "q", "n1", "q1", "n2", "q2")
    learns_at_random = True
    values_note = "Q is the mean of Q₁ and Q₂"

    def __init__(self, spec: AgentSpec) -> None:
        super().__init__(spec)
        self.q1, self.q2 = self.q.copy(), self.q.copy()
        self.n1, self.n2 = np.zeros_like(self.n), np.zeros_like(self.n)
        self.greedy = self.strategy.greedy()

    def learn(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        second = self.rng.below(2) == 1
        q, n, other = (self.q2, self.n2, self.q1) if second else (self.q1, self.n1, self.q2)
        next_s, next_a, future = NONE, NONE, 0.0
        if not done:
            best = self.greedy.choose(QTable(q, n, self.action_counts), s2, 1, self.rng)
            next_s, next_a, future = s2, best.a, other[s2, best.a]
        n[s, a] += 1
        old, alpha = q[s, a], self.learning_rate.at(n[s, a])
        q[s, a] = new = (1 - alpha) * old + alpha * (r + self.gamma * future)
        self.q[s, a] = (new + other[s, a]) / 2  # it acts on the mean of the two
        numbers = s, a, next_s, next_a, old, alpha, r, self.gamma, future, new
        if second:
            self.record(SecondTableUpdate(*numbers))
        else:
            self.record(FirstTableUpdate(*numbers))

    def q_tables(self) -> list[Floats]:
        return [self.q, self.q1, self.q2]

    def readouts(self) -> dict[str, Readout]:
        return {
            **super().readouts(),
            "q1": self.table_readout("Q₁", "the first table", Scale.SIGNED, self.q1),
            "q2": self.table_readout("Q₂", "the second table", Scale.SIGNED, self.q2),
        }
