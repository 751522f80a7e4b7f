from typing import Any, NamedTuple

import numpy as np

from rlplay.agents.on_policy import OnPolicy
from rlplay.agents.options import ALPHA, EXPLORING, INITIAL_Q
from rlplay.agents.updates import SampleUpdate, by_share, estimate_name
from rlplay.core.equation import Equation, worked
from rlplay.core.learner import AgentSpec
from rlplay.core.options import Number
from rlplay.core.readout import Readout, Scale

LAMBDA = Number(
    "lambda",
    "How far back an error δ is used: each step multiplies a trace by γ·λ. At 0 none is kept.",
    0.8,
    (0.0, 0.2, 0.4, 0.6, 0.8, 0.9, 0.95, 1.0),
    symbol="λ",
    low=0,
    high=1,
)
LEAST_TRACE = 1e-6  # a smaller one is dropped, so that a step's work stays small


class TraceUpdate(NamedTuple):
    s: int
    a: int
    old: float
    alpha: float
    delta: float
    e: float
    new: float

    def equation(self, learner: Any) -> Equation:
        name, rule = estimate_name(learner, learner.letter, self), f"{learner.letter} + α·δ·e"
        return worked(name, rule, "{0} + {1}·{2}·{3}", by_share, self[2:6], self.new)


class SarsaLambda(OnPolicy, compiles=True):
    """δ = r + γ·Q(s',a') - Q(s,a); every Q ← Q + α·δ·e; every e ← γ·λ·e. Traces are replaced."""

    name = "sarsa-lambda"
    title = "SARSA(λ)"
    about = (
        "Keeps a trace e of how recently it took each action, and updates them all by α·δ·e. "
        "One reward then changes Q along the whole path that led to it."
    )
    options = (ALPHA, LAMBDA, INITIAL_Q, *EXPLORING)
    updates = (SampleUpdate, TraceUpdate)
    more_updates_note = "{} more updates, for earlier actions"

    def __init__(self, spec: AgentSpec) -> None:
        super().__init__(spec)
        self.decay = self.gamma * spec.options["lambda"]
        self.e = np.zeros_like(self.q)
        self.traced = np.zeros((self.q.size, 2), np.int64)  # the (s, a) that have a trace
        self.traced_count = np.zeros(1, np.int64)

    def learn_on_policy(self, s: int, a: int, r: float, s2: int, a2: int, done: bool) -> None:
        old, alpha = self.q[s, a], self.alpha(s, a)
        future = 0.0 if done else self.q[s2, a2]
        delta = r + self.gamma * future - old
        self.q[s, a] = new = (1 - alpha) * old + alpha * (r + self.gamma * future)  # e is 1 here
        self.record(SampleUpdate(s, a, s2, a2, old, alpha, r, self.gamma, future, new))
        self.e[s, a] = 0.0  # so that it is left out below
        count = self.update_traced(delta)
        self.e[s, a], self.traced[count, 0], self.traced[count, 1] = 1.0, s, a
        self.traced_count[0] = count + 1

    def update_traced(self, delta: float) -> int:
        """Returns how many still have a trace."""
        kept = 0
        for i in range(self.traced_count[0]):
            s, a = self.traced[i, 0], self.traced[i, 1]
            old, alpha, e = self.q[s, a], self.alpha(s, a), self.e[s, a] * self.decay
            self.e[s, a] = e if e >= LEAST_TRACE else 0.0
            if e >= LEAST_TRACE:
                self.q[s, a] = new = old + alpha * delta * e
                self.record(TraceUpdate(s, a, old, alpha, delta, e, new))
                self.traced[kept, 0], self.traced[kept, 1] = s, a
                kept += 1
        return kept

    def on_episode_end(self) -> None:
        for i in range(self.traced_count[0]):
            self.e[self.traced[i, 0], self.traced[i, 1]] = 0.0
        self.traced_count[0] = 0

    def readouts(self) -> dict[str, Readout]:
        traces = self.table_readout("e", "e: its share of the last δ", Scale.SHARE, self.e)
        return {**super().readouts(), "traces": traces}
