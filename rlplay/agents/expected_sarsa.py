"""Q(s,a) ← (1 - α)·Q(s,a) + α·[r + γ·Σ π(a'|s')·Q(s',a')]"""

from typing import NamedTuple

from rlplay.agents.strategy import Strategy
from rlplay.agents.table import Table
from rlplay.agents.tabular import Tabular, table_parts
from rlplay.core.compiling import compilable
from rlplay.core.rng import Rng
from rlplay.core.schedule import Schedule
from rlplay.core.step import Choice, Step
from rlplay.core.update_log import UpdateLog


@compilable
class ExpectedSarsa(NamedTuple):
    table: Table
    strategy: Strategy
    alpha: Schedule
    gamma: float

    def learn(self, t: Step, episode: int, journal: UpdateLog, rng: Rng) -> None:
        alpha = self.alpha.at(self.table.visit(t.s, t.a))
        future = 0.0
        if not t.done:
            for a2 in range(self.table.action_counts[t.s2]):
                pi = self.strategy.chance(self.table, t.s2, a2, episode)
                future += pi * self.table.q[t.s2, a2]
        journal.record(self.table.update(t, alpha, self.gamma, future))

    def act(self, s: int, episode: int, rng: Rng) -> Choice:
        return self.strategy.choose(self.table, s, episode, rng)

    def cut(self, s: int, episode: int, journal: UpdateLog, rng: Rng) -> None:
        pass


LEARNER = Tabular(
    name="expected-sarsa",
    title="Expected SARSA",
    about="Like SARSA, but it averages over the actions that it might take next instead of waiting "
    "to see one. The same target with less noise, so it can use a larger α.",
    rule=__doc__,
    build=lambda brief: ExpectedSarsa(*table_parts(brief)),
    learns_by_strategy=True,
    future="Σ π·Q({s2},·)",
)
