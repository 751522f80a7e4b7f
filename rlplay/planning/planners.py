"""The lecture's planners, one sweep at a time, for watching and for `--sweeps`."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rlplay.core.arrays import Floats
from rlplay.core.compiling import FEW_LOOPS, compilable, quickest
from rlplay.core.mdp import Mdp, best_actions, best_values
from rlplay.core.options import POLICY, Flag, Number, Option, Policy, StateValues
from rlplay.planning.bellman import Bellman

ROUGHLY_SETTLED = 1e-3  # policy iteration evaluates until then, for the size of the values,
LONGEST_EVALUATION = 100  # or for this many sweeps: at γ = 1 a poor policy never settles
SECONDS_PER_OUTCOME = 1e-6  # of a sweep in place, uncompiled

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
IN_PLACE = Flag(
    "in_place",
    "Update the states in reading order, so that each uses the new values of those before it.",
    None,
    (None, "yes"),
)
INITIAL = StateValues(
    "initial",
    "V before the first sweep: one number for every state, or by state, as in D=8. Otherwise 0.",
    None,
    (None, -10.0, -1.0, 1.0, 10.0),
)
FIRST_POLICY = Policy(
    "first_policy",
    "The policy that policy iteration starts from. With none, it takes each first action.",
    None,
    (None, "random", "drawn", "optimal"),
)
SELDOM_SET = FIRST_POLICY, IN_PLACE, INITIAL  # so they are listed last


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
    in_place: bool = False  # whether each state used the new values of those before it

    @property
    def change(self) -> float:
        return float(np.abs(self.v - self.before).max())


class Task(NamedTuple):
    model: Bellman
    pi: Floats | None
    samples: int
    seed: int
    named: Any = None  # the model by name, for a user's planner
    in_place: bool = False


def before_any(task: Task, initial_q: Floats | float = 0.0) -> Sweep:
    q = np.where(task.model.legal, initial_q, np.nan)
    v = best_values(q)
    return Sweep(0, v, q, v, task.model, task.pi, in_place=task.in_place)


@compilable
def _in_order(mdp: Mdp, gamma: float, pi: Floats, v: Floats, q: Floats) -> None:
    """`q` starts as the expected rewards. With an empty `pi`, it takes the max."""
    for s in range(len(v)):
        best, average = -np.inf, 0.0
        for a in range(mdp.action_counts[s]):
            ahead = 0.0
            for k in range(mdp.first[s * mdp.width + a], mdp.first[s * mdp.width + a + 1]):
                if not mdp.done[k]:
                    ahead += mdp.prob[k] * v[mdp.to[k]]
            q[s, a] += gamma * ahead
            best = max(best, q[s, a])
            if len(pi):
                average += pi[s, a] * q[s, a]
        if mdp.action_counts[s]:
            v[s] = average if len(pi) else best


def _sweep(last: Sweep, model: Bellman, pi: Floats | None) -> Sweep:
    if last.in_place:
        v, q = last.v.copy(), model.reward.copy()
        args = model.mdp, float(model.gamma), np.empty((0, 0)) if pi is None else pi, v, q
        seconds = (last.k + 1) * len(model.mdp.to) * SECONDS_PER_OUTCOME
        quickest(_in_order, args, seconds, FEW_LOOPS)(*args)
    else:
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


def improved(pi: Floats, q: Floats) -> Floats:
    """A state keeps its actions if none is worse than the best. Otherwise it takes one best."""
    best, old = best_actions(q), pi > 0
    switch = best.any(axis=1) & (old & ~best).any(axis=1)
    new = (best * (1 + old)).argmax(axis=1)  # an old action first
    return np.where(np.expand_dims(switch, 1), np.arange(q.shape[1]) == new[:, None], pi)


def policy_iteration_sweep(task: Task, last: Sweep) -> Sweep:
    assert last.pi is not None
    if is_evaluation_done(last):
        pi = improved(last.pi, task.model.q(last.v))
        switched = int((pi != last.pi).any(axis=1).sum())
        last = last._replace(pi=pi, improved_at=last.k + 1, switched=switched)
    return _sweep(last, task.model, last.pi)


class Planner(NamedTuple):
    name: str
    title: str
    about: str
    rule: str
    sweep: Callable[[Task, Sweep], Sweep] = expected_sweep
    options: tuple[Option, ...] = (INITIAL,)
    keeps_q: bool = False
    is_users_code: bool = False


_SUM = "Σ T·[R + γ·V(s')]"
VALUE_ITERATION = Planner(
    "value-iteration",
    "Value iteration",
    "Knows T and R, so it does not need to act. Each sweep gives every state the value of its best "
    "action. After k sweeps, V is the highest expected return in k steps.",
    f"V(s) ← max over a of {_SUM}",
    options=(IN_PLACE, INITIAL),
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
    "Starts with a policy: by default, each first action. It evaluates the policy until the values "
    "converge, gives each state its best action, and repeats until no action changes.",
    f"V(s) ← {_SUM}, for a = π(s)",
    policy_iteration_sweep,
    (FIRST_POLICY, IN_PLACE, INITIAL),
)
POLICY_EVALUATION = Planner(
    "policy-evaluation",
    "Policy evaluation",
    "Calculates the values of a fixed policy from T and R. It is like value iteration, but uses "
    "the policy's action instead of the max.",
    f"V(s) ← {_SUM}, for a from π",
    options=(POLICY, IN_PLACE, INITIAL),
)
SAMPLE_EVALUATION = Planner(
    "sample-evaluation",
    "Sample-based evaluation",
    "Policy evaluation without T: it averages n samples from each state. This needs a simulator "
    "that can start from any state. A real agent cannot do that.",
    "V(s) ← the mean of R + γ·V(s') over n samples",
    sampled_sweep,
    (POLICY, SAMPLES, INITIAL),
)
_ALL = VALUE_ITERATION, Q_ITERATION, POLICY_ITERATION, POLICY_EVALUATION, SAMPLE_EVALUATION
PLANNERS = {planner.name: planner for planner in _ALL}


def planner_title(name: str) -> str:
    return PLANNERS[name].title if name in PLANNERS else "Your planner"
