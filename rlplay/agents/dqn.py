from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from rlplay.agents.network import Adam, Array, new_activity, new_network, randomise
from rlplay.agents.options import EPSILON, divergence_limit, step_size
from rlplay.agents.tabular import Tabular
from rlplay.core.arrays import Floats, Ints
from rlplay.core.equation import Equation, worked
from rlplay.core.learner import AgentSpec
from rlplay.core.options import Number, Values
from rlplay.core.rng import stream
from rlplay.core.step import NONE, Choice
from rlplay.core.world import Offer

TARGET_EVERY = Number(
    "target_every",
    "The target network Q⁻ is a copy of Q, renewed after this many steps.",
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


class Target(NamedTuple):
    s: int
    a: int
    s2: int  # NONE after a terminal step
    r: float
    gamma: float
    future: float
    new: float  # y

    def equation(self, learner: Any) -> Equation:
        name, form = learner.pair_name("y", self.s, self.a), ("r", "{0}")
        if self.s2 != NONE:
            form = f"r + γ·max Q⁻({learner.spec.names.name(self.s2)},·)", "{0} + {1}·{2}"
        return worked(name, *form, lambda r, gamma, q: r + gamma * q, self[3:6], self.new)


class Dqn(Tabular):
    """y = r + γ·max Q⁻(s',·); a gradient step on the mean of (y - Q(s,a))² / 2 over a replayed
    batch"""

    name = "dqn"
    title = "Deep Q-network"
    about = (
        "Q is a small neural network. To keep learning stable, it learns from a batch of stored "
        "steps at a time, towards targets from an older copy of itself."
    )
    options = (step_size(0.0003), replace(EPSILON, default=0.3), TARGET_EVERY)
    fixed_options = {"explore": "epsilon-greedy"}
    updates = (Target,)
    uses_table = False
    not_state = ("spec", "inputs")
    values_note = f"it learns from {BATCH} stored steps at a time"

    def __init__(self, spec: AgentSpec) -> None:
        super().__init__(spec)
        self.inputs = spec.observations()
        size = self.inputs.shape[1]
        self.unit = spec.reward_size()  # the network's outputs are in these
        self.limit = divergence_limit(spec.options)
        self.target_every = spec.options["target_every"]
        self.online, self.target, self.gradient = (new_network(size, spec.width) for _ in range(3))
        randomise(self.online, stream(spec.seed, "network"))
        self.adam = Adam(np.zeros_like(self.online.flat), np.zeros_like(self.online.flat))
        x, x2 = np.zeros((2, REMEMBERED, size), np.float32)
        s2, a, next_actions = np.zeros((3, REMEMBERED), np.int64)
        self.replay = Replay(x, x2, s2, a, np.zeros(REMEMBERED), next_actions)
        self.batches = Batches(
            np.zeros((AHEAD, size, BATCH), np.float32),
            np.tile(_COLUMNS, (AHEAD, 1)),
            np.zeros((AHEAD, BATCH), np.float32),
        )
        self.one, self.many = new_activity(size, 1), new_activity(size, BATCH)
        self.loss_sums = np.zeros(LOSS_POINTS)  # over bins, which double in width when they run out
        self.clock = np.array([0, 1])  # steps, and the width of a bin

    @classmethod
    def needs(cls, options: Values) -> Mapping[Offer, str]:
        return {Offer.OBSERVATION: "Try q-learning."}

    def act(self, s: int) -> Choice:
        self.one.x[:-1, 0] = self.inputs[s]
        self.q[s] = self.online.forward(self.one)[:, 0]
        self.q[s] *= self.unit
        return super().act(s)

    def learn(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        replay, steps = self.replay, self.clock.item(0)
        row, turn = steps % REMEMBERED, steps % self.target_every % AHEAD
        replay.x[row], replay.x2[row] = self.inputs[s], self.inputs[s2]
        replay.s2[row], replay.a[row], replay.r[row] = s2, a, r / self.unit
        replay.next_actions[row] = 0 if done else self.action_counts[s2]
        if self.log.is_listing():
            future = self._future(replay.x2[[row]], replay.next_actions[[row]]).item() * self.unit
            y = r + self.gamma * future
            self.record_for_step(Target(s, a, NONE if done else s2, r, self.gamma, future, y))
        if turn == 0:
            self._draw_batches(min(steps + 1, REMEMBERED))

        self.many.x[:-1] = self.batches.x[turn]
        q, picks = self.online.forward(self.many), self.batches.picks[turn]
        errors = q.take(picks) - self.batches.y[turn]
        loss = float(errors.dot(errors)) / (2 * BATCH)
        if not loss < self.limit and not loss**0.5 < self.limit * np.abs(replay.r).max():
            self.halt()
            return
        q.fill(0)
        q.put(picks, errors)  # the slope of the summed loss; Adam takes no notice of scale
        self.online.backward(self.many, q, self.gradient)
        alpha = self.learning_rate.at(self.episode.item(0))
        self.adam.descend(self.online.flat, self.gradient.flat, alpha, steps + 1)
        self._record_loss(loss * self.unit**2)
        if (steps + 1) % self.target_every == 0:
            self.target.flat[:] = self.online.flat

    def _future(self, x2: Array, actions: Ints) -> Floats:
        """max Q⁻(s',·), for [..., example, input]."""
        units = new_activity(x2.shape[-1], x2.shape[-2], stack=x2.shape[:-2])
        units.x[..., :-1, :] = x2.mT
        q = self.target.forward(units)
        possible = np.arange(q.shape[-2])[:, None] < actions[..., None, :]
        return np.where(actions > 0, np.where(possible, q, -np.inf).max(axis=-2), 0.0)

    def _draw_batches(self, size: int) -> None:
        replay = self.replay
        rows = np.random.default_rng(self.rng.below(2**53)).integers(size, size=(AHEAD, BATCH))
        actions = replay.next_actions[rows]
        if self.spec.has_stable_states and len(self.inputs) < rows.size:  # fewer than the examples
            future = self._future(self.inputs, self.action_counts)[replay.s2[rows]] * (actions > 0)
        else:  # as a stack of small products: one large one would start BLAS's threads
            future = self._future(replay.x2[rows], actions)
        self.batches.x[...] = replay.x[rows].mT
        self.batches.picks[...] = replay.a[rows] * BATCH + _COLUMNS
        self.batches.y[...] = replay.r[rows] + self.gamma * future

    def _record_loss(self, loss: float) -> None:
        (steps, width), sums = self.clock.tolist(), self.loss_sums
        if steps == width * LOSS_POINTS:
            sums[:] = np.pad(sums.reshape(-1, 2).sum(axis=1), (0, LOSS_POINTS // 2))
            self.clock[1] = width = 2 * width
        sums[steps // width] += loss
        self.clock[0] = steps + 1

    def q_values(self, states: Ints) -> Floats:
        outputs = self.online.outputs(self.inputs[states]).astype(float)
        return self.by_action(outputs * self.unit, states)

    def losses(self) -> Floats:
        steps, width = self.clock
        return np.asarray(self.loss_sums[: steps // width] / width)
