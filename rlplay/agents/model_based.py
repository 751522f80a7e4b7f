"""Count outcomes to get T̂ and R̂, and solve that model: Q(s,a) = Σ T̂·[R̂ + γ·V(s')]"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from rlplay.agents.follower import draw_action, fixed_chances, fixed_policy
from rlplay.agents.model import DONE, LINK, PAIRS, TIMES, TO, Model, Modelling, new_model
from rlplay.agents.options import EXPLORING, INITIAL_Q
from rlplay.agents.strategy import Strategy, new_strategy
from rlplay.agents.table import Table, new_table
from rlplay.agents.tabular import pair_name
from rlplay.core.agent import AgentSpec, Names, Readout, Scale
from rlplay.core.arrays import Bools, Floats, Ints, read_only
from rlplay.core.compiling import compilable
from rlplay.core.equation import Equation, worked
from rlplay.core.errors import InputError
from rlplay.core.options import POLICY
from rlplay.core.rng import Rng
from rlplay.core.step import NONE, Choice, Step, Update
from rlplay.core.update_log import UpdateLog

POLICY_OR_NONE = replace(
    POLICY,
    about=POLICY.about + " With none, it explores and seeks the best.",
    default=None,
    presets=(None, *POLICY.presets),
)
SETTLED = 1e-9
MOST_BACKUPS = 2000  # at one go; a large model goes on from there the next time


@compilable
def expect(reward: float, gamma: float, future: float) -> float:
    return reward + gamma * future


@compilable
class ModelBased(NamedTuple):
    table: Table
    strategy: Strategy
    gamma: float
    model: Model
    pi: Floats  # empty if it explores
    turn: Ints  # how many backups planning has made

    def value(self, s: int) -> float:
        if not len(self.pi):
            return self.table.best(s)
        v = 0.0
        for a in range(self.table.action_counts[s]):
            v += self.pi[s, a] * self.table.q[s, a]
        return v

    def look_ahead(self, s: int, a: int) -> Update:
        seen, row, tries = self.model.seen, self.model.head[s, a], self.model.tries[s, a]
        reward, future, old = 0.0, 0.0, self.table.q[s, a]
        while row:
            reward += self.model.paid[row] / tries
            if not seen[row, DONE]:
                future += seen[row, TIMES] / tries * self.value(seen[row, TO])
            row = seen[row, LINK]
        self.table.q[s, a] = new = expect(reward, self.gamma, future)
        return Update(s, a, NONE, NONE, old, 1.0, reward, self.gamma, future, new, 0)

    def plan(self, journal: UpdateLog) -> None:
        """Back up each known action in turn, newest first, until a whole round changes nothing."""
        pairs, quiet = self.model.size[PAIRS], 0
        for _ in range(MOST_BACKUPS):
            i = pairs - 1 - self.turn[0] % pairs
            update = self.look_ahead(self.model.known[i, 0], self.model.known[i, 1])
            journal.note(update)
            self.turn[0] += 1
            quiet = quiet + 1 if abs(update.new - update.old) < SETTLED else 0
            if quiet >= pairs:
                return

    def learn(self, t: Step, episode: int, journal: UpdateLog, rng: Rng) -> None:
        n = self.table.visit(t.s, t.a)
        self.model.observe(t)
        doubled = n & (n - 1) == 0  # the evidence on this action: n is a power of 2
        if t.done or doubled:
            self.plan(journal)
        journal.record(self.look_ahead(t.s, t.a))

    def act(self, s: int, episode: int, rng: Rng) -> Choice:
        if len(self.pi):
            return draw_action(self.pi, s, self.table.action_counts[s], rng)
        return self.strategy.choose(self.table, s, episode, rng)

    def cut(self, s: int, episode: int, journal: UpdateLog, rng: Rng) -> None:
        pass


def build(brief: AgentSpec) -> ModelBased:
    policy, options = brief.options["policy"], brief.options
    if policy and not brief.has_model:
        raise InputError("model-based cannot follow a fixed policy here. Leave policy as none.")
    pi = read_only(np.zeros((0, 0)) if policy is None else brief.policy(policy))
    strategy = new_strategy(options if policy is None else {**options, "explore": "greedy"})
    turn = np.zeros(1, np.int64)
    return ModelBased(new_table(brief), strategy, options["gamma"], new_model(brief), pi, turn)


class Planning(Modelling):
    def readouts(self, agent: Any) -> Mapping[str, Readout]:
        readouts = super().readouts(agent)
        if not len(agent.pi):
            return readouts
        about, q = "V of the fixed policy", agent.table.q
        values = Readout("V", about, Scale.SIGNED, lambda s: (agent.pi[s] * q[s]).sum(axis=1))
        return {**readouts, "values": values}

    def policy(self, agent: Any, states: Ints) -> Bools:
        return fixed_policy(agent, states) if len(agent.pi) else super().policy(agent, states)

    def chances(self, agent: Any, s: int, episode: int) -> Floats:
        return fixed_chances(agent, s) if len(agent.pi) else super().chances(agent, s, episode)

    def explain(self, update: Update, names: Names) -> Equation:
        name, numbers = pair_name("Q", update, names), (update.r, update.gamma, update.future)
        return worked(name, "Σ T̂·R̂ + γ·Σ T̂·V(s')", "{0} + {1}·{2}", expect, numbers, update.new)


LEARNER = Planning(
    name="model-based",
    title="Model-based learning",
    about="Counts where each action led and what it paid, and plans in that model. It makes the "
    "most of each sample, but must store them all. Give it a policy to make it passive.",
    rule=__doc__,
    build=build,
    options=(POLICY_OR_NONE, INITIAL_Q, *EXPLORING),
)
