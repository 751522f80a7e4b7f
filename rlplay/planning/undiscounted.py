"""γ = 1, where a loop can pay or cost without limit."""

import numpy as np

from rlplay.core.errors import InputError
from rlplay.planning.graph import Graph
from rlplay.planning.linear_system import LinearSolver
from rlplay.planning.policy_iteration import (
    STAY,
    FiniteProblem,
    evaluate_exactly,
    improve,
    never_ends,
)


class NoOptimumError(InputError):
    pass


def refuse_reward_loops(graph: Graph) -> None:
    """If a policy may stop anywhere, never ending is better only on a loop that gains reward."""
    model = graph.model
    if not (model.mdp.reward[~model.mdp.done] > 0).any():
        return
    everywhere = np.ones(model.size, bool)
    policy = np.full(model.size, STAY)
    problem = FiniteProblem(graph, graph.endless(model.legal), everywhere, policy)
    v, solver = np.zeros(model.size), LinearSolver(graph)
    noise = 1e-9 * np.abs(model.mdp.reward).max()
    while not np.array_equal(better := improve(problem, v, policy, margin=1e-9), policy):
        if never_ends(graph, better).any():
            raise NoOptimumError(
                "There is no optimum: at γ = 1 a loop can gain reward for ever. "
                "Set gamma below 1, or make the loop cost something."
            )
        policy, old, v = better, v, evaluate_exactly(model, better, solver)
        if (v - old).max() < noise:
            return


def finite_part(graph: Graph) -> FiniteProblem:
    """Allow only actions that are sure to lead to an end, or to a loop that pays nothing."""
    free = graph.model.reward == 0
    may_stay = np.asarray((graph.endless(free) if free.any() else free).any(axis=1))
    found, safe = graph.can_surely_end(may_stay)
    # Start with the actions most likely to get nearer an end: a policy that rarely ends is slow
    # to evaluate.
    model, rank = graph.model, np.full(len(free) + 1, -1, np.int32)
    rank[found.order] = np.arange(len(found.order))
    nearer = rank[model.next_state] < model.per_outcome(rank[:-1])
    policy = np.where(safe, model.total(model.mdp.prob * nearer), 0).argmax(axis=1)
    return FiniteProblem(graph, safe, may_stay, np.where(found.states & ~may_stay, policy, STAY))
