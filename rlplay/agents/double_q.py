"""On a coin toss, Q₁(s,a) ← (1 - α)·Q₁(s,a) + α·[r + γ·Q₂(s', argmax Q₁(s',·))], or the reverse"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from rlplay.agents.strategy import Strategy, new_strategy
from rlplay.agents.table import Table, new_table
from rlplay.agents.tabular import Tabular, explain_blend, rows, table_parts
from rlplay.core.agent import AgentSpec, Names, Readout, Scale
from rlplay.core.compiling import compilable
from rlplay.core.equation import Equation
from rlplay.core.rng import Rng
from rlplay.core.schedule import Schedule
from rlplay.core.step import NONE, Choice, Step, Update
from rlplay.core.update_log import UpdateLog


@compilable
class DoubleQ(NamedTuple):
    table: Table  # the mean of the two, which it acts on
    strategy: Strategy
    alpha: Schedule
    gamma: float
    first: Table
    second: Table
    greedy: Strategy

    def learn(self, t: Step, episode: int, journal: UpdateLog, rng: Rng) -> None:
        coin = rng.below(2)
        own, other = (self.second, self.first) if coin else (self.first, self.second)
        a2 = NONE if t.done else self.greedy.choose(own, t.s2, episode, rng).a
        future = 0.0 if t.done else other.q[t.s2, a2]
        alpha = self.alpha.at(own.visit(t.s, t.a))
        journal.record(own.update(t, alpha, self.gamma, future, a2, coin))
        self.table.visit(t.s, t.a)
        self.table.q[t.s, t.a] = (own.q[t.s, t.a] + other.q[t.s, t.a]) / 2

    def act(self, s: int, episode: int, rng: Rng) -> Choice:
        return self.strategy.choose(self.table, s, episode, rng)

    def cut(self, s: int, episode: int, journal: UpdateLog, rng: Rng) -> None:
        pass


def build(brief: AgentSpec) -> DoubleQ:
    greedy = new_strategy({**brief.options, "explore": "greedy"})
    return DoubleQ(*table_parts(brief), new_table(brief), new_table(brief), greedy)


class Doubled(Tabular):
    def readouts(self, agent: Any) -> Mapping[str, Readout]:
        def of(table: Table, symbol: str, about: str) -> Readout:
            return Readout(symbol, about, Scale.SIGNED, lambda s: rows(table, table.q, s))

        return {
            **super().readouts(agent),
            "q1": of(agent.first, "Q₁", "the first table"),
            "q2": of(agent.second, "Q₂", "the second table"),
        }

    def explain(self, update: Update, names: Names) -> Equation:
        own, other = ("Q₂", "Q₁") if update.rule else ("Q₁", "Q₂")
        return explain_blend(update, names, own, other + "({s2},{a2})")


LEARNER = Doubled(
    name="double-q",
    title="Double Q-learning",
    about="Keeps two tables: one picks the best next action and the other says what it is worth. "
    "A lucky overestimate in one is then not believed, as it is by the max in Q-learning.",
    rule=__doc__,
    build=build,
    draws=True,
    caveat="Q is the mean of Q₁ and Q₂",
)
