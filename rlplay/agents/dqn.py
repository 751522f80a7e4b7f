"""y = r + γ·max Q⁻(s',·); a gradient step on the mean of (y - Q(s,a))² / 2 over a replayed batch"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from rlplay.agents.linear import Generalising, blown_up, step_size
from rlplay.agents.network import (
    Activity,
    Adam,
    Array,
    Network,
    new_activity,
    new_network,
    randomise,
)
from rlplay.agents.options import EPSILON
from rlplay.agents.strategy import Strategy
from rlplay.agents.table import Table
from rlplay.agents.tabular import pair_name, table_parts
from rlplay.core.agent import AgentSpec, Names
from rlplay.core.arrays import Floats, Ints
from rlplay.core.compiling import with_memoryviews
from rlplay.core.equation import Equation, worked
from rlplay.core.options import Number
from rlplay.core.rng import Rng, stream
from rlplay.core.schedule import Schedule
from rlplay.core.step import NONE, Choice, Step, Update
from rlplay.core.update_log import UpdateLog

TARGET_EVERY = Number(
    "target_every",
    "The target network Q⁻ is a copy of Q, taken every this many steps.",
    100,
    (1, 10, 50, 100, 200, 500, 1000),
    low=1,
    whole=True,
)
BATCH, REMEMBERED, LOSS_POINTS = 32, 10_000, 512
AHEAD = 50  # batches are drawn, and their targets found, this many at a time: it is much quicker
_COLUMNS = np.arange(BATCH)


class Replay(NamedTuple):
    x: Array
    x2: Array
    s2: Ints
    a: Ints
    r: Floats
    next_actions: Ints  # how many s' has; 0 after a terminal step


class Batches(NamedTuple):
    x: Array  # [batch, input, example]
    picks: Ints  # [batch, example]: where Q(s,a) lies among the outputs
    y: Array


class Dqn(NamedTuple):
    table: Table
    strategy: Strategy
    alpha: Schedule
    gamma: float
    glance: Table  # the same, quicker for one number at a time
    has_stable_states: bool
    blown_up: float
    inputs: Array
    unit: float  # the network's outputs are in these
    target_every: int
    online: Network
    target: Network
    gradient: Network
    adam: Adam
    replay: Replay
    batches: Batches
    one: Activity
    many: Activity
    losses: Floats  # summed over bins, which double in width when they run out
    clock: Ints  # steps, and the width of a bin

    def act(self, s: int, episode: int, rng: Rng) -> Choice:
        self.one.x[:-1, 0] = self.inputs[s]
        for a, q in enumerate(self.online.forward(self.one).ravel().tolist()):
            self.glance.q[s, a] = q * self.unit
        return self.strategy.choose(self.glance, s, episode, rng)

    def _future(self, x2: Array, actions: Ints) -> Floats:
        """max Q⁻(s',·), for [..., example, input]."""
        units = new_activity(x2.shape[-1], x2.shape[-2], stack=x2.shape[:-2])
        units.x[..., :-1, :] = x2.mT
        q = self.target.forward(units)
        possible = np.arange(q.shape[-2])[:, None] < actions[..., None, :]
        return np.where(actions > 0, np.where(possible, q, -np.inf).max(axis=-2), 0.0)

    def _draw_batches(self, size: int, rng: Rng) -> None:
        replay = self.replay
        rows = np.random.default_rng(rng.below(2**53)).integers(size, size=(AHEAD, BATCH))
        actions = replay.next_actions[rows]
        if self.has_stable_states and len(self.inputs) < rows.size:  # fewer states than examples
            future = self._future(self.inputs, self.table.action_counts)[replay.s2[rows]] * (
                actions > 0
            )
        else:  # as a stack of small products: one large one would wake BLAS's threads
            future = self._future(replay.x2[rows], actions)
        self.batches.x[...] = replay.x[rows].mT
        self.batches.picks[...] = replay.a[rows] * BATCH + _COLUMNS
        self.batches.y[...] = replay.r[rows] + self.gamma * future

    def learn(self, t: Step, episode: int, journal: UpdateLog, rng: Rng) -> None:
        replay, steps = self.replay, self.clock.item(0)
        row, turn = steps % REMEMBERED, steps % self.target_every % AHEAD
        self.glance.visit(t.s, t.a)
        replay.x[row], replay.x2[row] = self.inputs[t.s], self.inputs[t.s2]
        replay.s2[row], replay.a[row], replay.r[row] = t.s2, t.a, t.r / self.unit
        replay.next_actions[row] = 0 if t.done else self.glance.action_counts[t.s2]
        if journal.listing():
            future = self._future(replay.x2[[row]], replay.next_actions[[row]]).item() * self.unit
            s2 = NONE if t.done else t.s2
            y = t.r + self.gamma * future
            journal.tell(Update(t.s, t.a, s2, NONE, y, 0.0, t.r, self.gamma, future, y, 0))
        if turn == 0:
            self._draw_batches(min(steps + 1, REMEMBERED), rng)

        self.many.x[:-1] = self.batches.x[turn]
        q, picks = self.online.forward(self.many), self.batches.picks[turn]
        errors = q.take(picks) - self.batches.y[turn]
        loss = float(errors.dot(errors)) / (2 * BATCH)
        if not loss < self.blown_up and not loss**0.5 < self.blown_up * np.abs(replay.r).max():
            journal.raise_alarm()
            return
        q.fill(0)
        q.put(picks, errors)  # the slope of the summed loss; Adam takes no notice of scale
        self.online.backward(self.many, q, self.gradient)
        self.adam.descend(self.online.flat, self.gradient.flat, self.alpha.at(episode), steps + 1)
        self._note_loss(loss * self.unit**2)
        if (steps + 1) % self.target_every == 0:
            self.target.flat[:] = self.online.flat

    def _note_loss(self, loss: float) -> None:
        steps, width = self.clock.tolist()
        if steps == width * LOSS_POINTS:
            self.losses[:] = np.pad(self.losses.reshape(-1, 2).sum(axis=1), (0, LOSS_POINTS // 2))
            self.clock[1] = width = 2 * width
        self.losses[steps // width] += loss
        self.clock[0] = steps + 1

    def cut(self, s: int, episode: int, journal: UpdateLog, rng: Rng) -> None:
        pass


def build(brief: AgentSpec) -> Dqn:
    features = brief.features()
    inputs = features.inputs()
    size = inputs.shape[1]
    online, target, gradient = (new_network(size, brief.width) for _ in range(3))
    randomise(online, stream(brief.seed, "network"))
    x, x2 = np.zeros((2, REMEMBERED, size), np.float32)
    s2, a, next_actions = np.zeros((3, REMEMBERED), np.int64)
    batches = Batches(
        np.zeros((AHEAD, size, BATCH), np.float32),
        np.tile(_COLUMNS, (AHEAD, 1)),
        np.zeros((AHEAD, BATCH), np.float32),
    )
    table, strategy, alpha, gamma = table_parts(brief)
    return Dqn(
        table,
        strategy,
        alpha,
        gamma,
        glance=with_memoryviews(table),
        has_stable_states=brief.has_stable_states,
        blown_up=blown_up(brief.options),
        inputs=inputs,
        unit=features.reward_size,
        target_every=brief.options["target_every"],
        online=online,
        target=target,
        gradient=gradient,
        adam=Adam(np.zeros_like(online.flat), np.zeros_like(online.flat)),
        replay=Replay(x, x2, s2, a, np.zeros(REMEMBERED), next_actions),
        batches=batches,
        one=new_activity(size, 1),
        many=new_activity(size, BATCH),
        losses=np.zeros(LOSS_POINTS),
        clock=np.array([0, 1]),
    )


class Deep(Generalising):
    def q(self, agent: Any, states: Ints) -> Floats:
        return np.asarray(agent.online.outputs(agent.inputs[states]).astype(float) * agent.unit)

    def losses(self, agent: Any) -> Floats:
        steps, width = agent.clock
        return np.asarray(agent.losses[: steps // width] / width)

    def explain(self, update: Update, names: Names) -> Equation:
        u, form = update, ("r", "{0}")
        if u.s2 != NONE:
            form = f"r + γ·max Q⁻({names.name(u.s2)},·)", "{0} + {1}·{2}"
        name = pair_name("y", u, names)
        return worked(name, *form, lambda r, g, q: r + g * q, (u.r, u.gamma, u.future), u.new)


LEARNER = Deep(
    name="dqn",
    title="Deep Q-network",
    about="Q is a small neural network. To stay steady, it learns from a batch of remembered "
    "steps at a time, towards targets from an older copy of itself.",
    rule=__doc__,
    build=build,
    options=(step_size(0.0003), replace(EPSILON, default=0.3), TARGET_EVERY),
    fixed={"explore": "epsilon-greedy"},
    compiles=False,
    caveat=f"it learns from {BATCH} remembered steps at a time",
)
