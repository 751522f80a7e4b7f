"""V(s) ← (1 - α)·V(s) + α·[r + γ·V(s')]"""

from typing import NamedTuple

import numpy as np

from rlplay.agents.follower import Passive, draw_action, passive_parts
from rlplay.agents.options import ALPHA, rate
from rlplay.agents.table import Table, blend
from rlplay.agents.tabular import explain_blend
from rlplay.core.agent import Names
from rlplay.core.arrays import Floats, Ints
from rlplay.core.compiling import compilable
from rlplay.core.equation import Equation
from rlplay.core.options import POLICY
from rlplay.core.rng import Rng
from rlplay.core.schedule import Schedule
from rlplay.core.step import NONE, Choice, Step, Update
from rlplay.core.update_log import UpdateLog


@compilable
class TemporalDifference(NamedTuple):
    table: Table
    pi: Floats
    v: Floats
    gamma: float
    alpha: Schedule
    n: Ints  # visits to each state

    def learn(self, t: Step, episode: int, journal: UpdateLog, rng: Rng) -> None:
        self.table.visit(t.s, t.a)
        self.n[t.s] += 1
        old, alpha = self.v[t.s], self.alpha.at(self.n[t.s])
        s2, future = (NONE, 0.0) if t.done else (t.s2, self.v[t.s2])
        self.v[t.s] = new = blend(old, alpha, t.r, self.gamma, future)
        journal.record(Update(t.s, 0, s2, NONE, old, alpha, t.r, self.gamma, future, new, 0))

    def act(self, s: int, episode: int, rng: Rng) -> Choice:
        return draw_action(self.pi, s, self.table.action_counts[s], rng)

    def cut(self, s: int, episode: int, journal: UpdateLog, rng: Rng) -> None:
        pass


class Blending(Passive):
    def explain(self, update: Update, names: Names) -> Equation:
        return explain_blend(update, names, "V", "V({s2})")


LEARNER = Blending(
    name="td",
    title="Temporal difference",
    about="Follows a fixed policy, and after each step moves V(s) towards the reward plus V of the "
    "next state. V alone gives no policy without T and R, which is why others learn Q.",
    rule=__doc__,
    build=lambda brief: TemporalDifference(
        *passive_parts(brief),
        rate(brief.options, ALPHA),
        np.zeros(len(brief.action_counts), np.int64),
    ),
    options=(POLICY, ALPHA),
)
