from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from rlplay.agents.fixed_policy import INITIAL_V, Passive
from rlplay.agents.options import ALPHA, WAITS_FOR_RETURN, rate
from rlplay.agents.updates import ReturnUpdate
from rlplay.core.equation import Equation, worked
from rlplay.core.errors import InputError
from rlplay.core.learner import AgentSpec
from rlplay.core.options import POLICY, Option

VISIT = Option(
    "visit",
    "Whether every visit to a state gives a sample, or only the first in each episode.",
    "every",
    ("every", "first"),
)
MEAN = replace(ALPHA, about=ALPHA.about + " 1/n gives the mean.", default="1/n")
LONGEST_EPISODE = 10_000_000  # it holds a whole one


class MeanUpdate(NamedTuple):
    s: int
    a: int
    old: float
    alpha: float  # 1/n
    g: float
    earlier: float  # the sum of the earlier returns
    new: float

    def equation(self, learner: Any) -> Equation:
        name = f"V({learner.spec.names.name(self.s)})"
        form = "(the earlier returns + G) / n", "({0} + {1}) / {2}"
        numbers = self.earlier, self.g, round(1 / self.alpha)
        return worked(name, *form, lambda earlier, g, n: (earlier + g) / n, numbers, self.new)


class DirectEvaluation(Passive, compiles=True):
    """V(s) = the mean of the returns G that followed s"""

    name = "direct"
    title = "Direct evaluation"
    about = (
        "Follows a fixed policy and averages the returns that followed each state. It does not "
        "use how the states are connected, so it needs many episodes."
    )
    options = (POLICY, VISIT, MEAN, INITIAL_V)
    updates = (MeanUpdate, ReturnUpdate)
    per_state = ("n", "v", "samples", "totals")
    no_update_note = WAITS_FOR_RETURN
    more_updates_note = "{} more updates, for the earlier steps"

    def __init__(self, spec: AgentSpec) -> None:
        super().__init__(spec)
        if (steps := spec.options["max_steps"]) > LONGEST_EPISODE:
            raise InputError(
                f"direct holds a whole episode: keep max_steps to {LONGEST_EPISODE:,}."
            )
        self.first_visit_only = spec.options["visit"] == "first"
        self.learning_rate, self.is_mean = rate(spec.options, MEAN), spec.options["alpha"] == "1/n"
        self.totals = np.zeros_like(self.v)  # the sum of each state's returns
        self.uncounted = np.zeros_like(self.samples)  # its visits in this episode
        self.states, self.rewards = np.zeros(steps, np.int64), np.zeros(steps)  # of this episode
        self.length = np.zeros(1, np.int64)

    def learn(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        self.states[self.length[0]], self.rewards[self.length[0]] = s, r
        self.length[0] += 1
        self.uncounted[s] += 1
        if done:
            self.average_returns(0.0)

    def on_truncated(self, s: int) -> None:
        """The rest of the return is unseen, so V(s) is used for it."""
        self.average_returns(self.v[s])

    def average_returns(self, g: float) -> None:
        for i in range(self.length[0] - 1, -1, -1):
            s, g = self.states[i], self.rewards[i] + self.gamma * g
            self.uncounted[s] -= 1
            if not (self.first_visit_only and self.uncounted[s]):
                old, earlier, n = self.v[s], self.totals[s], self.samples[s] + 1
                self.totals[s], self.samples[s] = earlier + g, n
                if self.is_mean:
                    self.v[s] = (earlier + g) / n
                    self.record(MeanUpdate(s, 0, old, 1 / n, g, earlier, self.v[s]))
                else:
                    alpha = self.learning_rate.at(n)
                    self.v[s] = (1 - alpha) * old + alpha * g
                    self.record(ReturnUpdate(s, 0, old, alpha, g, self.v[s]))
        self.length[0] = 0
