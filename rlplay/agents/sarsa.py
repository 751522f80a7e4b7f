"""Q(s,a) ← (1 - α)·Q(s,a) + α·[r + γ·Q(s',a')], where a' is the action then really taken"""

from typing import NamedTuple

from rlplay.agents.strategy import Strategy
from rlplay.agents.table import Table
from rlplay.agents.tabular import Tabular, table_parts
from rlplay.agents.waiting import WAITS, Waiting, cut_on_policy, learn_on_policy, new_waiting
from rlplay.core.compiling import compilable
from rlplay.core.rng import Rng
from rlplay.core.schedule import Schedule
from rlplay.core.step import Choice, Step
from rlplay.core.update_log import UpdateLog


@compilable
class Sarsa(NamedTuple):
    table: Table
    strategy: Strategy
    alpha: Schedule
    gamma: float
    waiting: Waiting

    def back_up(self, t: Step, a2: int, journal: UpdateLog) -> None:
        alpha = self.alpha.at(self.table.n[t.s, t.a])
        future = 0.0 if t.done else self.table.q[t.s2, a2]
        journal.record(self.table.update(t, alpha, self.gamma, future, a2))

    def act(self, s: int, episode: int, rng: Rng) -> Choice:
        return self.strategy.choose(self.table, s, episode, rng)

    def learn(self, t: Step, episode: int, journal: UpdateLog, rng: Rng) -> None:
        learn_on_policy(self, t, journal)

    def cut(self, s: int, episode: int, journal: UpdateLog, rng: Rng) -> None:
        cut_on_policy(self, s, episode, journal, rng)


LEARNER = Tabular(
    name="sarsa",
    title="SARSA",
    about="Moves Q(s,a) towards the reward plus Q of the action taken next. It is on-policy: it "
    "learns what its own play is worth, blunders included, so it keeps away from edges.",
    rule=__doc__,
    build=lambda brief: Sarsa(*table_parts(brief), new_waiting()),
    future="Q({s2},{a2})",
    idle=WAITS,
)
