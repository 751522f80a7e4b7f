"""The deep Q-network (Mnih and others, 2015)."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from rlplay.agents.deep import LAYERS, DeepLearner
from rlplay.agents.options import EPSILON, divergence_limit, step_size
from rlplay.agents.strategy import larger
from rlplay.core import kernels
from rlplay.core.arrays import Floats, Ints
from rlplay.core.equation import Equation, worked
from rlplay.core.learner import AgentSpec
from rlplay.core.options import Number, Option
from rlplay.core.step import NONE

TARGET_EVERY = Number(
    "target_every",
    "The target network Q⁻ is a copy of Q, renewed after this many steps.",
    100,
    (1, 10, 50, 100, 200, 500, 1000),
    low=1,
    whole=True,
)
REPLAY = Option(
    "replay",
    "On: it learns from a batch of stored steps. Off: from the newest step alone.",
    "on",
    ("off", "on"),
)
TARGET_NETWORK = Option(
    "target_network",
    "On: targets come from an older copy of Q. Off: from Q itself, so they move as it learns.",
    "on",
    ("off", "on"),
)
BATCH, REMEMBERED, LOSS_POINTS = 32, 10_000, 512
ADAM_EPSILON = 1e-8


class Replay(NamedTuple):
    x: kernels.Array
    x2: kernels.Array
    s2: Ints
    a: Ints
    r: Floats
    next_actions: Ints  # how many s' has; 0 after a terminal step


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
            q = "Q⁻" if learner.has_target else "Q"
            form = f"r + γ·max {q}({learner.spec.names.name(self.s2)},·)", "{0} + {1}·{2}"
        return worked(name, *form, lambda r, gamma, q: r + gamma * q, self[3:6], self.new)


class Dqn(DeepLearner, compiles=True):
    """y = r + γ·max Q⁻(s',·); a gradient step on the mean of (y - Q(s,a))² / 2 over a replayed
    batch"""

    name = "dqn"
    title = "Deep Q-network"
    about = (
        "Q is a small neural network. To keep learning stable, it learns from a batch of stored "
        "steps at a time, towards targets from an older copy of itself."
    )
    options = (
        step_size(0.0003),
        replace(EPSILON, default=0.3),
        TARGET_EVERY,
        TARGET_NETWORK,
        REPLAY,
        LAYERS,
    )
    fixed_options = {"explore": "epsilon-greedy"}
    updates = (Target,)
    only_for_learning = ("replay",)
    batch = BATCH
    values_note = "Q is the output of its network"

    def __init__(self, spec: AgentSpec) -> None:
        super().__init__(spec)
        self.unit = float(spec.reward_size())
        self.limit = divergence_limit(spec.options)
        self.target_every = spec.options["target_every"]
        self.has_target = spec.options["target_network"] == "on"
        self.examples = BATCH if spec.options["replay"] == "on" else 1
        self.target = np.zeros_like(self.network.weights)
        x, x2 = (np.zeros((REMEMBERED, self.inputs.shape[1]), np.float32) for _ in range(2))
        s2, a, next_actions = (np.zeros(REMEMBERED, np.int64) for _ in range(3))
        self.replay = Replay(x, x2, s2, a, np.zeros(REMEMBERED), next_actions)
        self.futures = np.zeros(BATCH)  # max Q⁻(s',·) of each example
        self.known = np.full(len(self.n), np.nan)  # the same for each state, until Q⁻ is renewed
        self.reuses_futures = self.has_target and spec.has_stable_states
        self.loss_sums = np.zeros(LOSS_POINTS)  # over bins, which double in width when they run out
        self.clock = np.array([0, 1])  # steps, and the width of a bin

    def learn(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        network, replay, steps = self.network, self.replay, self.clock[0]
        rows = self.rows[: self.examples]
        rows[0] = newest = steps % REMEMBERED  # it is in every batch (Zhang and Sutton, 2017)
        kernels.set_row(replay.x, newest, self.inputs, s)
        kernels.set_row(replay.x2, newest, self.inputs, s2)
        replay.s2[newest], replay.a[newest], replay.r[newest] = s2, a, r / self.unit
        replay.next_actions[newest] = 0 if done else self.action_counts[s2]
        for i in range(1, len(rows)):
            rows[i] = self.rng.below(min(steps + 1, REMEMBERED))

        self.find_futures(rows)
        future = self.unit * self.futures[0]
        y = r + self.gamma * future
        self.record_for_step(Target(s, a, NONE if done else s2, r, self.gamma, future, y))

        self.forward_batch(network.weights, replay.x, rows)
        network.clear_slopes(len(rows))
        loss = 0.0
        for i in range(len(rows)):
            taken, y = replay.a[rows[i]], replay.r[rows[i]] + self.gamma * self.futures[i]
            error = network.output(i, taken) - y
            network.set_slope(i, taken, error / len(rows))
            loss += error * error / (2 * len(rows))
        if self.has_diverged(loss):
            self.halt()
            return
        network.backward(len(rows))
        network.descend(self.learning_rate.at(self.episode[0]), ADAM_EPSILON)
        self.record_loss(loss * self.unit * self.unit)
        if (steps + 1) % self.target_every == 0:
            kernels.copy(self.target, network.weights)
            for state in range(len(self.known)):
                self.known[state] = math.nan

    def find_futures(self, rows: Ints) -> None:
        replay, are_known = self.replay, self.reuses_futures
        for i in range(len(rows)):
            self.futures[i] = self.known[replay.s2[rows[i]]] if replay.next_actions[rows[i]] else 0
            are_known &= not math.isnan(self.futures[i])
        if are_known:
            return
        self.forward_batch(
            self.target if self.has_target else self.network.weights, replay.x2, rows
        )
        for i in range(len(rows)):
            self.futures[i] = self.best_output(i, replay.next_actions[rows[i]])
            if self.reuses_futures and replay.next_actions[rows[i]]:
                self.known[replay.s2[rows[i]]] = self.futures[i]

    def best_output(self, example: int, actions: int) -> float:
        best = -math.inf if actions else 0.0
        for a in range(actions):
            best = larger(best, self.network.output(example, a))
        return best

    def has_diverged(self, loss: float) -> bool:
        if loss < self.limit:
            return False
        largest = 0.0
        for r in self.replay.r:
            largest = larger(largest, abs(r))
        return not math.sqrt(loss) < self.limit * largest

    def record_loss(self, loss: float) -> None:
        steps, sums = self.clock[0], self.loss_sums
        if steps == self.clock[1] * LOSS_POINTS:
            for i in range(LOSS_POINTS):
                sums[i] = sums[2 * i] + sums[2 * i + 1] if 2 * i < LOSS_POINTS else 0.0
            self.clock[1] *= 2
        sums[steps // self.clock[1]] += loss
        self.clock[0] = steps + 1

    def losses(self) -> Floats:
        steps, width = self.clock
        return np.asarray(self.loss_sums[: steps // width] / width)
