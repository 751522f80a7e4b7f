import math
from typing import Any, NamedTuple

import numpy as np

from rlplay.agents.linear import FEATURES, Linear, LinearLearner, WeightUpdate
from rlplay.agents.options import WAITS_FOR_RETURN, step_size
from rlplay.agents.strategy import new_strategy
from rlplay.core.arrays import Floats, Ints
from rlplay.core.compiling import compilable
from rlplay.core.equation import Equation, worked
from rlplay.core.errors import InputError
from rlplay.core.learner import AgentSpec
from rlplay.core.mdp import best_values
from rlplay.core.options import Option
from rlplay.core.readout import Readout, Scale

MOST_NUMBERS = 20_000_000  # it holds the features of a whole episode
BASELINE_RATE, SPREAD_RATE = 0.05, 0.002
STATE, ACTION, ACTIONS = range(3)  # columns of `Reinforce.moves`
BASELINE = Option(
    "baseline",
    "Whether V is subtracted from each return. The goal is the same, but with less noise.",
    "on",
    ("on", "off"),
)


class Advantage(NamedTuple):
    """How much better the return was than expected, in units of the usual difference."""

    s: int
    a: int
    baseline: float
    g: float
    spread: float
    new: float

    def equation(self, learner: Any) -> Equation:
        form = "(G - V) / the usual size of G - V", "({1} - {0}) / {2}"
        if not (learner.uses_baseline or self.baseline):
            form = "G / the usual size of G", "{1} / {2}"
        return worked("A", *form, lambda v, g, spread: (g - v) / spread, self[2:5], self.new)


@compilable
def mean_sum(linear: Linear, s: int, actions: int) -> float:
    total = 0.0
    for a in range(actions):
        total += linear.sum(s, a)
    return total / actions


class Reinforce(LinearLearner, compiles=True):
    """π(a|s) ∝ exp(Σ θₘ·fₘ(s,a)); after each episode, for each step: θ ← θ + α·A·∇ln π(a|s)"""

    name = "reinforce"
    title = "REINFORCE"
    about = (
        "The reflex agent: it learns the chance of each action directly. After an episode, "
        "actions that did better than expected (advantage A) become more likely."
    )
    options = (step_size(0.03), FEATURES, BASELINE)
    updates = (Advantage, WeightUpdate)
    weight_rule = "θ + α·A·∇ln π"
    usual_features = "one-hot"
    no_update_note = WAITS_FOR_RETURN

    def __init__(self, spec: AgentSpec) -> None:
        super().__init__(spec)
        linear, steps = self.linear, spec.options["max_steps"]  # its weights are θ
        shape = (steps, *linear.slot.shape[1:])
        if math.prod(shape) > MOST_NUMBERS:
            most = MOST_NUMBERS // math.prod(shape[1:])
            raise InputError(f"reinforce holds a whole episode: keep max_steps to {most:,}.")
        self.strategy = new_strategy({**spec.options, "explore": "softmax", "temperature": 1.0})
        self.baseline = linear._replace(w=np.zeros_like(linear.w))  # V(s) is its mean over actions
        self.uses_baseline = spec.options["baseline"] == "on"
        self.sees_no_state = False
        if spec.has_stable_states and len(acting := np.flatnonzero(self.action_counts)) > 1:
            self.sees_no_state = bool(linear.alike(int(acting[0]), acting).all())
        self.variance = np.zeros(2)  # a running mean of (G - V)², and the weight that it has so far
        # For each step of this episode:
        self.past = linear._replace(slot=np.zeros(shape, np.int64), value=np.zeros(shape))
        self.moves = np.zeros((steps, 3), np.int64)
        self.rewards = np.zeros(steps)
        self.past_chances = np.zeros(shape[:2])
        self.length = np.zeros(1, np.int64)

    def learn(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        i, actions = self.length[0], self.action_counts[s]
        self.compute_q(s)
        self.moves[i, STATE], self.moves[i, ACTION], self.moves[i, ACTIONS] = s, a, actions
        self.rewards[i], self.length[0] = r, i + 1
        for other in range(actions):
            self.past_chances[i, other] = self.strategy.chance(self.table(), s, other, 1)
            for k in range(self.linear.slot.shape[2]):
                self.past.slot[i, other, k] = self.linear.slot[s, other, k]
                self.past.value[i, other, k] = self.linear.value[s, other, k]
        if done:
            self.learn_from_episode(0.0)

    def on_truncated(self, s: int) -> None:
        """The rest of the return is unseen, so V(s) is used for it."""
        self.learn_from_episode(mean_sum(self.baseline, s, self.action_counts[s]))

    def learn_from_episode(self, g: float) -> None:
        past, moves = self.past, self.moves
        theta, alpha = self.linear.w, self.learning_rate.at(self.episode[0])
        baseline = Linear(self.baseline.w, past.slot, past.value, past.on)
        first_v = mean_sum(baseline, 0, max(1, moves[0, ACTIONS]))
        for i in range(self.length[0] - 1, -1, -1):
            s, taken, actions = moves[i, STATE], moves[i, ACTION], moves[i, ACTIONS]
            g = self.rewards[i] + self.gamma * g
            v = estimate = mean_sum(baseline, i, actions)
            if not self.uses_baseline:
                v = 0.0
            elif self.sees_no_state:  # its one V now depends on this action, which would bias A
                v = first_v
            self.variance[0] += SPREAD_RATE * ((g - v) * (g - v) - self.variance[0])
            self.variance[1] += SPREAD_RATE * (1 - self.variance[1])
            spread = math.sqrt(self.variance[0] / self.variance[1]) + 1e-9
            advantage = (g - v) / spread
            self.record_for_step(Advantage(s, taken, v, g, spread, advantage))
            for a in range(actions):
                for k in past.on:
                    m, f = past.slot[i, a, k], past.value[i, a, k]
                    slope = ((a == taken) - self.past_chances[i, a]) * f  # its share of ∇ln π
                    baseline.w[m] += BASELINE_RATE * (g - estimate) * f
                    if slope:
                        old = theta[m]
                        theta[m] = new = old + alpha * advantage * slope
                        self.record(WeightUpdate(s, a, m, old, alpha, advantage, slope, new))
        self.length[0] = 0

    @property
    def keeps_chances(self) -> bool:
        return self.sees_no_state

    def stop_exploring(self) -> None:
        if not self.keeps_chances:
            super().stop_exploring()

    def learned_policy(self, states: Ints) -> Floats:
        if self.keeps_chances:
            return np.nan_to_num(self.pi(states))
        return super().learned_policy(states)

    def pi(self, states: Ints) -> Floats:
        sums = self.q_values(states)
        odds = np.exp(sums - best_values(sums)[:, None])
        return np.asarray(odds / np.maximum(np.nansum(odds, axis=1, keepdims=True), 1))

    def readouts(self) -> dict[str, Readout]:
        def v(states: Ints) -> Floats:
            sums = self.by_action(self.baseline.terms(states).sum(axis=2), states)
            return np.asarray(np.nansum(sums, axis=1) / np.maximum(self.action_counts[states], 1))

        return {
            "probabilities": Readout("π", "the chance of each action", Scale.SHARE, self.pi),
            "values": Readout("V", "the baseline V", Scale.SIGNED, v),
            **{name: readout for name, readout in super().readouts().items() if name == "visits"},
        }
