"""Moves a session into an edited grid, with what it has learned."""

from copy import copy

import numpy as np

from rlplay.agents.model import DONE, LINK, PAIRS, ROWS, TO, Model, ModelLearner
from rlplay.core.arrays import Bools
from rlplay.core.mdp import Mdp, outcomes
from rlplay.core.options import Values
from rlplay.core.state import move_state
from rlplay.lab.level import Level
from rlplay.lab.loop import start_episode
from rlplay.lab.plan import Plan
from rlplay.lab.run import Run
from rlplay.lab.run_stats import AGE
from rlplay.lab.session import Session, recipe, start
from rlplay.worlds.grid import move_count


def fits(session: Session, shape: tuple[int, int], options: Values) -> bool:
    """Whether its states and actions keep their numbers in a grid with this shape and options."""
    return session.world.map_shape == shape and session.world.width == move_count(options)


def would_forget(session: Session, shape: tuple[int, int], options: Values) -> bool:
    return isinstance(session, Run) and session.steps > 0 and not fits(session, shape, options)


def moved_to(session: Session, level: Level) -> Session:
    """The old session cannot be used again, unless this raises an InputError."""
    if isinstance(session, Plan):
        plan = copy(session)
        plan.level = level
        plan.change()
        return plan
    _, agent, seed, options = recipe(session)
    if not session.world.map_shape:  # options that suit another kind of world may not suit a grid
        options = {}
    run = start(level, agent, seed, {**options, **level.options})
    assert isinstance(run, Run) and run.world.map_shape
    if session.steps and fits(session, run.world.map_shape, level.options):
        _carry_on(session, run)
    return run


def _carry_on(old: Run, new: Run) -> None:
    # What it holds back, such as a trace or half an episode, belongs to the old grid.
    old.learner.on_truncated(old.s)
    learner = old.learner.rebuilt(new.learner.spec)

    # Where floor became an exit, say, the number for north would stand for leaving.
    changed = old.world.action_counts != new.world.action_counts
    for name in learner.per_state:
        getattr(learner, name)[changed] = getattr(new.learner, name)[changed]
    move_state(new.learner.log, learner.log)
    if isinstance(old.learner, ModelLearner) and isinstance(learner, ModelLearner):
        _refill(old.learner.model, learner.model, changed, new.world.mdp)

    was, now = old.run_state, new.run_state._replace(learner=learner)
    move_state((was.stats, was.world_rng), (now.stats, now.world_rng))
    if not new.world.action_counts[old.s] or now.stats.clock[AGE] >= now.max_steps:
        start_episode(now)
    new.run_state = now
    new.begin_history(old.played)


def _refill(old: Model, new: Model, changed: Bools, mdp: Mdp) -> None:
    """Outcomes that can no longer happen are kept too, because the learner cannot know that.

    But they get at most a fifth of the rows, since the new grid's own may need all the rest.
    """
    for array in new:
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
