"""Moves a session into an edited grid, with what it has learned."""

from copy import copy

import numpy as np

from rlplay.agents.model import DONE, LINK, PAIRS, ROWS, TO, Model
from rlplay.core.arrays import Bools, carry, memory, named_memory
from rlplay.core.mdp import Mdp, outcomes
from rlplay.lab.level import Level
from rlplay.lab.plan import Plan
from rlplay.lab.run import Run
from rlplay.lab.run_stats import AGE, EPISODES, RETURN, STATE
from rlplay.lab.session import Session, recipe, start
from rlplay.worlds.grid import Grid

BY_STATE = ("q", "n", "v", "totals", "samples")  # what learners call arrays with a row for each


def fits(session: Session, shape: tuple[int, int]) -> bool:
    """Whether its states keep their numbers in a grid of this shape."""
    return isinstance(session.world, Grid) and session.world.shape == shape


def would_forget(session: Session, shape: tuple[int, int]) -> bool:
    return isinstance(session, Run) and session.steps > 0 and not fits(session, shape)


def moved_to(session: Session, level: Level) -> Session:
    """The old session is spent, unless this raises an InputError."""
    if isinstance(session, Plan):
        plan = copy(session)
        plan.level = level
        plan.change()
        return plan
    _, agent, seed, options = recipe(session)
    if not isinstance(session.world, Grid):  # options that suit a bandit or a chase may not suit
        options = {}
    run = start(level, agent, seed, {**options, **level.options})
    assert isinstance(run, Run) and isinstance(run.world, Grid)
    if session.steps and fits(session, run.world.shape):
        _carry_on(session, run)
    return run


def _carry_on(old: Run, new: Run) -> None:
    was, blank, world = old.run_state, new.run_state, new.world
    # What it holds back, such as a trace or half an episode, belongs to the old grid.
    was.agent.cut(old.s, was.stats.clock[EPISODES] + 1, was.journal, was.agent_rng)
    agent = new.settings.learner.rebuild(was.agent, new.settings.brief(world, new.seed))

    # Where floor became an exit, say, the number for north would stand for leaving.
    changed = old.world.action_counts != world.action_counts
    for (name, array), fresh in zip(named_memory(agent), memory(blank.agent), strict=True):
        if name.rpartition(".")[2] in BY_STATE:
            array[changed] = fresh[changed]
    for before, after in zip(was.agent, agent, strict=True):  # type: ignore[call-overload]
        if isinstance(before, Model):
            _refill(before, after, changed, world.mdp)

    new.run_state = run_state = blank._replace(agent=agent)
    carry(
        (was.stats, was.world_rng, was.agent_rng),
        (run_state.stats, run_state.world_rng, run_state.agent_rng),
    )
    clock = run_state.stats.clock
    if not world.action_counts[old.s] or clock[AGE] >= run_state.max_steps:
        clock[STATE], clock[AGE], run_state.stats.sums[RETURN] = (
            run_state.world.start(run_state.world_rng),
            0,
            0.0,
        )
    new.begin_history(old.played)


def _refill(old: Model, new: Model, changed: Bools, mdp: Mdp) -> None:
    """Outcomes that can no longer happen are kept too, because the learner cannot know that.

    But they get at most a fifth of the rows, since the new grid's own may need all the rest.
    """
    for array in memory(new):
        array.fill(0)
    spare = len(new.seen) // 5
    for s, a in old.known[: old.size[PAIRS]].tolist():
        rows, row = list[int](), old.head[s, a]
        while row and not changed[s]:
            rows.insert(0, row)  # the oldest first, as they were seen
            row = old.seen[row, LINK]
        possible = {(mdp.to[k], mdp.done[k]) for k in outcomes(mdp, s, a)}
        stale = sum((old.seen[row, TO], old.seen[row, DONE]) not in possible for row in rows)
        places = np.arange(len(rows)) + new.size[ROWS] + 1
        if not rows or stale > spare or places[-1] >= len(new.seen):
            continue
        spare -= stale
        new.seen[places], new.paid[places] = old.seen[rows], old.paid[rows]
        new.seen[places, LINK] = [0, *places[:-1]]
        new.head[s, a], new.tries[s, a] = places[-1], old.tries[s, a]
        new.known[new.size[PAIRS]] = s, a
        new.size[PAIRS] += 1
        new.size[ROWS] = places[-1]
