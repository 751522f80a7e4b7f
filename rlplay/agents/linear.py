"""A weighted sum of features, and what the learners that use one share."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol, cast

import numpy as np

from rlplay.agents.options import ALPHA, for_ever
from rlplay.agents.table import Table
from rlplay.agents.tabular import Tabular, explain_nudge
from rlplay.core.agent import AgentSpec, Names, Readout
from rlplay.core.arrays import Bools, Floats, Ints, read_only
from rlplay.core.compiling import compilable
from rlplay.core.equation import Equation
from rlplay.core.features import Features
from rlplay.core.options import Option, Rate, Value, Values, hyphenated
from rlplay.core.step import Update

WEIGHT = 1  # the rule of an update that moves one weight: a2 is its number, and future its feature


@dataclass(frozen=True)
class FeatureList(Option):
    """Which names exist depends on the world, so the learner checks them."""

    def read(self, given: object) -> Value:
        words = re.findall(r"[^\s,+]+", hyphenated(given))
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


def blown_up(options: Values) -> float:
    """An error of this many times the largest reward is a hundred times any true value."""
    return for_ever(100, options)


def step_size(default: float) -> Rate:
    """α, for a learner whose estimates share their weights."""
    presets = (0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0)
    about = (
        "The learning rate: how far the weights move on each sample. Too high, and they blow up."
    )
    return replace(ALPHA, about=about, default=default, presets=presets, high=1000)


@compilable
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

    def fill(self, table: Table, s: int) -> None:
        """Put the sums for s where a strategy looks for Q."""
        for a in range(table.action_counts[s]):
            table.q[s, a] = self.sum(s, a)


def new_linear(brief: AgentSpec, usual: str | None = None) -> Linear:
    features = brief.features()
    on = np.flatnonzero(features.select(brief.options["features"] or usual))
    return Linear(np.zeros(features.weights), features.index, features.value, read_only(on))


def shares(linear: Linear, states: Ints) -> Floats:
    """w·f: [state, action, feature in use]"""
    index, value = linear.slot[states][..., linear.on], linear.value[states][..., linear.on]
    return np.asarray(linear.w[index] * value)


def alike(linear: Linear, s: int, states: Ints) -> Bools:
    """Which of the states have just the features of s, for every action."""
    same = (linear.slot[states] == linear.slot[s]) & (linear.value[states] == linear.value[s])
    return np.asarray(same[..., linear.on].all(axis=(1, 2)))


class Sensing(Names, Protocol):
    @property
    def features(self) -> Features: ...


def explain_weight(u: Update, names: Names, letter: str, rule: str) -> Equation:
    name = f"{letter}({cast(Sensing, names).features.weight_name(u.a2)})"
    return explain_nudge(u, name, rule)


@dataclass(frozen=True, kw_only=True)
class Generalising(Tabular):
    """Its `table` counts visits where states last, and holds the numbers of the state in hand."""

    tabular: bool = False

    def q(self, agent: Any, states: Ints) -> Floats:
        return np.asarray(shares(agent.linear, states).sum(axis=2))

    def readouts(self, agent: Any) -> Mapping[str, Readout]:
        readouts = dict(super().readouts(agent))
        if not agent.has_stable_states:
            del readouts["visits"]
        return readouts
