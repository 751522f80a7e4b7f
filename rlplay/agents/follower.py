"""Agents that follow a fixed policy and learn nothing: `random` and `optimal`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rlplay.agents.table import Table, new_table
from rlplay.agents.tabular import Tabular, nothing_pending, table_readouts
from rlplay.core.agent import Brief, Readout
from rlplay.core.arrays import Bools, Floats, Ints, constant
from rlplay.core.rng import Rng
from rlplay.core.journal import Journal
from rlplay.core.kernel import kernel
from rlplay.core.mdp import best_actions, evenly, legal
from rlplay.core.options import Option
from rlplay.core.step import Choice, Step, Why


def act_by_policy(self: Any, s: int, episode: int, rng: Rng) -> Choice:
    u, a = rng.random(), 0
    for other in range(self.table.choices[s]):
        if u >= 0 and self.pi[s, other] > 0:
            a = other
        u -= self.pi[s, other]
    return Choice(a, Why.POLICY, 0.0, self.pi[s, a])


@kernel
class Follower(NamedTuple):
    table: Table
    pi: Floats  # π(a|s)

    def learn(self, t: Step, episode: int, journal: Journal, rng: Rng) -> None:
        self.table.visit(t.s, t.a)

    act = act_by_policy
    cut = nothing_pending


def follow(brief: Brief, actions: Bools, q: Floats | None = None) -> Follower:
    table = new_table(brief)
    shown = table.q if q is None else q.copy()
    return Follower(table._replace(q=constant(shown)), constant(evenly(actions)))


@dataclass(frozen=True, kw_only=True)
class Fixed(Tabular):
    options: tuple[Option, ...] = ()

    def readouts(self, agent: Any) -> Mapping[str, Readout]:
        return table_readouts(agent.table)

    def policy(self, agent: Any, states: Ints) -> Bools:
        return np.asarray(agent.pi[states] > 0)

    def chances(self, agent: Any, s: int, episode: int) -> Floats:
        return np.asarray(agent.pi[s, : agent.table.choices[s]])


RANDOM = Fixed(
    name="random",
    title="Random agent",
    about="Takes any action with equal chance and learns nothing. Every learner should beat it.",
    build=lambda brief: follow(brief, legal(brief.choices, brief.width)),
    caveat="it does not learn",
    idle="No update: the random agent does not learn, so Q stays 0.",
)
OPTIMAL = Fixed(
    name="optimal",
    title="Optimal agent",
    about="Is handed the true Q*, from value iteration on the real T and R, and takes the best "
    "action. It learns nothing. This is what the learners are trying to become.",
    build=lambda brief: follow(brief, best_actions(brief.optimal_q()), brief.optimal_q()),
    caveat="the true values",
    idle="No update: the optimal agent already has the true Q*.",
)
