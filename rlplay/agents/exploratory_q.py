"""Q(s,a) ← (1 - α)·Q(s,a) + α·[r + γ·max f(Q(s',·), N(s',·))], where f(u,n) = u + k/n"""

from typing import NamedTuple

from rlplay.agents.options import ALPHA, INITIAL_Q, K
from rlplay.agents.strategy import Strategy
from rlplay.agents.table import Table
from rlplay.agents.tabular import Tabular, table_parts
from rlplay.core.compiling import compilable
from rlplay.core.rng import Rng
from rlplay.core.schedule import Schedule
from rlplay.core.step import Choice, Step
from rlplay.core.update_log import UpdateLog


@compilable
class ExploratoryQ(NamedTuple):
    table: Table
    strategy: Strategy
    alpha: Schedule
    gamma: float

    def learn(self, t: Step, episode: int, journal: UpdateLog, rng: Rng) -> None:
        alpha = self.alpha.at(self.table.visit(t.s, t.a))
        future = 0.0 if t.done else self.strategy.best_score(self.table, t.s2, 0)
        journal.record(self.table.update(t, alpha, self.gamma, future))

    def act(self, s: int, episode: int, rng: Rng) -> Choice:
        return self.strategy.choose(self.table, s, episode, rng)

    def cut(self, s: int, episode: int, journal: UpdateLog, rng: Rng) -> None:
        pass


LEARNER = Tabular(
    name="exploratory-q",
    title="Exploratory Q-learning",
    about="Acts on f = Q + k/N and also backs f up, so the bonus spreads to states that lead to "
    "unknown ones. Its Q therefore includes bonuses, and overstates the true value.",
    rule=__doc__,
    build=lambda brief: ExploratoryQ(*table_parts(brief)),
    options=(ALPHA, INITIAL_Q, K),
    fixed={"explore": "bonus"},
    learns_by_strategy=True,
    future="max f({s2},·)",
    caveat="Q includes bonuses",
)
