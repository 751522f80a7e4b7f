"""Agents that follow a fixed policy. `random` and `optimal` do nothing more."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rlplay.agents.table import Table, new_table
from rlplay.agents.tabular import Tabular, rows, visits_readout
from rlplay.core.agent import Agent, AgentSpec, Readout, Scale
from rlplay.core.arrays import Bools, Floats, Ints, read_only
from rlplay.core.compiling import compilable
from rlplay.core.options import Option
from rlplay.core.rng import Rng
from rlplay.core.step import Choice, Step, Why
from rlplay.core.update_log import UpdateLog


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


@compilable
class Follower(NamedTuple):
    table: Table
    pi: Floats  # π(a|s)

    def learn(self, t: Step, episode: int, journal: UpdateLog, rng: Rng) -> None:
        self.table.visit(t.s, t.a)

    def act(self, s: int, episode: int, rng: Rng) -> Choice:
        return draw_action(self.pi, s, self.table.action_counts[s], rng)

    def cut(self, s: int, episode: int, journal: UpdateLog, rng: Rng) -> None:
        pass


@compilable
class Frozen(NamedTuple):
    """Acts as another agent does, but learns nothing."""

    agent: Agent

    def act(self, s: int, episode: int, rng: Rng) -> Choice:
        return self.agent.act(s, episode, rng)

    def learn(self, t: Step, episode: int, journal: UpdateLog, rng: Rng) -> None:
        pass

    def cut(self, s: int, episode: int, journal: UpdateLog, rng: Rng) -> None:
        pass


def follow(brief: AgentSpec, pi: Floats, q: Floats | None = None) -> Follower:
    table = new_table(brief)
    shown = table.q if q is None else q.copy()
    return Follower(table._replace(q=read_only(shown)), read_only(pi))


def fixed_policy(agent: Any, states: Ints) -> Bools:
    return rows(agent.table, agent.pi, states) > 0


def fixed_chances(agent: Any, s: int) -> Floats:
    weights = agent.pi[s, : agent.table.action_counts[s]]
    return np.asarray(weights / weights.sum())


@dataclass(frozen=True, kw_only=True)
class Fixed(Tabular):
    options: tuple[Option, ...] = ()

    def policy(self, agent: Any, states: Ints) -> Bools:
        return fixed_policy(agent, states)

    def chances(self, agent: Any, s: int, episode: int) -> Floats:
        return fixed_chances(agent, s)


@dataclass(frozen=True, kw_only=True)
class Passive(Fixed):
    """Follows `pi`, and learns `v`."""

    def readouts(self, agent: Any) -> Mapping[str, Readout]:
        values = Readout("V", "V of the fixed policy", Scale.SIGNED, lambda s: agent.v[s])
        return {"values": values, "visits": visits_readout(agent.table)}


def passive_parts(brief: AgentSpec) -> tuple[Table, Floats, Floats, float]:
    """The first four fields of a passive agent: table (for its counts), π, V and γ."""
    table, pi = follow(brief, brief.policy(brief.options["policy"]))
    return table, pi, np.zeros(len(pi)), brief.options["gamma"]


RANDOM = Fixed(
    name="random",
    title="Random agent",
    about="Takes any action with equal chance and learns nothing. Every learner should beat it.",
    build=lambda brief: follow(brief, brief.policy("random")),
    caveat="it does not learn",
    idle="No update: the random agent does not learn, so Q stays 0.",
)
OPTIMAL = Fixed(
    name="optimal",
    title="Optimal agent",
    about="Is handed the true Q*, from value iteration on the real T and R, and takes the best "
    "action. It learns nothing. This is what the learners are trying to become.",
    build=lambda brief: follow(brief, brief.policy("optimal"), brief.optimal_q()),
    caveat="the true values",
    idle="No update: the optimal agent already has the true Q*.",
)
