"""Advantage actor-critic (Mnih and others, 2016). With rollout=1, A is δ alone."""

from dataclasses import replace
from typing import Any, NamedTuple

from rlplay.agents.deep import LAYERS
from rlplay.agents.options import step_size
from rlplay.agents.policy_gradient import ENTROPY, LAMBDA, ROLLOUT, PolicyGradient, TdError
from rlplay.core.equation import Equation, worked


class Objective(NamedTuple):
    s: int
    a: int
    advantage: float
    log_chance: float
    new: float  # L

    def equation(self, learner: Any) -> Equation:
        return worked("L", "A·ln π(a|s)", "{0}·{1}", lambda a, ln: a * ln, self[2:4], self.new)


class ActorCritic(PolicyGradient, compiles=True):
    """δ = r + γ·V(s') - V(s); a gradient step up L = A·ln π(a|s), where the advantage A sums the
    δ that follow"""

    name = "actor-critic"
    title = "Actor-critic"
    about = (
        "A network gives the chance of each action (the actor) and V (the critic). Every few "
        "steps, actions that did better than the critic expected become more likely."
    )
    options = (
        step_size(0.001),
        LAYERS,
        replace(ROLLOUT, default=64, presets=ROLLOUT.presets[:6], high=PolicyGradient.batch),
        LAMBDA,
        replace(ENTROPY, default=0.003),
    )
    updates = (TdError, Objective)

    def improve(self, s: int, steps: int) -> None:
        rollout = self.rollout
        for i in range(steps):
            self.rows[i] = i
        self.forward_batch(self.network.weights, rollout.x, self.rows[:steps])
        for i in range(steps):
            self.find_log_pi(i, rollout.actions[i])
            self.set_slopes(i, i, rollout.advantage[i], steps)
        self.descend(steps)
        a, advantage = rollout.a[steps - 1], rollout.advantage[steps - 1]
        self.record_for_step(Objective(s, a, advantage, self.log_pi[a], advantage * self.log_pi[a]))
