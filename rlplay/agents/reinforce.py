"""π(a|s) ∝ exp(Σ θₘ·fₘ(s,a)); after each episode, for each step: θ ← θ + α·A·∇ln π(a|s)"""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from rlplay.agents.linear import (
    FEATURES,
    WEIGHT,
    Generalising,
    Linear,
    explain_weight,
    new_linear,
    shares,
    step_size,
)
from rlplay.agents.options import ALPHA, rate
from rlplay.agents.strategy import Strategy, new_strategy
from rlplay.agents.table import Table, new_table, nudged
from rlplay.agents.tabular import WAITS_FOR_RETURN, possible
from rlplay.core.agent import AgentSpec, Names, Readout, Scale
from rlplay.core.arrays import Floats, Ints
from rlplay.core.compiling import compilable
from rlplay.core.equation import Equation, worked
from rlplay.core.errors import InputError
from rlplay.core.rng import Rng
from rlplay.core.schedule import Schedule
from rlplay.core.step import NONE, Choice, Step, Update
from rlplay.core.update_log import UpdateLog

MOST_NUMBERS = 20_000_000  # it holds the features of a whole episode
BASELINE_RATE, SPREAD_RATE = 0.05, 0.002
STATE, ACTION, ACTIONS = range(3)  # columns of `Reinforce.moves`


@compilable
def advantage(g: float, baseline: float, spread: float) -> float:
    """How much better the return was than expected, in units of the usual surprise."""
    return (g - baseline) / spread


@compilable
class Reinforce(NamedTuple):
    table: Table
    strategy: Strategy  # softmax, on the sums
    alpha: Schedule
    gamma: float
    linear: Linear  # θ
    has_stable_states: bool
    baseline: Linear  # V(s) is its mean over the actions
    variance: Floats  # a running mean of (G - V)², and the weight that it has gathered
    past: Linear  # θ again, with the features of each step of this episode
    moves: Ints
    rewards: Floats
    chances: Floats
    length: Ints

    def act(self, s: int, episode: int, rng: Rng) -> Choice:
        self.linear.fill(self.table, s)
        return self.strategy.choose(self.table, s, episode, rng)

    def learn(self, t: Step, episode: int, journal: UpdateLog, rng: Rng) -> None:
        i, actions = self.length[0], self.table.action_counts[t.s]
        self.table.visit(t.s, t.a)
        self.linear.fill(self.table, t.s)
        self.moves[i, STATE], self.moves[i, ACTION], self.moves[i, ACTIONS] = t.s, t.a, actions
        self.rewards[i], self.length[0] = t.r, i + 1
        for a in range(actions):
            self.chances[i, a] = self.strategy.chance(self.table, t.s, a, episode)
            for k in range(self.linear.slot.shape[2]):
                self.past.slot[i, a, k] = self.linear.slot[t.s, a, k]
                self.past.value[i, a, k] = self.linear.value[t.s, a, k]
        if t.done:
            self.review(0.0, episode, journal)

    def cut(self, s: int, episode: int, journal: UpdateLog, rng: Rng) -> None:
        """The rest of the return is unseen, so V(s) stands in for it."""
        self.review(mean_sum(self.baseline, s, self.table.action_counts[s]), episode, journal)

    def review(self, g: float, episode: int, journal: UpdateLog) -> None:
        past, moves = self.past, self.moves
        theta, alpha = self.linear.w, self.alpha.at(episode)
        critic = Linear(self.baseline.w, past.slot, past.value, past.on)
        for i in range(self.length[0] - 1, -1, -1):
            s, taken, actions = moves[i, STATE], moves[i, ACTION], moves[i, ACTIONS]
            g = self.rewards[i] + self.gamma * g
            v = mean_sum(critic, i, actions)
            self.variance[0] += SPREAD_RATE * ((g - v) * (g - v) - self.variance[0])
            self.variance[1] += SPREAD_RATE * (1 - self.variance[1])
            spread = math.sqrt(self.variance[0] / self.variance[1]) + 1e-9
            gain = advantage(g, v, spread)
            journal.tell(Update(s, taken, NONE, NONE, v, alpha, g, 0.0, spread, gain, 0))
            for a in range(actions):
                for k in past.on:
                    m, f = past.slot[i, a, k], past.value[i, a, k]
                    slope = ((a == taken) - self.chances[i, a]) * f  # its share of ∇ln π
                    critic.w[m] += BASELINE_RATE * (g - v) * f
                    if slope:
                        old = theta[m]
                        theta[m] = new = nudged(old, alpha, gain, slope)
                        u = Update(s, a, NONE, m, old, alpha, gain, 0.0, slope, new, WEIGHT)
                        journal.record(u)
        self.length[0] = 0


@compilable
def mean_sum(linear: Linear, s: int, actions: int) -> float:
    total = 0.0
    for a in range(actions):
        total += linear.sum(s, a)
    return total / actions


def build(brief: AgentSpec) -> Reinforce:
    options, steps = brief.options, brief.options["max_steps"]
    linear = new_linear(brief, "one-hot" if brief.has_stable_states else None)
    shape = (steps, *linear.slot.shape[1:])
    if math.prod(shape) > MOST_NUMBERS:
        most = MOST_NUMBERS // math.prod(shape[1:])
        raise InputError(f"reinforce holds a whole episode: keep max_steps to {most:,}.")
    return Reinforce(
        table=new_table(brief),
        strategy=new_strategy({**options, "explore": "softmax", "temperature": 1.0}),
        alpha=rate(options, ALPHA),
        gamma=options["gamma"],
        linear=linear,
        has_stable_states=brief.has_stable_states,
        baseline=linear._replace(w=np.zeros_like(linear.w)),
        variance=np.zeros(2),
        past=linear._replace(slot=np.zeros(shape, np.int64), value=np.zeros(shape)),
        moves=np.zeros((steps, 3), np.int64),
        rewards=np.zeros(steps),
        chances=np.zeros(shape[:2]),
        length=np.zeros(1, np.int64),
    )


class Reflex(Generalising):
    def readouts(self, agent: Any) -> Mapping[str, Readout]:
        usual = super().readouts(agent)

        def pi(states: Ints) -> Floats:
            odds = np.exp(usual["q"].read(states) - usual["values"].read(states)[:, None])
            return np.asarray(odds / np.maximum(np.nansum(odds, axis=1, keepdims=True), 1))

        def v(states: Ints) -> Floats:
            sums = possible(agent.table, states, shares(agent.baseline, states).sum(axis=2))
            return np.asarray(
                np.nansum(sums, axis=1) / np.maximum(agent.table.action_counts[states], 1)
            )

        return {
            "probabilities": Readout("π", "the chance of each action", Scale.SHARE, pi),
            "values": Readout("V", "the baseline V", Scale.SIGNED, v),
            **{name: readout for name, readout in usual.items() if name == "visits"},
        }

    def explain(self, update: Update, names: Names) -> Equation:
        u = update
        if u.rule == WEIGHT:
            return explain_weight(u, names, "θ", "θ + α·A·∇ln π")
        form = "(G - V) / the usual surprise", "({0} - {1}) / {2}"
        return worked("A", *form, advantage, (u.r, u.old, u.future), u.new)


LEARNER = Reflex(
    name="reinforce",
    title="REINFORCE",
    about="The reflex agent: it learns the chance of each action directly. After an episode, "
    "actions that did better than expected (advantage A) become likelier.",
    rule=__doc__,
    build=build,
    options=(step_size(0.03), FEATURES),
    idle=WAITS_FOR_RETURN,
)
