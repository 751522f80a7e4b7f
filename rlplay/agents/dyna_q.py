import math
from typing import Any, NamedTuple

import numpy as np

from rlplay.agents.model import REMEMBER, ModelLearner
from rlplay.agents.options import ALPHA, EXPLORING, INITIAL_Q
from rlplay.agents.updates import estimate_name, towards_sample
from rlplay.core.equation import Equation, worked
from rlplay.core.learner import AgentSpec
from rlplay.core.options import Number
from rlplay.core.step import NONE

PLANNING_STEPS = Number(
    "planning_steps",
    "How many more updates the model gives after each real step. At 0, Dyna-Q is Q-learning.",
    10,
    (0, 1, 2, 5, 10, 20, 50, 100),
    low=0,
    high=10_000,
    whole=True,
)
KAPPA = Number(
    "kappa",
    "Above 0 this is Dyna-Q+: a simulated step pays κ·√τ more, if its action was last tried τ "
    "steps ago.",
    0.0,
    (0.0, 0.0001, 0.0003, 0.001, 0.003, 0.01, 0.1),
    symbol="κ",
    low=0,
)


class BonusUpdate(NamedTuple):
    s: int
    a: int
    s2: int  # NONE after a terminal step
    old: float
    alpha: float
    r: float
    bonus: float  # κ·√τ
    gamma: float
    future: float
    new: float

    def equation(self, learner: Any) -> Equation:
        future, working = "", ""
        if self.s2 != NONE:
            future, working = f" + γ·max Q({learner.spec.names.name(self.s2)},·)", " + {4}·{5}"
        return worked(
            estimate_name(learner, "Q", self),
            f"(1 - α)·Q + α·(r + κ·√τ{future})",
            "(1 - {1})·{0} + {1}·({2} + {3}" + working + ")",
            lambda old, alpha, r, bonus, *rest: towards_sample(old, alpha, r + bonus, *rest),
            self[3:9],
            self.new,
        )


class DynaQ(ModelLearner, compiles=True):
    """Q-learning on each real step, and then on steps imagined from a learned model"""

    name = "dyna-q"
    title = "Dyna-Q"
    about = (
        "Q-learning that also remembers what happened, and replays it between real steps. "
        "So the value of one reward can spread through a whole maze with few real steps."
    )
    options = (ALPHA, PLANNING_STEPS, KAPPA, REMEMBER, INITIAL_Q, *EXPLORING)
    updates = (*ModelLearner.updates, BonusUpdate)
    future = "max Q({s2},·)"
    learns_at_random = True
    more_updates_note = "{} more from simulated steps"

    def __init__(self, spec: AgentSpec) -> None:
        super().__init__(spec)
        self.planning_steps = spec.options["planning_steps"]
        self.kappa, is_plus = spec.options["kappa"], spec.options["kappa"] > 0
        self.now = np.zeros(int(is_plus), np.int64)  # in real steps
        self.tried_at = np.zeros((len(self.n) * is_plus, spec.width), np.int64)

    def learn(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        self.remember(s, a, r, s2, done)
        if self.kappa > 0:
            self.now[0] = self.tried_at[s, a] = self.now[0] + 1
        for i in range(1 + self.planning_steps):
            if i > 0:
                s, a = self.model.any_tried(self.rng)
                if self.kappa > 0:
                    self.plan_with_bonus(s, self.rng.below(self.action_counts[s]))
                    continue
                r, s2, done = self.model.imagine(s, a, self.rng)
            old, alpha = self.q[s, a], self.alpha(s, a)
            future = 0.0 if done else self.max_q(s2)
            self.q[s, a] = (1 - alpha) * old + alpha * (r + self.gamma * future)
            self.record_sample(s, a, r, s2, done, old, alpha, future)

    def plan_with_bonus(self, s: int, a: int) -> None:
        r, s2, done = 0.0, s, False  # what is assumed of an action that has never been tried
        if self.model.tries[s, a]:
            r, s2, done = self.model.imagine(s, a, self.rng)
        bonus = self.kappa * math.sqrt(self.now[0] - self.tried_at[s, a])
        old, alpha = self.q[s, a], self.learning_rate.at(max(1, self.n[s, a]))
        s2, future = (NONE, 0.0) if done else (s2, self.max_q(s2))
        self.q[s, a] = new = (1 - alpha) * old + alpha * (r + bonus + self.gamma * future)
        self.record(BonusUpdate(s, a, s2, old, alpha, r, bonus, self.gamma, future, new))
