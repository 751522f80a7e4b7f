"""A weighted sum of features, and what the learners that use one share."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from rlplay.agents.options import EXPLORING, divergence_limit, step_size
from rlplay.agents.tabular import Tabular
from rlplay.agents.updates import by_share
from rlplay.core.arrays import Bools, Floats, Ints, read_only
from rlplay.core.equation import Equation, worked
from rlplay.core.learner import AgentSpec
from rlplay.core.options import Option, Value, Values, hyphenated, joined
from rlplay.core.step import Choice
from rlplay.core.world import Offer


@dataclass(frozen=True)
class FeatureList(Option):
    """Which names exist depends on the world, so the learner checks them."""

    def read(self, given: object) -> Value:
        words = re.findall(r"[^\s,+]+", hyphenated(joined(given, "+")))
        text = "+".join(words)
        return None if given is None or text == "usual" else text or "none"

    def show(self, value: Value) -> str:
        return str(value or "usual")


FEATURES = FeatureList(
    "features",
    "The features to use, such as bias+tiles or one-hot; -ghost drops one. In the app: f.",
    None,
    (None, "tiles", "one-hot"),
)


class Linear(NamedTuple):
    w: Floats
    slot: Ints  # `Features.index`
    value: Floats
    on: Ints  # the features in use

    def sum(self, s: int, a: int) -> float:
        total = 0.0
        for k in self.on:
            total += self.w[self.slot[s, a, k]] * self.value[s, a, k]
        return total

    def terms(self, states: Ints) -> Floats:
        """w·f: [state, action, feature in use]"""
        index, value = self.slot[states][..., self.on], self.value[states][..., self.on]
        return np.asarray(self.w[index] * value)

    def alike(self, s: int, states: Ints) -> Bools:
        """Which of the states have just the features of s, for every action."""
        same = (self.slot[states] == self.slot[s]) & (self.value[states] == self.value[s])
        return np.asarray(same[..., self.on].all(axis=(1, 2)))


class WeightUpdate(NamedTuple):
    """A weight moves by α·error·slope. The learner's `weight_rule` names those."""

    s: int
    a: int
    weight: int  # its number
    old: float
    alpha: float
    error: float
    slope: float
    new: float

    def equation(self, learner: Any) -> Equation:
        rule = learner.weight_rule
        name = f"{rule[0]}({learner.weight_name(self.weight)})"
        return worked(name, rule, "{0} + {1}·{2}·{3}", by_share, self[3:7], self.new)


class LinearLearner(Tabular):
    """Its table `q` only holds the sums of the present state, for the strategy to read."""

    uses_table = False
    weight_rule: ClassVar[str]
    usual_features: ClassVar[str | None] = None  # where states can be listed; None: the world's

    def __init__(self, spec: AgentSpec) -> None:
        super().__init__(spec)
        features, usual = spec.features(), self.usual_features if spec.has_stable_states else None
        on = read_only(np.flatnonzero(features.select(spec.options["features"] or usual)))
        w = np.zeros(features.weights) + features.first_weights
        self.linear = Linear(w, features.index, features.value, on)

    @classmethod
    def needs(cls, options: Values) -> Mapping[Offer, str]:
        needs = {Offer.FEATURES: "Try q-learning."}
        if options.get("explore") in ("bonus", "ucb"):
            needs[Offer.STABLE_STATES] = "A bonus counts visits to states, so set epsilon instead."
        return needs

    def weight_name(self, m: int) -> str:
        return self.spec.features().weight_name(m)

    def compute_q(self, s: int) -> None:
        for a in range(self.action_counts[s]):
            self.q[s, a] = self.linear.sum(s, a)

    def act(self, s: int) -> Choice:
        self.compute_q(s)
        return self.strategy.choose(self.table(), s, self.episode[0], self.rng)

    def q_values(self, states: Ints) -> Floats:
        return self.by_action(self.linear.terms(states).sum(axis=2), states)


class LinearTd(LinearLearner):
    """It moves the weights of Q by a TD error δ."""

    options: ClassVar[tuple[Option, ...]] = (step_size(0.01), FEATURES, *EXPLORING)
    weight_rule = "w + α·δ·f"

    def __init__(self, spec: AgentSpec) -> None:
        super().__init__(spec)
        self.counts_states = spec.has_stable_states  # if not, a schedule's n counts episodes
        self.limit = divergence_limit(spec.options)
        # Weights that do not start at 0 cause errors too, even if no step has a reward.
        self.largest_reward = np.full(1, np.abs(self.linear.w).max(initial=0))

    def move_weights(self, s: int, a: int, r: float, delta: float, rho: float) -> None:
        """`rho` is the importance ratio, or 1 for a learner that has none."""
        linear, w = self.linear, self.linear.w
        alpha = self.learning_rate.at(self.n[s, a] if self.counts_states else self.episode[0])
        self.largest_reward[0] = max(self.largest_reward[0], abs(r))
        if abs(delta) > self.limit * self.largest_reward[0]:
            self.halt()
            return
        for k in linear.on:
            m, f = linear.slot[s, a, k], rho * linear.value[s, a, k]
            if f:
                old = w[m]
                w[m] = old + alpha * delta * f
                self.record_for_step(WeightUpdate(s, a, m, old, alpha, delta, f, w[m]))
