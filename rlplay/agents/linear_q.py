"""Q(s,a) = Σ wₘ·fₘ(s,a); δ = r + γ·max Q(s',·) - Q(s,a); every wₘ ← wₘ + α·δ·fₘ(s,a)"""

from typing import NamedTuple

import numpy as np

from rlplay.agents.linear import (
    FEATURES,
    WEIGHT,
    Generalising,
    Linear,
    blown_up,
    explain_weight,
    new_linear,
    step_size,
)
from rlplay.agents.options import EXPLORING
from rlplay.agents.strategy import BONUS, Strategy
from rlplay.agents.table import Table, nudged
from rlplay.agents.tabular import pair_name, table_parts
from rlplay.core.agent import AgentSpec, Names
from rlplay.core.arrays import Floats
from rlplay.core.compiling import compilable
from rlplay.core.equation import Equation, worked
from rlplay.core.errors import InputError
from rlplay.core.rng import Rng
from rlplay.core.schedule import Schedule
from rlplay.core.step import NONE, Choice, Step, Update
from rlplay.core.update_log import UpdateLog


@compilable
def surprise(r: float, gamma: float, future: float, q: float) -> float:
    return r + gamma * future - q


@compilable
class LinearQ(NamedTuple):
    table: Table
    strategy: Strategy
    alpha: Schedule
    gamma: float
    linear: Linear
    has_stable_states: bool  # if states are not counted, a schedule's n counts episodes
    blown_up: float
    largest_reward: Floats

    def act(self, s: int, episode: int, rng: Rng) -> Choice:
        self.linear.fill(self.table, s)
        return self.strategy.choose(self.table, s, episode, rng)

    def learn(self, t: Step, episode: int, journal: UpdateLog, rng: Rng) -> None:
        w, n = self.linear.w, self.table.visit(t.s, t.a)
        alpha = self.alpha.at(n if self.has_stable_states else episode)
        s2, future = NONE, 0.0
        if not t.done:
            self.linear.fill(self.table, t.s2)
            s2, future = t.s2, self.table.best(t.s2)
        q = self.linear.sum(t.s, t.a)
        delta = surprise(t.r, self.gamma, future, q)  # once, before any weight moves
        journal.record(Update(t.s, t.a, s2, NONE, q, alpha, t.r, self.gamma, future, delta, 0))
        self.largest_reward[0] = max(self.largest_reward[0], abs(t.r))
        if abs(delta) > self.blown_up * self.largest_reward[0]:
            journal.raise_alarm()
            return
        for k in self.linear.on:
            m, f = self.linear.slot[t.s, t.a, k], self.linear.value[t.s, t.a, k]
            if f:
                old = w[m]
                w[m] = nudged(old, alpha, delta, f)
                journal.tell(Update(t.s, t.a, NONE, m, old, alpha, delta, 0.0, f, w[m], WEIGHT))

    def cut(self, s: int, episode: int, journal: UpdateLog, rng: Rng) -> None:
        pass


def build(brief: AgentSpec) -> LinearQ:
    agent = LinearQ(
        *table_parts(brief),
        new_linear(brief),
        brief.has_stable_states,
        blown_up(brief.options),
        np.zeros(1),
    )
    if agent.strategy.kind >= BONUS and not brief.has_stable_states:
        raise InputError("A bonus needs counts of states, and here linear-q has none. Set epsilon.")
    return agent


class Weighing(Generalising):
    def explain(self, update: Update, names: Names) -> Equation:
        u = update
        if u.rule == WEIGHT:
            return explain_weight(u, names, "w", "w + α·δ·f")
        here = pair_name("Q", u, names)
        form = f"r - {here}", "{0} - {3}"
        if u.s2 != NONE:
            form = f"r + γ·max Q({names.name(u.s2)},·) - {here}", "{0} + {1}·{2} - {3}"
        return worked("δ", *form, surprise, (u.r, u.gamma, u.future, u.old), u.new)


LEARNER = Weighing(
    name="linear-q",
    title="Linear Q-learning",
    about="Keeps a weight for each feature instead of a value for each state. What it learns in "
    "one state carries over to all that look alike, for better or worse.",
    rule=__doc__,
    build=build,
    options=(step_size(0.01), FEATURES, *EXPLORING),
)
