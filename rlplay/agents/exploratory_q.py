"""Q(s,a) ← (1 - α)·Q(s,a) + α·[r + γ·max f(Q(s',·), N(s',·))], where f(u,n) = u + k/n"""

from rlplay.agents.options import ALPHA, INITIAL_Q, K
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
class ExploratoryQ(NamedTuple):
    table: Table
    strategy: Strategy
    alpha: Schedule
    gamma: float

    def learn(self, t: Step, episode: int, journal: Journal, rng: Rng) -> None:
        alpha = self.alpha.at(self.table.visit(t.s, t.a))
        future = 0.0 if t.done else self.strategy.best_score(self.table, t.s2, 0)
        self.table.update(t, alpha, self.gamma, future, NONE, journal)

    act = act_by_strategy
    cut = nothing_pending


LEARNER = Tabular(
    name="exploratory-q",
    title="Exploratory Q-learning",
    about="Acts on f = Q + k/N and also backs f up, so the bonus spreads to states that lead to "
    "unknown ones. Its Q therefore includes bonuses, and overstates the true value.",
    build=lambda brief: ExploratoryQ(*table_parts(brief)),
    options=(ALPHA, INITIAL_Q, K),
    fixed={"explore": "bonus"},
    future="max f({s2},·)",
    caveat="Q includes bonuses",
)
