"""δ = r + γ·Q(s',a') - Q(s,a); every Q ← Q + α·δ·e; every e ← γ·λ·e. Traces are replaced."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from rlplay.agents.options import ALPHA, EXPLORING, INITIAL_Q
from rlplay.agents.strategy import Strategy
from rlplay.agents.table import Table, nudged
from rlplay.agents.tabular import Tabular, explain_nudge, pair_name, rows, table_parts
from rlplay.agents.waiting import WAITS, Waiting, cut_on_policy, learn_on_policy, new_waiting
from rlplay.core.agent import AgentSpec, Names, Readout, Scale
from rlplay.core.arrays import Floats, Ints
from rlplay.core.compiling import compilable
from rlplay.core.equation import Equation
from rlplay.core.options import Number
from rlplay.core.rng import Rng
from rlplay.core.schedule import Schedule
from rlplay.core.step import NONE, Choice, Step, Update
from rlplay.core.update_log import UpdateLog

LAMBDA = Number(
    "lambda",
    "How far back a surprise reaches: a trace fades by γ·λ each step. At 0 this is SARSA.",
    0.8,
    (0.0, 0.2, 0.4, 0.6, 0.8, 0.9, 0.95, 1.0),
    symbol="λ",
    low=0,
    high=1,
)
FADED = 1e-6  # a trace this faint is dropped, so that a step's work stays small
BY_TRACE = 1  # the rule of an update to an earlier action: r is δ, and future is its trace


@compilable
class SarsaLambda(NamedTuple):
    table: Table
    strategy: Strategy
    alpha: Schedule
    gamma: float
    waiting: Waiting
    fade: float  # γ·λ
    e: Floats
    traced: Ints  # the (s, a) that have a trace
    size: Ints  # how many do

    def back_up(self, t: Step, a2: int, journal: UpdateLog) -> None:
        q, n = self.table.q, self.table.n
        future = 0.0 if t.done else q[t.s2, a2]
        delta = t.r + self.gamma * future - q[t.s, t.a]
        journal.record(self.table.update(t, self.alpha.at(n[t.s, t.a]), self.gamma, future, a2))
        kept = 0
        for i in range(self.size[0]):
            s, a = self.traced[i, 0], self.traced[i, 1]
            old, alpha, e = q[s, a], self.alpha.at(n[s, a]), self.e[s, a] * self.fade
            if e < FADED or (s == t.s and a == t.a):
                self.e[s, a] = 0.0
                continue
            self.e[s, a] = e
            q[s, a] = nudged(old, alpha, delta, e)
            journal.record(Update(s, a, NONE, NONE, old, alpha, delta, 0.0, e, q[s, a], BY_TRACE))
            self.traced[kept, 0], self.traced[kept, 1] = s, a
            kept += 1
        self.e[t.s, t.a] = 1.0
        self.traced[kept, 0], self.traced[kept, 1] = t.s, t.a
        self.size[0] = kept + 1
        if t.done:
            self.drop_traces()

    def drop_traces(self) -> None:
        for i in range(self.size[0]):
            self.e[self.traced[i, 0], self.traced[i, 1]] = 0.0
        self.size[0] = 0

    def cut(self, s: int, episode: int, journal: UpdateLog, rng: Rng) -> None:
        cut_on_policy(self, s, episode, journal, rng)
        self.drop_traces()

    def act(self, s: int, episode: int, rng: Rng) -> Choice:
        return self.strategy.choose(self.table, s, episode, rng)

    def learn(self, t: Step, episode: int, journal: UpdateLog, rng: Rng) -> None:
        learn_on_policy(self, t, journal)


def build(brief: AgentSpec) -> SarsaLambda:
    table, strategy, alpha, gamma = table_parts(brief)
    traces = np.zeros_like(table.q), np.zeros((table.q.size, 2), np.int64), np.zeros(1, np.int64)
    fade = gamma * brief.options["lambda"]
    return SarsaLambda(table, strategy, alpha, gamma, new_waiting(), fade, *traces)


class Traced(Tabular):
    def readouts(self, agent: Any) -> Mapping[str, Readout]:
        about = "e: its share of the last δ"
        traces = Readout("e", about, Scale.SHARE, lambda s: rows(agent.table, agent.e, s))
        return {**super().readouts(agent), "traces": traces}

    def explain(self, update: Update, names: Names) -> Equation:
        if update.rule != BY_TRACE:
            return super().explain(update, names)
        return explain_nudge(update, pair_name("Q", update, names), "Q + α·δ·e")


LEARNER = Traced(
    name="sarsa-lambda",
    title="SARSA(λ)",
    about="Leaves a fading trace on the actions that it took, and shares each surprise δ among "
    "them. One reward then lights up the whole path that led to it.",
    rule=__doc__,
    build=build,
    options=(ALPHA, LAMBDA, INITIAL_Q, *EXPLORING),
    future="Q({s2},{a2})",
    idle=WAITS,
    more="{} more along the traces",
)
