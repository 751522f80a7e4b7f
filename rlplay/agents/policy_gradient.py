"""What actor-critic and PPO share: one network for π and V, recent steps, and their advantages."""

import math
from typing import Any, NamedTuple, Self

import numpy as np

from rlplay.agents.deep import DeepLearner
from rlplay.agents.options import for_ever
from rlplay.agents.strategy import larger, new_strategy
from rlplay.core import kernels
from rlplay.core.arrays import Bools, Floats, Ints
from rlplay.core.equation import Equation, worked
from rlplay.core.learner import AgentSpec
from rlplay.core.mdp import best_values
from rlplay.core.options import Number
from rlplay.core.readout import Readout, Scale
from rlplay.core.step import NONE
from rlplay.core.update_log import HALTED

ENTROPY = Number(
    "entropy",
    "The weight of a bonus for keeping the chances of the actions even. It keeps π exploring.",
    0.01,
    (0.0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3),
    low=0,
    high=10,
)
ROLLOUT = Number(
    "rollout",
    "How many steps it takes before it learns from them.",
    512,
    (1, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048),
    low=1,
    high=8192,
    whole=True,
)
LAMBDA = Number(
    "lambda",
    "How much each later δ counts: at 0 only the step's own does, and at 1 the whole return.",
    0.95,
    (0.0, 0.5, 0.8, 0.9, 0.95, 1.0),
    symbol="λ",
    low=0,
    high=1,
)
LARGEST_OUTPUT = 1e6  # a network that gives more has diverged
CENTRED_FROM = 16  # In a rollout of so many steps, the mean advantage is subtracted.
VALUE_WEIGHT = 2.0
SPREAD_DECAY = 0.9999  # for each step
ADAM_EPSILON = 1e-5


class TdError(NamedTuple):
    s: int
    a: int
    s2: int  # NONE after a terminal step
    r: float
    gamma: float
    future: float
    v: float
    new: float  # δ

    def equation(self, learner: Any) -> Equation:
        form = ("r - V(s)", "{0} - {3}")
        if self.s2 != NONE:
            form = "r + γ·V(s') - V(s)", "{0} + {1}·{2} - {3}"
        return worked("δ", *form, lambda r, gamma, v2, v: r + gamma * v2 - v, self[3:7], self.new)


class Rollout(NamedTuple):
    """The steps since it last learned."""

    length: Ints  # its one element
    x: kernels.Array
    a: Ints
    actions: Ints  # how many the state had
    log_chance: Floats  # ln π(a|s), when the step was taken
    v: Floats
    delta: Floats
    is_last: Bools  # of its episode
    advantage: Floats
    target: Floats  # for V


class PolicyGradient(DeepLearner):
    """The actor is π = softmax of the actions' outputs. The critic, V, is one more output."""

    more_outputs = 1
    batch = 64

    def __init__(self, spec: AgentSpec) -> None:
        super().__init__(spec)
        self.strategy = new_strategy({**spec.options, "explore": "softmax", "temperature": 1.0})
        self.lambda_: float = spec.options["lambda"]
        self.entropy: float = spec.options["entropy"]
        self.critic, steps = spec.width, spec.options["rollout"]  # V's place among the outputs
        self.rollout = Rollout(
            length=np.zeros(1, np.int64),
            x=np.zeros((steps, self.inputs.shape[1]), np.float32),
            a=np.zeros(steps, np.int64),
            actions=np.zeros(steps, np.int64),
            is_last=np.zeros(steps, np.bool_),
            **{x: np.zeros(steps) for x in ("log_chance", "v", "delta", "advantage", "target")},
        )
        self.log_pi = np.zeros(spec.width)  # of one example
        # A network learns best from numbers near 1, so V and A are divided by their usual sizes.
        self.v_size = np.full(1, float(spec.reward_size()))
        self.advantage_size = np.zeros(1)
        self.largest_v = for_ever(float(spec.reward_size()), spec.options)

    def rebuilt(self, spec: AgentSpec) -> Self:
        learner = super().rebuilt(spec)
        if learner.rollout.length[0] >= len(learner.rollout.a):  # the steps no longer fit
            learner.rollout.length[0] = 0
        return learner

    def improve(self, s: int, steps: int) -> None:
        """Learn from the rollout, whose last step was in s."""
        raise NotImplementedError

    def learn(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        rollout = self.rollout
        i = rollout.length[0]
        self.look_at(s)
        self.find_log_pi(0, self.action_counts[s])
        kernels.set_row(rollout.x, i, self.inputs, s)
        rollout.a[i], rollout.actions[i] = a, self.action_counts[s]
        rollout.log_chance[i], rollout.is_last[i] = self.log_pi[a], done
        v, future = self.v_size[0] * self.network.output(0, self.critic), 0.0
        if not done:
            self.look_at(s2)
            future = self.v_size[0] * self.network.output(0, self.critic)
        delta = r + self.gamma * future - v
        rollout.v[i], rollout.delta[i] = v, delta
        self.record_for_step(TdError(s, a, NONE if done else s2, r, self.gamma, future, v, delta))
        rollout.length[0] = (i + 1) % len(rollout.a)
        if rollout.length[0] == 0:
            self.find_advantages(i + 1)
            self.improve(s, i + 1)

    def on_truncated(self, s: int) -> None:
        if self.rollout.length[0]:
            self.rollout.is_last[self.rollout.length[0] - 1] = True

    def find_advantages(self, steps: int) -> None:
        """A = δ + γλ·δ' + (γλ)²·δ'' + ... (Schulman and others, 2016). V's target is V + A."""
        rollout = self.rollout
        advantage = total = squares = target_squares = 0.0
        for i in range(steps - 1, -1, -1):
            later = 0.0 if rollout.is_last[i] else advantage
            advantage = rollout.delta[i] + self.gamma * self.lambda_ * later
            target = rollout.v[i] + advantage
            rollout.advantage[i], rollout.target[i] = advantage, target
            total += advantage
            squares += advantage * advantage
            target_squares += target * target
        v_size = math.sqrt(target_squares / steps)
        if v_size > self.v_size[0]:  # V itself stays as it is (van Hasselt and others, 2016)
            self.network.scale_output(self.critic, self.v_size[0] / v_size)
            self.v_size[0] = v_size
        # It falls slowly. Otherwise, once the task is learned, small errors of V would move π far.
        remembered = self.advantage_size[0] * math.pow(SPREAD_DECAY, float(steps))
        self.advantage_size[0] = size = larger(remembered, math.sqrt(squares / steps) + 1e-12)
        mean = total / steps if steps >= CENTRED_FROM else 0.0
        for i in range(steps):
            rollout.advantage[i] = (rollout.advantage[i] - mean) / size

    def find_log_pi(self, example: int, actions: int) -> None:
        top, total = -math.inf, 0.0
        for a in range(actions):
            self.log_pi[a] = self.network.output(example, a)
            top = larger(top, self.log_pi[a])
        for a in range(actions):
            total += math.exp(self.log_pi[a] - top)
        log_total = top + math.log(total)
        for a in range(actions):
            self.log_pi[a] -= log_total

    def set_slopes(self, example: int, step: int, weight: float, examples: int) -> None:
        """For the mean of -weight·ln π(a|s) - entropy·H(π) + VALUE_WEIGHT·(V - target)² / 2.

        `find_log_pi` comes first.
        """
        rollout, network, h = self.rollout, self.network, 0.0
        for a in range(rollout.actions[step]):
            h -= math.exp(self.log_pi[a]) * self.log_pi[a]
        for a in range(self.critic):
            slope = 0.0
            if a < rollout.actions[step]:
                chance = math.exp(self.log_pi[a])
                slope = weight * (chance - (a == rollout.a[step]))
                slope += self.entropy * chance * (self.log_pi[a] + h)
            network.set_slope(example, a, slope / examples)
        error = network.output(example, self.critic) - rollout.target[step] / self.v_size[0]
        network.set_slope(example, self.critic, VALUE_WEIGHT * error / examples)
        if not abs(error) + abs(self.log_pi[0]) + self.v_size[0] / self.largest_v < LARGEST_OUTPUT:
            self.halt()

    def descend(self, examples: int) -> None:
        if not self.log.now[HALTED]:
            self.network.backward(examples)
            self.network.descend(self.learning_rate.at(self.episode[0]), ADAM_EPSILON)

    def readouts(self) -> dict[str, Readout]:
        def pi(states: Ints) -> Floats:
            outputs = self.q_values(states)
            odds = np.exp(outputs - best_values(outputs)[:, None])
            return np.asarray(odds / np.maximum(np.nansum(odds, axis=1, keepdims=True), 1))

        def v(states: Ints) -> Floats:
            outputs = self.network.outputs(self.inputs[states])[:, self.critic]
            return np.where(self.action_counts[states] > 0, self.v_size * outputs, 0.0)

        return {
            "probabilities": Readout("π", "the chance of each action", Scale.SHARE, pi),
            "values": Readout("V", "the critic's V", Scale.SIGNED, v),
            **{name: readout for name, readout in super().readouts().items() if name == "visits"},
        }
