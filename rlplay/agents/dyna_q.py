"""Q-learning on each real step, and then on steps imagined from a learned model"""

from typing import NamedTuple

from rlplay.agents.model import Model, Modelling, new_model
from rlplay.agents.options import ALPHA, EXPLORING, INITIAL_Q
from rlplay.agents.strategy import Strategy
from rlplay.agents.table import Table
from rlplay.agents.tabular import table_parts
from rlplay.core.compiling import compilable
from rlplay.core.options import Number
from rlplay.core.rng import Rng
from rlplay.core.schedule import Schedule
from rlplay.core.step import Choice, Step
from rlplay.core.update_log import UpdateLog

PLANNING_STEPS = Number(
    "planning_steps",
    "How many imagined steps follow each real one. At 0 this is Q-learning.",
    10,
    (0, 1, 2, 5, 10, 20, 50, 100),
    low=0,
    high=10_000,
    whole=True,
)


@compilable
class DynaQ(NamedTuple):
    table: Table
    strategy: Strategy
    alpha: Schedule
    gamma: float
    model: Model
    planning_steps: int

    def learn(self, t: Step, episode: int, journal: UpdateLog, rng: Rng) -> None:
        self.table.visit(t.s, t.a)
        self.model.observe(t)
        for i in range(1 + self.planning_steps):
            step = t if i == 0 else self.model.imagine(rng)
            alpha = self.alpha.at(self.table.n[step.s, step.a])
            future = 0.0 if step.done else self.table.best(step.s2)
            journal.record(self.table.update(step, alpha, self.gamma, future))

    def act(self, s: int, episode: int, rng: Rng) -> Choice:
        return self.strategy.choose(self.table, s, episode, rng)

    def cut(self, s: int, episode: int, journal: UpdateLog, rng: Rng) -> None:
        pass


LEARNER = Modelling(
    name="dyna-q",
    title="Dyna-Q",
    about="Q-learning that also remembers what happened, and replays it between real steps. "
    "Thinking is cheaper than acting: one success can spread through a whole maze.",
    rule=__doc__,
    build=lambda brief: DynaQ(
        *table_parts(brief), new_model(brief), brief.options["planning_steps"]
    ),
    options=(ALPHA, PLANNING_STEPS, INITIAL_Q, *EXPLORING),
    draws=True,
    more="{} more from imagined steps",
)
