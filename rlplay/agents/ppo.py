"""Proximal policy optimisation (Schulman and others, 2017)."""

import math
from typing import Any, NamedTuple

import numpy as np

from rlplay.agents.deep import LAYERS
from rlplay.agents.options import step_size
from rlplay.agents.policy_gradient import ENTROPY, LAMBDA, ROLLOUT, PolicyGradient, TdError
from rlplay.core.equation import Equation, worked
from rlplay.core.learner import AgentSpec
from rlplay.core.options import Number

CLIP = Number(
    "clip",
    "An action's chance gains nothing by moving more than this share from what it was.",
    0.2,
    (0.05, 0.1, 0.2, 0.3, 0.5, 1.0, 100.0),
    low=0,
)
EPOCHS = Number(
    "epochs",
    "How many times it learns from each step.",
    4,
    (1, 2, 3, 4, 6, 10, 20),
    low=1,
    high=100,
    whole=True,
)


class Objective(NamedTuple):
    s: int
    a: int
    ratio: float  # ρ
    used: float  # ρ, or the limit that it has passed
    advantage: float
    new: float  # L

    def equation(self, learner: Any) -> Equation:
        rule = "ρ·A" if self.used == self.ratio else "clip(ρ)·A"
        return worked("L", rule, "{0}·{1}", lambda rho, a: rho * a, self[3:5], self.new)


class Ppo(PolicyGradient, compiles=True):
    """ρ = π(a|s) / π_old(a|s); gradient steps up L = min(ρ·A, clip(ρ)·A), where the advantage A
    sums the δ that follow"""

    name = "ppo"
    title = "Proximal policy optimisation"
    about = (
        "An actor-critic that learns from its recent steps several times. To stay stable, it "
        "stops changing an action's chance once that has moved far enough."
    )
    options = (step_size(0.002), LAYERS, ROLLOUT, EPOCHS, CLIP, LAMBDA, ENTROPY)
    updates = (TdError, Objective)

    def __init__(self, spec: AgentSpec) -> None:
        super().__init__(spec)
        self.epochs: int = spec.options["epochs"]
        self.clip: float = spec.options["clip"]
        self.order = np.zeros(spec.options["rollout"], np.int64)

    def improve(self, s: int, steps: int) -> None:
        rollout = self.rollout
        self.network.favour_rare_inputs(rollout.x)
        for epoch in range(self.epochs):
            self.shuffle(steps)
            for start in range(0, steps, len(self.rows)):
                batch = self.order[start : start + len(self.rows)]
                self.forward_batch(self.network.weights, rollout.x, batch)
                for example in range(len(batch)):
                    i = batch[example]
                    a, advantage = rollout.a[i], rollout.advantage[i]
                    self.find_log_pi(example, rollout.actions[i])
                    ratio = math.exp(min(self.log_pi[a] - rollout.log_chance[i], 10.0))
                    clipped = min(max(ratio, 1 - self.clip), 1 + self.clip)
                    used = clipped if clipped * advantage < ratio * advantage else ratio
                    # ∇ρ = ρ·∇ln π, and a clipped ρ has no gradient.
                    weight = ratio * advantage if used == ratio else 0.0
                    self.set_slopes(example, i, weight, len(batch))
                    if i == steps - 1 and epoch == self.epochs - 1:
                        self.record_for_step(
                            Objective(s, a, ratio, used, advantage, used * advantage)
                        )
                self.descend(len(batch))

    def shuffle(self, steps: int) -> None:
        for i in range(steps):
            other = self.rng.below(i + 1)
            self.order[i] = self.order[other]
            self.order[other] = i
