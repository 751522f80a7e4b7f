"""Q(s,a) ← (1 - α)·Q(s,a) + α·[r + γ·Q(s',a')], where a' is the action then really taken"""

from rlplay.agents.waiting import Waiting, new_waiting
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
class Sarsa(NamedTuple):
    table: Table
    strategy: Strategy
    alpha: Schedule
    gamma: float
    waiting: Waiting

    def back_up(self, t: Step, a2: int, journal: Journal) -> None:
        alpha = self.alpha.at(self.table.n[t.s, t.a])
        future = 0.0 if t.done else self.table.q[t.s2, a2]
        self.table.update(t, alpha, self.gamma, future, a2, journal)

    def learn(self, t: Step, episode: int, journal: Journal, rng: Rng) -> None:
        if self.waiting.holds():
            self.back_up(self.waiting.release(), t.a, journal)
        self.table.visit(t.s, t.a)
        if t.done:
            self.back_up(t, NONE, journal)
        else:
            self.waiting.hold(t)

    def cut(self, s: int, episode: int, journal: Journal, rng: Rng) -> None:
        """No next action will be taken, so use the one that it would have chosen."""
        if self.waiting.holds():
            self.back_up(self.waiting.release(), self.act(s, episode, rng).a, journal)

    act = act_by_strategy


LEARNER = Tabular(
    name="sarsa",
    title="SARSA",
    about="Moves Q(s,a) towards the reward plus Q of the action taken next. It is on-policy: it "
    "learns what its own play is worth, blunders included, so it keeps away from edges.",
    build=lambda brief: Sarsa(*table_parts(brief), new_waiting()),
    future="Q({s2},{a2})",
    idle="The update waits for the next action, a'.",
)
