"""Q(s,a) ← (1 - α)·Q(s,a) + α·[r + γ·max Q(s',·)]"""

from typing import NamedTuple

from rlplay.agents.strategy import Strategy
from rlplay.agents.table import Table
from rlplay.agents.tabular import Tabular, act_by_strategy, nothing_pending, table_parts
from rlplay.core.rng import Rng
from rlplay.core.journal import Journal
from rlplay.core.kernel import kernel
from rlplay.core.schedule import Schedule
from rlplay.core.step import NONE, Choice, Step


@kernel
class QLearning(NamedTuple):
    table: Table
    strategy: Strategy
    alpha: Schedule
    gamma: float

    def learn(self, t: Step, episode: int, journal: Journal, rng: Rng) -> None:
        alpha = self.alpha.at(self.table.visit(t.s, t.a))
        future = 0.0 if t.done else self.table.best(t.s2)
        self.table.update(t, alpha, self.gamma, future, NONE, journal)

    act = act_by_strategy
    cut = nothing_pending


LEARNER = Tabular(
    name="q-learning",
    title="Q-learning",
    about="Moves Q(s,a) towards the reward plus the best Q of the next state. It is off-policy: "
    "it learns the best behaviour whoever is playing, even you.",
    build=lambda brief: QLearning(*table_parts(brief)),
)
