"""Agents that follow a fixed policy. `random` and `optimal` do nothing more."""

from collections.abc import Mapping
from typing import ClassVar, Self

import numpy as np

from rlplay.core.arrays import Bools, Floats, Ints, read_only
from rlplay.core.compiling import compilable
from rlplay.core.learner import AgentSpec, Learner
from rlplay.core.mdp import best_values
from rlplay.core.options import Number, Values
from rlplay.core.readout import Readout, Scale
from rlplay.core.rng import Rng
from rlplay.core.step import Choice, Why
from rlplay.core.world import Offer

INITIAL_V = Number(
    "initial_v",
    "V of a state that has had no sample yet.",
    0.0,
    (-100.0, -10.0, -1.0, 0.0, 0.5, 1.0, 10.0, 100.0),
    symbol="initial V",
)


@compilable
def draw_action(pi: Floats, s: int, actions: int, rng: Rng) -> Choice:
    """In proportion to π(·|s)."""
    total, a = 0.0, 0
    for other in range(actions):
        total += pi[s, other]
    u = rng.random() * total
    for other in range(actions):
        if u >= 0 and pi[s, other] > 0:
            a = other
        u -= pi[s, other]
    return Choice(a, Why.POLICY, 0.0, pi[s, a] / total)


def policy_chances(pi: Floats, s: int, actions: int) -> Floats:
    return np.asarray(pi[s, :actions] / pi[s, :actions].sum())


class FixedPolicy(Learner):
    follows: ClassVar[str] = ""  # the policy's name, unless the option `policy` gives it

    def __init__(self, spec: AgentSpec) -> None:
        super().__init__(spec)
        self.pi = read_only(spec.policy(self.follows or spec.options["policy"]))  # π(a|s)

    @classmethod
    def needs(cls, options: Values) -> Mapping[Offer, str]:
        if cls.follows == "random":  # it learns nothing, so any world will do
            return {}
        if not cls.follows and options["policy"] == "random":
            return super().needs(options)
        if cls.follows:
            return {Offer.MODEL: "So no optimal policy is known. Choose an agent that learns."}
        return {Offer.MODEL: "Use policy=random, or a learner that explores."}

    def act(self, s: int) -> Choice:
        return draw_action(self.pi, s, self.action_counts[s], self.rng)

    def policy(self, states: Ints) -> Bools:
        return self.by_action(self.pi[states], states) > 0

    def chances(self, s: int) -> Floats:
        return policy_chances(self.pi, s, self.action_counts[s])


class Passive(FixedPolicy):
    """It learns V of the policy that it follows."""

    letter: ClassVar[str] = "V"

    def __init__(self, spec: AgentSpec) -> None:
        super().__init__(spec)
        self.v = self._first_values()
        self.samples = np.zeros(len(self.n), np.int64)  # how many each V has had

    def _first_values(self) -> Floats:
        """A terminal state is worth 0. A simulated world has not numbered its states yet."""
        acts = (self.action_counts > 0) | self.spec.is_simulated
        return np.where(acts, self.spec.options.get("initial_v", 0.0), 0.0)

    def rebuilt(self, spec: AgentSpec) -> Self:
        learner = super().rebuilt(spec)
        np.copyto(learner.v, learner._first_values(), where=learner.samples == 0)
        return learner

    def readouts(self) -> dict[str, Readout]:
        values = Readout("V", "V of the fixed policy", Scale.SIGNED, lambda states: self.v[states])
        return {"values": values, **super().readouts()}


class RandomAgent(FixedPolicy, compiles=True):
    name = follows = "random"
    title = "Random agent"
    about = "Takes any action with equal chance and learns nothing. Every learner should beat it."
    values_note = "it does not learn"
    no_update_note = "No update: the random agent does not learn, so Q stays 0."

    def shown_q(self) -> Floats:
        return np.broadcast_to(0.0, self.n.shape)

    def readouts(self) -> dict[str, Readout]:
        q = self.table_readout("Q", "the value of each action", Scale.SIGNED, self.shown_q())
        values = Readout("V", "V = max Q", Scale.SIGNED, lambda states: best_values(q.read(states)))
        return {"q": q, "values": values, **super().readouts()}


class OptimalAgent(RandomAgent, compiles=True):
    name = follows = "optimal"
    title = "Optimal agent"
    about = (
        "Is given the true Q*, from value iteration on the real T and R, and takes the best "
        "action. It learns nothing. Compare the learners with it."
    )
    values_note = "the true values"
    no_update_note = "No update: the optimal agent already has the true Q*."

    def shown_q(self) -> Floats:
        return self.spec.optimal_q()
