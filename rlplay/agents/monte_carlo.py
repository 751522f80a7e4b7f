from typing import Any, NamedTuple

import numpy as np

from rlplay.agents.direct import LONGEST_EPISODE, VISIT
from rlplay.agents.options import WAITS_FOR_RETURN
from rlplay.agents.tabular import Tabular
from rlplay.agents.updates import ReturnUpdate
from rlplay.core.compiling import compilable
from rlplay.core.equation import Equation, worked
from rlplay.core.errors import InputError
from rlplay.core.learner import AgentSpec
from rlplay.core.options import Option

SAMPLING = Option(
    "sampling",
    "On-policy learns Q of the policy that explores. Importance sampling learns the greedy one's.",
    "on-policy",
    ("on-policy", "importance"),
)
LARGEST_WEIGHT = 1e100  # so that sums of weights stay finite


@compilable
def weighted(old: float, alpha: float, w: float, mean_w: float, g: float) -> float:
    """With α = 1/n, this keeps the mean of the returns, weighted by W."""
    return old + min(1.0, alpha * w / mean_w) * (g - old)


class WeightedUpdate(NamedTuple):
    s: int
    a: int
    old: float
    alpha: float
    w: float  # how much more likely the later actions are for the greedy policy
    mean_w: float
    g: float
    new: float

    def equation(self, learner: Any) -> Equation:
        form = "Q + α·(W / mean W)·(G - Q)", "{0} + {1}·({2} / {3})·({4} - {0})"
        if self.alpha * self.w > self.mean_w:
            form = "G, since α·(W / mean W) is above 1", "{4}"
        return worked(learner.pair_name("Q", self.s, self.a), *form, weighted, self[2:7], self.new)


class MonteCarlo(Tabular, compiles=True):
    """Q(s,a) ← (1 - α)·Q(s,a) + α·G, where G is the return that followed"""

    name = "monte-carlo"
    title = "Monte Carlo control"
    about = (
        "Waits for the end of the episode, and moves each Q towards the return that followed. "
        "It does not use the Q of the next state."
    )
    options = (*Tabular.options, SAMPLING, VISIT)
    updates = (ReturnUpdate, WeightedUpdate)
    per_state = ("n", "q", "samples", "weight_sums")
    no_update_note = WAITS_FOR_RETURN
    more_updates_note = "{} more, for the earlier steps"

    def __init__(self, spec: AgentSpec) -> None:
        super().__init__(spec)
        if (steps := spec.options["max_steps"]) > LONGEST_EPISODE:
            raise InputError(
                f"monte-carlo holds a whole episode: keep max_steps to {LONGEST_EPISODE:,}."
            )
        self.first_visit_only = spec.options["visit"] == "first"
        self.off_policy = spec.options["sampling"] == "importance"
        self.target = self.strategy.greedy()
        self.samples, self.weight_sums = np.zeros_like(self.n), np.zeros_like(self.q)
        self.uncounted = np.zeros_like(self.n)  # the visits in this episode
        self.pairs, self.length = np.zeros((steps, 2), np.int64), np.zeros(1, np.int64)
        self.rewards, self.action_chances = np.zeros(steps), np.zeros(steps)

    def on_step(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        i, chance = self.length[0], 0.0
        if self.off_policy:  # before N changes, since a bonus depends on it
            chance = self.strategy.chance(self.table(), s, a, self.episode[0])
        self.pairs[i, 0], self.pairs[i, 1], self.rewards[i] = s, a, r
        self.action_chances[i] = chance or 1.0  # a person may do what it never would
        self.length[0] += 1
        self.n[s, a] += 1
        self.uncounted[s, a] += 1
        if done:
            self.learn_from_episode(0.0)

    def on_truncated(self, s: int) -> None:
        """The rest of the return is unseen, so max Q(s,·) is used for it."""
        self.learn_from_episode(self.max_q(s))

    def learn_from_episode(self, g: float) -> None:
        w = 1.0
        for i in range(self.length[0] - 1, -1, -1):
            s, a, g = self.pairs[i, 0], self.pairs[i, 1], self.rewards[i] + self.gamma * g
            self.uncounted[s, a] -= 1
            if w > 0 and not (self.first_visit_only and self.uncounted[s, a]):
                self.update(s, a, g, w)
            if self.off_policy and w > 0:
                ratio = self.target.chance(self.table(), s, a, 0) / self.action_chances[i]
                w = min(w * ratio, LARGEST_WEIGHT)
        self.length[0] = 0

    def update(self, s: int, a: int, g: float, w: float) -> None:
        self.samples[s, a] += 1
        self.weight_sums[s, a] += w
        old, alpha = self.q[s, a], self.learning_rate.at(self.samples[s, a])
        if self.off_policy:
            mean_w = self.weight_sums[s, a] / self.samples[s, a]
            self.q[s, a] = weighted(old, alpha, w, mean_w, g)
            self.record(WeightedUpdate(s, a, old, alpha, w, mean_w, g, self.q[s, a]))
        else:
            self.q[s, a] = (1 - alpha) * old + alpha * g
            self.record(ReturnUpdate(s, a, old, alpha, g, self.q[s, a]))
