"""What the learners that have a network share."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from rlplay.agents.network import new_network
from rlplay.agents.tabular import Tabular
from rlplay.core import kernels
from rlplay.core.arrays import Floats, Ints
from rlplay.core.errors import InputError, quote
from rlplay.core.learner import AgentSpec
from rlplay.core.options import Option, Value, Values, joined
from rlplay.core.rng import stream
from rlplay.core.state import move_state
from rlplay.core.step import Choice
from rlplay.core.world import Offer

MOST_LAYERS, LEAST_UNITS, MOST_UNITS = 4, 2, 512


@dataclass(frozen=True)
class LayerSizes(Option):
    def read(self, given: object) -> Value:
        text = joined(given, "x").strip().lower()
        sizes = re.split(r"\s*[x×,]\s*", text, maxsplit=MOST_LAYERS - 1)
        if not all(
            re.fullmatch("[0-9]{1,3}", n) and LEAST_UNITS <= int(n) <= MOST_UNITS for n in sizes
        ):
            raise InputError(
                f"{self.name} must be up to {MOST_LAYERS} sizes from {LEAST_UNITS} to "
                f"{MOST_UNITS}, such as 32 or 64x64; not {quote(given)}."
            )
        return "x".join(str(int(n)) for n in sizes)


LAYERS = LayerSizes(
    "layers",
    "The units in each hidden layer of the network. After a change, it must learn again.",
    "64x64",
    ("4", "16", "64", "16x16", "32x32", "64x64", "128x128", "64x64x64"),
)


class DeepLearner(Tabular):
    """Its network has an output for each action. The table `q` only holds those of the present
    state, for the strategy to read."""

    uses_table = False
    more_outputs: ClassVar[int] = 0
    batch: ClassVar[int]  # the most examples in one gradient step

    def __init__(self, spec: AgentSpec) -> None:
        super().__init__(spec)
        self.inputs = spec.observations()
        hidden = map(int, spec.options["layers"].split("x"))
        sizes = self.inputs.shape[1], *hidden, spec.width + self.more_outputs
        self.network = new_network(sizes, self.batch, stream(spec.seed, "network"))
        self.unit = 1.0  # of the actions' outputs
        self.rows = np.zeros(self.batch, np.int64)  # the examples to load
        self.is_current = np.zeros(1, np.bool_)  # the first example's outputs fit its inputs

    @classmethod
    def needs(cls, options: Values) -> Mapping[Offer, str]:
        return {Offer.OBSERVATION: "Try q-learning."}

    def rebuilt(self, spec: AgentSpec) -> Self:
        learner = super().rebuilt(spec)
        if not np.array_equal(learner.network.layers, self.network.layers):
            fresh = self.build(spec)  # the old weights mean nothing in the new shape
            for kept in ("n", "episode", "rng", "log", "inputs"):
                move_state(getattr(learner, kept), getattr(fresh, kept))
            return fresh
        return learner

    def look_at(self, s: int) -> None:
        """Make s the network's first example, and work out its outputs."""
        if not self.is_current[0] or kernels.differs(self.network.units, self.inputs, s):
            self.rows[0], self.is_current[0] = s, True
            self.network.load(self.inputs, self.rows[:1])
            self.network.forward(self.network.weights, 1)

    def forward_batch(self, weights: kernels.Array, inputs: kernels.Array, rows: Ints) -> None:
        self.is_current[0] = False
        self.network.load(inputs, rows)
        self.network.forward(weights, len(rows))

    def act(self, s: int) -> Choice:
        self.look_at(s)
        for a in range(self.action_counts[s]):
            self.q[s, a] = self.unit * self.network.output(0, a)
        return self.strategy.choose(self.table(), s, self.episode[0], self.rng)

    def q_values(self, states: Ints) -> Floats:
        outputs = self.network.outputs(self.inputs[states])
        return self.by_action(self.unit * outputs[:, : self.spec.width], states)

    def influences(self, s: int) -> Floats:
        """How much the best action's lead over the mean changes, if one input is set to 0."""
        x, found = self.inputs[s], np.zeros(self.inputs.shape[1])
        on = np.flatnonzero(x)
        examples = np.tile(x, (1 + len(on), 1))
        examples[1 + np.arange(len(on)), on] = 0
        outputs = self.unit * self.network.outputs(examples)[:, : max(1, self.action_counts[s])]
        leads = outputs[:, outputs[0].argmax()] - outputs.mean(axis=1)
        found[on] = np.abs(leads[1:] - leads[0])
        return found
