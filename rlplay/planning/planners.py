"""The lecture's planners, one synchronous sweep at a time, for watching and for `--sweeps`."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rlplay.core.arrays import Floats
from rlplay.core.mdp import best_actions, best_values
from rlplay.core.options import POLICY, Number, Option
from rlplay.planning.bellman import Bellman

ROUGHLY_SETTLED = 1e-3  # policy iteration evaluates until then, for the size of the values,
LONGEST_EVALUATION = 100  # or for this many sweeps: at γ = 1 a poor policy never settles

SAMPLES = Number(
    "samples",
    "How many sample steps are taken from each state in a sweep.",
    10,
    (1, 2, 5, 10, 20, 50, 100, 1000, 10_000),
    symbol="n",
    low=1,
    high=1e9,
    whole=True,
)


class Sweep(NamedTuple):
    """The result of sweep number k, and all that went into it."""

    k: int
    v: Floats
    q: Floats
    before: Floats  # V after sweep k - 1
    model: Bellman
    pi: Floats | None  # None where the sweep took the max
    improved_at: int = 0  # the last sweep that improved the policy
    switched: int = 0  # in how many states it changed then
    tolerance: float = 0.0  # the world's own, if it has one

    @property
    def change(self) -> float:
        return float(np.abs(self.v - self.before).max())


class Task(NamedTuple):
    model: Bellman
    pi: Floats | None
    samples: int
    seed: int
    named: Any = None  # the model by name, for a user's planner


def before_any(task: Task) -> Sweep:
    zeros = np.zeros(task.model.size)
    return Sweep(0, zeros, np.where(task.model.legal, 0.0, np.nan), zeros, task.model, task.pi)


def _sweep(last: Sweep, model: Bellman, pi: Floats | None) -> Sweep:
    q = model.q(last.v)
    v = best_values(q) if pi is None else np.nansum(pi * q, axis=1)
    return last._replace(k=last.k + 1, v=v, q=q, before=last.v, model=model, pi=pi)


def expected_sweep(task: Task, last: Sweep) -> Sweep:
    return _sweep(last, task.model, task.pi)


def sampled_sweep(task: Task, last: Sweep) -> Sweep:
    """The same sum, with each chance replaced by its share of n draws."""
    assert task.pi is not None
    model, mdp, rng = task.model, task.model.mdp, np.random.default_rng([task.seed, last.k])
    chances = mdp.prob * model.per_outcome(task.pi)
    first, times = mdp.first[:: mdp.width], np.zeros(len(chances))
    sizes = np.diff(first)
    for size in np.unique(sizes[sizes > 0]):
        outcomes = first[:-1][sizes == size, None] + np.arange(size)
        shares = chances[outcomes] / chances[outcomes].sum(1, keepdims=True)
        times[outcomes] = rng.multinomial(task.samples, shares)
    tries, reward = model.total(times), mdp.reward
    if len(mdp.sd):
        reward = reward + mdp.sd * rng.standard_normal(len(times)) / np.sqrt(np.maximum(times, 1))
    prob = np.where(times > 0, times / np.maximum(model.per_outcome(tries), 1), 0.0)
    drawn = Bellman(mdp._replace(prob=prob, reward=reward), model.gamma)
    return _sweep(last, drawn, tries / task.samples)


def is_evaluation_done(last: Sweep) -> bool:
    """Whether policy iteration has finished evaluating this policy."""
    long_enough = last.k - last.improved_at >= LONGEST_EVALUATION
    tolerance = last.tolerance or ROUGHLY_SETTLED * np.abs(last.v).max()
    return last.k > 0 and (long_enough or last.change <= tolerance)


def policy_iteration_sweep(task: Task, last: Sweep) -> Sweep:
    assert last.pi is not None
    if is_evaluation_done(last):
        best, old = best_actions(task.model.q(last.v)), last.pi > 0
        switch = best.any(axis=1) & ~(best & old).any(axis=1)  # a tie keeps the old action
        new = np.arange(best.shape[1]) == best.argmax(axis=1)[:, None]
        pi = np.where(np.expand_dims(switch, 1), new, old).astype(float)
        last = last._replace(pi=pi, improved_at=last.k + 1, switched=int(switch.sum()))
    return _sweep(last, task.model, last.pi)


class Planner(NamedTuple):
    name: str
    title: str
    about: str
    rule: str
    sweep: Callable[[Task, Sweep], Sweep] = expected_sweep
    options: tuple[Option, ...] = ()
    keeps_q: bool = False
    is_users_code: bool = False


_SUM = "Σ T·[R + γ·V(s')]"
VALUE_ITERATION = Planner(
    "value-iteration",
    "Value iteration",
    "Knows T and R, so it does not need to act. Each sweep gives every state the value of its best "
    "action. After k sweeps, V is the highest expected return in k steps.",
    f"V(s) ← max over a of {_SUM}",
)
Q_ITERATION = Planner(
    "q-iteration",
    "Q-value iteration",
    "Value iteration that keeps a value for each action. The best action is then the one with "
    "the highest Q. Q-learning uses the same rule, with samples instead of T and R.",
    "Q(s,a) ← Σ T·[R + γ·max Q(s',·)]",
    keeps_q=True,
)
POLICY_ITERATION = Planner(
    "policy-iteration",
    "Policy iteration",
    "Starts with the first action in every state. It evaluates the policy until the values "
    "converge, gives each state its best action, and repeats until no action changes.",
    f"V(s) ← {_SUM}, for a = π(s)",
    policy_iteration_sweep,
)
POLICY_EVALUATION = Planner(
    "policy-evaluation",
    "Policy evaluation",
    "Calculates the values of a fixed policy from T and R. It is like value iteration, but uses "
    "the policy's action instead of the max.",
    f"V(s) ← {_SUM}, for a from π",
    options=(POLICY,),
)
SAMPLE_EVALUATION = Planner(
    "sample-evaluation",
    "Sample-based evaluation",
    "Policy evaluation without T: it averages n samples from each state. This needs a simulator "
    "that can start from any state. A real agent cannot do that.",
    "V(s) ← the mean of R + γ·V(s') over n samples",
    sampled_sweep,
    (POLICY, SAMPLES),
)
_ALL = VALUE_ITERATION, Q_ITERATION, POLICY_ITERATION, POLICY_EVALUATION, SAMPLE_EVALUATION
PLANNERS = {planner.name: planner for planner in _ALL}


def planner_title(name: str) -> str:
    return PLANNERS[name].title if name in PLANNERS else "Your planner"
