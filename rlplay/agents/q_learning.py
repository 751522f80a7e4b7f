"""Q(s,a) ← (1 - α)·Q(s,a) + α·[r + γ·max Q(s',·)]"""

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
class QLearning(NamedTuple):
    table: Table
    strategy: Strategy
    alpha: Schedule
    gamma: float

    def learn(self, t: Step, episode: int, journal: UpdateLog, rng: Rng) -> None:
        alpha = self.alpha.at(self.table.visit(t.s, t.a))
        future = 0.0 if t.done else self.table.best(t.s2)
        journal.record(self.table.update(t, alpha, self.gamma, future))

    def act(self, s: int, episode: int, rng: Rng) -> Choice:
        return self.strategy.choose(self.table, s, episode, rng)

    def cut(self, s: int, episode: int, journal: UpdateLog, rng: Rng) -> None:
        pass


LEARNER = Tabular(
    name="q-learning",
    title="Q-learning",
    about="Moves Q(s,a) towards the reward plus the best Q of the next state. It is off-policy: "
    "it learns the best behaviour whoever is playing, even you.",
    rule=__doc__,
    build=lambda brief: QLearning(*table_parts(brief)),
)
