"""V(s) = the mean of the returns G that followed s"""

from typing import NamedTuple

import numpy as np

from rlplay.agents.follower import Passive, draw_action, passive_parts
from rlplay.agents.table import Table
from rlplay.agents.tabular import WAITS_FOR_RETURN
from rlplay.core.agent import AgentSpec, Names
from rlplay.core.arrays import Floats, Ints
from rlplay.core.compiling import compilable
from rlplay.core.equation import Equation, worked
from rlplay.core.errors import InputError
from rlplay.core.options import POLICY, Option
from rlplay.core.rng import Rng
from rlplay.core.step import NONE, Choice, Step, Update
from rlplay.core.update_log import UpdateLog

VISIT = Option(
    "visit",
    "Whether every visit to a state gives a sample, or only the first in each episode.",
    "every",
    ("every", "first"),
)
LONGEST_EPISODE = 10_000_000  # it holds a whole one


@compilable
def mean_with(total: float, g: float, n: float) -> float:
    return (total + g) / n


@compilable
class Direct(NamedTuple):
    table: Table
    pi: Floats
    v: Floats
    gamma: float
    first_only: bool
    totals: Floats  # for each state: the sum of its returns,
    samples: Ints  # their number,
    ahead: Ints  # and its visits in this episode that are not yet counted
    states: Ints  # this episode so far
    rewards: Floats
    length: Ints

    def learn(self, t: Step, episode: int, journal: UpdateLog, rng: Rng) -> None:
        self.table.visit(t.s, t.a)
        self.states[self.length[0]], self.rewards[self.length[0]] = t.s, t.r
        self.length[0] += 1
        self.ahead[t.s] += 1
        if t.done:
            self.average(0.0, journal)

    def cut(self, s: int, episode: int, journal: UpdateLog, rng: Rng) -> None:
        """The rest of the return is unseen, so V(s) stands in for it."""
        self.average(self.v[s], journal)

    def average(self, g: float, journal: UpdateLog) -> None:
        for i in range(self.length[0] - 1, -1, -1):
            s, g = self.states[i], self.rewards[i] + self.gamma * g
            self.ahead[s] -= 1
            if not (self.first_only and self.ahead[s]):
                old, total, n = self.v[s], self.totals[s], self.samples[s] + 1
                self.v[s] = mean_with(total, g, n)
                self.totals[s], self.samples[s] = total + g, n
                journal.record(Update(s, 0, NONE, NONE, old, 1 / n, g, 0.0, total, self.v[s], 0))
        self.length[0] = 0

    def act(self, s: int, episode: int, rng: Rng) -> Choice:
        return draw_action(self.pi, s, self.table.action_counts[s], rng)


def build(brief: AgentSpec) -> Direct:
    size, steps = len(brief.action_counts), brief.options["max_steps"]
    if steps > LONGEST_EPISODE:
        raise InputError(f"direct holds a whole episode: keep max_steps to {LONGEST_EPISODE:,}.")
    return Direct(
        *passive_parts(brief),
        first_only=brief.options["visit"] == "first",
        totals=np.zeros(size),
        samples=np.zeros(size, np.int64),
        ahead=np.zeros(size, np.int64),
        states=np.zeros(steps, np.int64),
        rewards=np.zeros(steps),
        length=np.zeros(1, np.int64),
    )


class Averaging(Passive):
    def explain(self, update: Update, names: Names) -> Equation:
        form = "(the earlier returns + G) / n", "({0} + {1}) / {2}"
        numbers = update.future, update.r, round(1 / update.alpha)
        return worked(f"V({names.name(update.s)})", *form, mean_with, numbers, update.new)


LEARNER = Averaging(
    name="direct",
    title="Direct evaluation",
    about="Follows a fixed policy and averages the returns that followed each state. It is simple "
    "and unbiased, but treats states as unrelated, so it needs many episodes.",
    rule=__doc__,
    build=build,
    options=(POLICY, VISIT),
    idle=WAITS_FOR_RETURN,
    more="{} more, back to the episode's start",
)
