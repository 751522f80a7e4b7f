"""What agents with a `table` and a `strategy` share, and how they describe themselves."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from rlplay.agents.options import ALPHA, EXPLORING, INITIAL_Q, rate
from rlplay.agents.strategy import BONUS, GREEDY, UCB, Strategy, new_strategy
from rlplay.agents.table import Table, blend, new_table, nudged
from rlplay.core.agent import Agent, AgentSpec, Learner, Names, Readout, Scale
from rlplay.core.arrays import Bools, Floats, Ints
from rlplay.core.equation import Equation, worked
from rlplay.core.mdp import best_actions, best_values, legal
from rlplay.core.numbers import short
from rlplay.core.options import Option
from rlplay.core.schedule import Schedule
from rlplay.core.step import NONE, Update

WAITS_FOR_RETURN = "The update waits for the end of the episode, when each return G is known."


def tables(agent: Any) -> list[Table]:
    return [part for part in agent if isinstance(part, Table)]


def possible(table: Table, states: Ints, numbers: NDArray[Any]) -> Floats:
    """With NaN for the actions that a state lacks, as a `Readout` gives them."""
    return np.where(legal(table.action_counts[states], numbers.shape[1]), numbers, np.nan)


def rows(table: Table, array: NDArray[Any], states: Ints) -> Floats:
    return possible(table, states, array[states])


def visits_readout(table: Table) -> Readout:
    return Readout("N", "times tried", Scale.COUNT, lambda s: rows(table, table.n, s))


def bonus_readout(table: Table, strategy: Strategy) -> Readout:
    def read(states: Ints) -> Floats:
        n = table.n[states]
        t = np.zeros_like(n)
        if strategy.kind == UCB:
            t += n.sum(axis=1, keepdims=True)
        # Few (N, t) pairs are distinct, so ask the strategy once for each. As complex numbers
        # they sort far faster than as rows.
        pairs, where = np.unique(n[n > 0] + 1j * t[n > 0], return_inverse=True)
        distinct = [strategy.bonus(int(z.real), int(z.imag)) for z in pairs.tolist()]
        bonuses = np.full(n.shape, strategy.bonus(0, 0))
        bonuses[n > 0] = np.array(distinct)[where]
        return possible(table, states, bonuses)

    about = "c·√(ln t / N), and ∞ if untried"
    if strategy.kind == BONUS:
        about = f"k/N, and {short(strategy.untried)} if untried"
    return Readout("bonus", about, Scale.BONUS, read)


def pair_name(letter: str, u: Update, names: Names) -> str:
    return f"{letter}({names.name(u.s)},{names.symbol(u.s, u.a)})"


def explain_blend(u: Update, names: Names, letter: str, future: str) -> Equation:
    rule, template = f"(1 - α)·{letter} + α·r", "(1 - {1})·{0} + {1}·{2}"
    if u.s2 != NONE:
        a2 = "" if u.a2 == NONE else names.symbol(u.s2, u.a2)
        rule = f"(1 - α)·{letter} + α·(r + γ·{future.format(s2=names.name(u.s2), a2=a2)})"
        template = "(1 - {1})·{0} + {1}·({2} + {3}·{4})"
    name = f"V({names.name(u.s)})" if letter == "V" else pair_name(letter, u, names)
    return worked(name, rule, template, blend, (u.old, u.alpha, u.r, u.gamma, u.future), u.new)


def explain_nudge(u: Update, name: str, rule: str) -> Equation:
    return worked(name, rule, "{0} + {1}·{2}·{3}", nudged, (u.old, u.alpha, u.r, u.future), u.new)


@dataclass(frozen=True, kw_only=True)
class Tabular(Learner):
    future: str = "max Q({s2},·)"  # what the rule takes the next state to be worth
    options: tuple[Option, ...] = (ALPHA, INITIAL_Q, *EXPLORING)

    def rebuild(self, agent: Any, brief: AgentSpec) -> Agent:
        fresh: Any = super().rebuild(agent, brief)
        if INITIAL_Q in self.options:
            for table in tables(fresh):
                table.q[fresh.table.n == 0] = brief.options["initial_q"]
        return cast(Agent, fresh)

    def q(self, agent: Any, states: Ints) -> Floats:
        return np.asarray(agent.table.q[states])

    def readouts(self, agent: Any) -> Mapping[str, Readout]:
        def q(states: Ints) -> Floats:
            return possible(agent.table, states, self.q(agent, states))

        readouts = {
            "q": Readout("Q", "the value of each action", Scale.SIGNED, q),
            "values": Readout("V", "V = max Q", Scale.SIGNED, lambda s: best_values(q(s))),
            "visits": visits_readout(agent.table),
        }
        if hasattr(agent, "strategy") and agent.strategy.kind >= BONUS:
            readouts["bonus"] = bonus_readout(agent.table, agent.strategy)
        return readouts

    def policy(self, agent: Any, states: Ints) -> Bools:
        return best_actions(possible(agent.table, states, self.q(agent, states)))

    def chances(self, agent: Any, s: int, episode: int) -> Floats:
        here = np.array([s])
        row = Table(self.q(agent, here), agent.table.n[here], agent.table.action_counts[here])
        return np.array(
            [agent.strategy.chance(row, 0, a, episode) for a in range(row.action_counts[0])]
        )

    def exploiting(self, agent: Any) -> Any:
        if not hasattr(agent, "strategy"):
            return agent
        return agent._replace(strategy=agent.strategy._replace(kind=GREEDY, uses_epsilon=False))

    def explain(self, update: Update, names: Names) -> Equation:
        return explain_blend(update, names, "Q", self.future)


def table_parts(brief: AgentSpec) -> tuple[Table, Strategy, Schedule, float]:
    """The first four fields of most tabular agents: table, strategy, α and γ."""
    options = brief.options
    return new_table(brief), new_strategy(options), rate(options, ALPHA), options["gamma"]
