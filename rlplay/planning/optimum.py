"""The true answers: optimal values, a policy's values, and the best possible return."""

from typing import NamedTuple

import numpy as np

from rlplay.core import progress
from rlplay.core.arrays import Floats
from rlplay.core.mdp import MANY_OUTCOMES, Mdp
from rlplay.planning.bellman import MOST_SMALL_OUTCOMES, Bellman
from rlplay.planning.graph import MOST_SMALL_STATES, Graph
from rlplay.planning.in_place import sweep_in_place
from rlplay.planning.linear_system import MOST_DENSE_STATES
from rlplay.planning.modified_policy_iteration import sweep_by_policy
from rlplay.planning.policy_iteration import FiniteProblem, policy_iteration
from rlplay.planning.undiscounted import NoOptimumError, finite_part, refuse_reward_loops

MOST_STATES_FROM_SCRATCH = 10_000  # for policy iteration, whose rounds grow with a grid's side
MOST_SYNCHRONOUS_SWEEPS = 1000
MOST_LOOKAHEAD_WORK = 1e9  # sweeps times outcomes
MOST_STEPS = 1e14  # if episodes are longer than this, rounding decides even the sign of a value


class Solved(NamedTuple):
    v: Floats  # -∞ where every policy loses without limit
    sweeps: int


def _sweep_until_settled(model: Bellman) -> tuple[Floats, int]:
    v, count, change = np.zeros(model.size), 0, np.inf
    while change > 1e-7 and count < MOST_SYNCHRONOUS_SWEEPS:
        old, v, count = v, model.sweep(v), count + 1
        change = np.abs(v - old).max()
    return v, count


def _problem(graph: Graph, by_policy_iteration: bool) -> FiniteProblem:
    model = graph.model
    if model.gamma == 1:
        return finite_part(graph)
    # Any policy has finite values, but from one that heads for an end there are fewer rounds.
    matters = by_policy_iteration or model.size <= MOST_SMALL_STATES
    ends = matters and (model.mdp.done.any() or graph.terminal.any())
    policy = graph.can_end.action if ends else np.zeros(model.size, np.int64)
    return FiniteProblem(graph, model.legal, np.zeros(model.size, bool), policy)


def _is_lost_in_rounding(problem: FiniteProblem, v: Floats) -> bool:
    """At γ = 1, policy iteration may meet a policy that ends too rarely to be evaluated."""
    model, acting = problem.graph.model, problem.allowed.any(axis=1)
    if model.gamma < 1 or model.mdp.width == 1:  # `evaluate` checks a fixed policy
        return False
    best = np.where(problem.allowed, model.q(v), -np.inf).max(axis=1)
    best = np.where(problem.may_stay, np.maximum(best, 0), best)
    return not np.abs(best - v)[acting].max(initial=0) <= 1e-9 * np.abs(v).max()


def _solve_finite_part(problem: FiniteProblem, by_policy_iteration: bool) -> Solved:
    model, rounds = problem.graph.model, 0
    from_scratch = by_policy_iteration and model.size <= MOST_STATES_FROM_SCRATCH
    if from_scratch or not problem.allowed.any():
        v, rounds = policy_iteration(problem)
        if not _is_lost_in_rounding(problem, v):
            return Solved(v, rounds)
    if model.size <= MOST_SMALL_STATES:
        v, sweeps = _sweep_until_settled(model)
        settled = False  # these sweeps give only a first guess for policy iteration
    else:
        v, sweeps, settled = sweep_in_place(problem)
    if not settled or (by_policy_iteration and not rounds):
        exact, rounds = policy_iteration(problem, guess=v)
        is_lost = _is_lost_in_rounding(problem, exact)
        if is_lost and model.size <= MOST_SMALL_STATES:
            v, _, settled = sweep_in_place(problem)
        v = v if is_lost and settled else exact
    return Solved(v, rounds if by_policy_iteration else sweeps)


def _mixes_quickly(graph: Graph) -> bool:
    """Only for an MDP that is large enough to need SciPy in any case."""
    outcomes, size = len(graph.model.mdp.to), graph.model.size
    if outcomes > max(MOST_SMALL_OUTCOMES, MANY_OUTCOMES * size):
        return True
    return size > MOST_DENSE_STATES and graph.has_long_range_moves


def _solve(graph: Graph, by_policy_iteration: bool) -> Solved:
    progress.report("Solving")
    model = graph.model
    if model.gamma < 1 and not by_policy_iteration and _mixes_quickly(graph):
        v, sweeps, settled = sweep_by_policy(model)
        return Solved(
            v if settled else policy_iteration(_problem(graph, False), guess=v)[0], sweeps
        )
    problem = _problem(graph, by_policy_iteration)
    solved = _solve_finite_part(problem, by_policy_iteration)
    if model.gamma == 1:
        solved.v[~problem.allowed.any(axis=1) & ~graph.terminal] = -np.inf
    return solved


def optimum(model: Bellman, by_policy_iteration: bool = False) -> Solved:
    """V*, by value iteration unless told otherwise."""
    graph = Graph(model)
    if model.gamma == 1:
        refuse_reward_loops(graph)
    solved = _solve(graph, by_policy_iteration)
    if not np.isfinite(model.from_start(solved.v)):
        raise NoOptimumError(
            "There is no optimum: no policy is sure to end the episode, so at γ = 1 the rewards "
            "add up without limit. Set gamma below 1, or open a way to an exit."
        )
    return solved


def evaluate(model: Bellman, pi: Floats) -> Solved:
    """V of the policy π(a|s). It is NaN where, at γ = 1, the rewards may never stop."""
    v, sweeps = _solve(Graph(model.under(pi)), by_policy_iteration=False)
    known = np.abs(v) <= MOST_STEPS * (np.abs(model.mdp.reward).max() or 1)
    return Solved(np.where(known, v, np.nan), sweeps)


def best_return(mdp: Mdp, max_steps: int) -> float | None:
    """The most undiscounted reward that any agent can expect in one episode.

    None if finding it would take too long.
    """
    model = Bellman(mdp, gamma=1.0)
    affordable = int(MOST_LOOKAHEAD_WORK / (len(mdp.to) + 30_000))
    if affordable < min(max_steps, 300):
        return None
    v = np.zeros(model.size)
    most = min(max_steps, affordable)
    for k in range(most):
        progress.report("Finding the best possible return", k / most)
        old, v = v, model.sweep(v)
        if np.abs(v - old).max() <= 1e-12 * np.abs(v).max():
            return model.from_start(v)
    return model.from_start(v) if max_steps <= affordable else None
