"""Built-in learners with one part written by the user: the strategy, or the features."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from rlplay.agents.linear import Linear
from rlplay.agents.linear_q import LinearQ
from rlplay.agents.own_base import RunsOwnCode, Situation
from rlplay.agents.own_file import FAULTS
from rlplay.agents.q_learning import QLearning
from rlplay.core.arrays import Floats, Ints
from rlplay.core.errors import printable
from rlplay.core.features import Features
from rlplay.core.learner import AgentSpec
from rlplay.core.options import Values
from rlplay.core.step import Choice
from rlplay.core.world import Offer


class OwnStrategy(RunsOwnCode, QLearning):
    like = QLearning
    not_state = (*RunsOwnCode.not_state, "arguments", "explores")

    def __init__(self, spec: AgentSpec) -> None:
        self.arguments = {name: spec.options[name] for name in self.own_options}
        self.explores = True
        others = {name: x for name, x in spec.options.items() if name not in self.arguments}
        super().__init__(spec._replace(options=others))

    def act(self, s: int) -> Choice:
        if not self.explores:
            return super().act(s)
        _, actions = self.here = self.situations[s]
        q, n = (dict(zip(actions, x[s].tolist(), strict=False)) for x in (self.q, self.n))
        try:
            action = self.loaded.main([*actions], q, n, **self.arguments)
        except FAULTS as error:
            raise self.code.fault(error) from error
        if isinstance(action, str) and action in actions:
            return self.choices[actions.index(action)]
        raise self.not_an_action("choose", action)

    def chances(self, s: int) -> Any:
        return None

    def stop_exploring(self) -> None:
        self.explores = False


class OwnFeatures(RunsOwnCode, LinearQ):
    """A feature gets its weight when it is first used in an update."""

    like = LinearQ
    not_state = (*RunsOwnCode.not_state, "linear")

    def __init__(self, spec: AgentSpec) -> None:
        none = Features((), np.zeros(0, np.int64), np.zeros(0), spec.observations, "none")
        options = {**spec.options, "features": None}
        super().__init__(spec._replace(options=options, features=lambda: none))
        self.w: dict[Any, float] = {}
        self.numbers: dict[Any, int] = {}  # of the weights, which the log of updates needs

    @classmethod
    def needs(cls, options: Values) -> Mapping[Offer, str]:
        return {k: x for k, x in super().needs(options).items() if k is not Offer.FEATURES}

    def _sums(self, situation: Situation) -> list[float]:
        (state, actions), w = situation, self.w
        features = (self.features_of(state, action) for action in actions)
        sums = [sum(w.get(name, 0.0) * f for name, f in x.items()) for x in features]
        if not math.isfinite(sum(sums)):
            raise ArithmeticError(f"a feature of {state} is not a finite number")
        return sums

    def compute_q(self, s: int) -> None:
        sums = self._sums(self.here)
        self.q[s, : len(sums)] = sums

    def act(self, s: int) -> Choice:
        self.before_move(s)
        try:
            return super().act(s)
        except FAULTS as error:
            raise self.code.fault(error) from error

    def learn(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        (state, actions), self.here = self.here, self.situations[s2]
        try:
            features = self.features_of(state, actions[a])
            numbers = [self.numbers.setdefault(name, len(self.numbers)) for name in features]
            # Just this step's part of the arrays that the rule reads.
            w: Any = {m: self.w.get(name, 0.0) for m, name in zip(numbers, features, strict=True)}
            slot: Any = {(s, a, k): m for k, m in enumerate(numbers)}
            value: Any = dict(zip(slot, features.values(), strict=True))
            self.linear = Linear(w, slot, value, range(len(slot)))  # type: ignore[arg-type]
            super().learn(s, a, r, s2, done)
            self.w.update(zip(features, map(float, w.values()), strict=True))
        except FAULTS as error:
            self.halt_at(error)

    def q_values(self, states: Ints) -> Floats:
        q = np.zeros((len(states), self.spec.width))
        for i, s in enumerate(states.tolist()):
            for a, features in enumerate(self.feature_values(s)):
                q[i, a] = sum(self.w.get(name, 0.0) * f for name, f in features.items())
        return self.by_action(q, states)

    @property
    def weights(self) -> dict[Any, float]:
        return self.w.copy()

    def weight_name(self, m: int) -> str:
        return printable(str([*self.numbers][m]))
