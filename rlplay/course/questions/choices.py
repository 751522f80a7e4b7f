"""Questions that compare actions: a Bellman backup, and UCB's next arm."""

import math
from copy import deepcopy
from typing import Any

import numpy as np

from rlplay.core.equation import Equation
from rlplay.core.mdp import outcomes
from rlplay.core.numbers import short
from rlplay.core.rng import Rng
from rlplay.course.chance import pick, shuffled
from rlplay.course.questions.question import Figure, Question, maximum, row, written
from rlplay.course.questions.worlds import GAMMAS, VALUES, chain, quiz_level
from rlplay.lab.plan import Plan
from rlplay.lab.run import Run
from rlplay.planning.bellman import Bellman
from rlplay.planning.sums import action_sums

ARMS = ("apple", "banana", "cherry", "date")  # each starts with its letter
CONFIDENCES = {"0.5": 0.5, "1": 1.0, "√2": math.sqrt(2), "2": 2.0}
LEAST_GAP = 0.05  # between two numbers, so that rounding cannot change their order


def bellman(rng: Rng) -> Question | None:
    gamma = pick(rng, GAMMAS)
    plan = Plan(chain(rng, gamma), "value-iteration", 0)
    world, mdp, v = plan.world, plan.world.mdp, plan.last.v
    acting = np.flatnonzero(mdp.action_counts)
    v[acting] = shuffled(rng, VALUES)[: len(acting)]
    before, s = deepcopy(plan), int(mdp.starts[0])
    plan.step()
    q, value, name = plan.last.q[s], float(plan.last.v[s]), world.name(s)
    if np.ptp(q) < LEAST_GAP or abs(value - v[s]) < LEAST_GAP:
        return None
    actions = list(enumerate(world.actions(s)))
    transitions = [(action, k) for a, action in actions for k in outcomes(mdp, s, a)]
    table = [
        row(action, world.name(mdp.to[k]), mdp.prob[k], mdp.reward[k], v[mdp.to[k]])
        for action, k in transitions
    ]
    terminals = {world.name(mdp.to[k]) for _, k in transitions if mdp.done[k]}
    terminal_note = "".join(f" The state {terminal} is terminal." for terminal in terminals)
    undiscounted = Bellman(mdp, 1).sweep(v)[s]
    no_rewards = Bellman(mdp._replace(reward=0 * mdp.reward), gamma).sweep(v)[s]
    sums = [next(action_sums(plan.last, s, a, f"Q({name},{action})")) for a, action in actions]
    return Question(
        story=f"Value iteration runs with γ = {short(gamma)}. The table gives each outcome of "
        f"each action in the state {name}, with the value V(s') from the last sweep."
        + terminal_note,
        ask=f"What is V({name}) after the next sweep?",
        given=[[["s", "γ"], row(name, gamma)], [["a", "s'", "T", "R", "V(s')"], *table]],
        answer=value,
        working=[*sums, maximum(f"V({name})", list(q), value, f"max Q({name},·)")],
        mistakes={
            "forget γ": undiscounted,
            "take the worse action": q.min(),
            "average the actions instead of taking the max": q.mean(),
            "add the actions instead of taking the max": q.sum(),
            "leave out the rewards": no_rewards,
            "discount the reward too": gamma * undiscounted,
        },
        # A view that the plan does not name shows V alone: no sweep has chosen an action yet.
        before=Figure(before, "V", "V before the sweep", "each outcome's chance and reward"),
        after=Figure(plan, "values", "V after the sweep", "each state's new V and best action"),
    )


class _RunWithHiddenChoice(Run):
    """Its picture does not show which arm is next."""

    def chances(self, s: int) -> None:
        return None


def ucb(rng: Rng) -> Question | None:
    arms, c = ARMS[: pick(rng, (3, 4))], pick(rng, list(CONFIDENCES))
    n = shuffled(rng, (1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 20))[: len(arms)]
    q = [tenths / 10 for tenths in shuffled(rng, range(1, 16))[: len(arms)]]
    if rng.random() < 0.05:
        untried = rng.below(len(arms))
        n[untried], q[untried] = 0, 0.0
    level = quiz_level(kind="bandit", arms=dict(zip(arms, q, strict=True)))
    before, run = _RunWithHiddenChoice(level, "greedy", 0), Run(level, "ucb", 0, c=CONFIDENCES[c])
    agents: list[Any] = [before.learner, run.learner]
    for agent in agents:
        agent.q[0], agent.n[0] = q, n
    t, chosen = sum(n), agent.act(0).a
    bounds = [agent.strategy.score(agent.table(), 0, a, t) for a in range(len(arms))]
    second, top = sorted(bounds)[-2:]
    greedy, rarest = int(np.argmax(q)), int(np.argmin(n))
    # Most draws in which the best Q wins are dropped, since they do not need the bounds.
    if top - second < LEAST_GAP or greedy == rarest or (chosen == greedy and rng.random() < 0.6):
        return None

    def bound(a: int) -> Equation:
        name, rule = f"{arms[a]}'s bound", "Q + c·√(ln t / N)"
        if not n[a]:
            return Equation(name, "infinite, because it is untried", "∞", "∞")
        return written(name, rule, f"{{}} + {c}·√(ln({t}) / {{}})", (q[a], n[a]), bounds[a])

    return Question(
        story=f"Each arm of a bandit has been pulled N times, with mean reward Q. So t = {t}, "
        f"and ln t is about {short(math.log(t))}. UCB scores an arm by Q + c·√(ln t / N), "
        f"with c = {c}.",
        ask="Which arm does it pull next?",
        given=[
            [["t", "c"], row(t, c)],
            [["arm", "Q", "N"], *(row(*cells) for cells in zip(arms, q, n, strict=True))],
        ],
        answer=chosen,
        working=[bound(a) for a in range(len(arms))],
        mistakes={"use only Q": greedy, "use only the bonus": rarest},
        before=Figure(before, "arms", "The arms", "each bar is Q"),
        after=Figure(run, "arms", "The arms, and their bounds", "Q, with its bonus on top"),
        choices=arms,
    )
