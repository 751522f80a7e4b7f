"""Whether the arrays of an opened run can be stepped on from.

The zip's checksums catch accidents. This is for a file that some other program has written: a
number that is used as an index must be one.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from rlplay.agents import model, reinforce
from rlplay.core.arrays import named_memory
from rlplay.core.step import NONE
from rlplay.core.update_log import STEP, update_count
from rlplay.lab import run_stats
from rlplay.lab.history import LastStep
from rlplay.lab.run import Run
from rlplay.worlds import chase_game, chase_states
from rlplay.worlds.chase import Chase
from rlplay.worlds.chase_maze import DOT

MOST_COUNT = 2**62
MAY_BE_NONE = ("agent.waiting.move", "journal.now", "world.ghosts")


def _below(numbers: Any, stop: Any, least: int = 0) -> bool:
    return bool(np.all((least <= numbers) & (numbers < stop)))


def _pairs(run: Run, s: Any, a: Any) -> bool:
    return _below(s, len(run.world.action_counts)) and _below(a, run.world.width)


def _clocks(run: Run) -> Iterator[bool]:
    clock = run.run_state.stats.clock
    yield run.s < len(run.world.action_counts) and run.world.action_counts[run.s] > 0
    yield clock[run_stats.AGE] < run.run_state.max_steps and clock[run_stats.HALVINGS] < 50
    yield run.episodes <= min(run.steps, run_stats.MOST_POINTS << int(clock[run_stats.HALVINGS]))


def _journal(run: Run) -> Iterator[bool]:
    journal = run.run_state.journal
    listed = journal.listed[: update_count(journal)]
    yield bool(np.all(listed[:, 0] == max(1, journal.now[STEP])))
    for rows in (journal.latest, listed):
        step, s, a, s2, a2, *_, rule = rows.T
        yield _pairs(run, s, a) and _below(s2, len(run.world.action_counts), NONE)
        yield _below(np.stack([step, a2, rule]), MOST_COUNT, NONE)


def _model(run: Run, learned: model.Model) -> Iterator[bool]:
    """Each chain of outcomes must end, and hold as many sightings as its action had tries."""
    pairs, rows = learned.size.tolist()
    to, _, times, link = learned.seen[: rows + 1].T
    yield pairs <= len(learned.known) and rows < len(learned.seen)
    yield _below(learned.head, rows + 1) and _below(link[1:], np.arange(1, rows + 1))
    yield _below(to, len(run.world.action_counts)) and bool(times[1:].all())
    totals = [0]
    for seen, earlier in zip(times[1:].tolist(), link[1:].tolist(), strict=True):
        totals.append(seen + totals[earlier])
    yield np.array_equal(np.array(totals)[learned.head], learned.tries)
    s, a = learned.known[:pairs].T
    yield _pairs(run, s, a) and bool(learned.tries[s, a].all())
    yield pairs == np.count_nonzero(learned.tries)


def _agent(run: Run) -> Iterator[bool]:
    agent: Any = run.run_state.agent
    size, width = len(run.world.action_counts), run.world.width
    if hasattr(agent, "model"):
        yield from _model(run, agent.model)
    if hasattr(agent, "waiting") and agent.waiting.holds():
        s, a, s2 = agent.waiting.move
        yield _pairs(run, np.array([s, s2]), a)
    if hasattr(agent, "traced"):
        s, a = agent.traced[: agent.size[0]].T
        yield _pairs(run, s, a) and len(np.unique(s * width + a)) == agent.size[0]
    if hasattr(agent, "length"):  # it holds the episode so far
        yield agent.length[0] <= run.run_state.stats.clock[run_stats.AGE]
    if hasattr(agent, "states"):
        yield _below(agent.states, size)
    if hasattr(agent, "moves"):
        held = agent.moves[: agent.length[0]].T
        yield _pairs(run, held[reinforce.STATE], held[reinforce.ACTION])
        yield _below(held[reinforce.ACTIONS], width + 1, 1)
        yield _below(agent.past.slot, len(agent.past.w))
    if hasattr(agent, "replay"):
        steps, bin_width = agent.clock.tolist()
        yield _pairs(run, agent.replay.s2, agent.replay.a)
        yield _below(agent.batches.picks, width * agent.batches.picks.shape[1])
        yield bin_width > 0 and steps <= bin_width * len(agent.losses)


def _chase(run: Run, game: chase_game.ChaseGame) -> Iterator[bool]:
    state_index, maze, (player, dots) = game.state_index, game.maze, game.now.tolist()
    yield _below(state_index.places, len(maze.cell)) and state_index.places[run.s] == player
    yield _below(state_index.action_counts, maze.exits[state_index.places] + 1)
    yield bool(np.all((game.food == maze.food) | (game.food == 0)))
    yield dots == int(np.sum(game.food == DOT)) > 0
    yield _below(game.ghosts, [len(maze.cell), 4, chase_states.SCARED_MOVES + 1], NONE)
    yield _below(game.ghosts[:, [chase_states.PLACE, chase_states.SCARED]], MOST_COUNT)
    seen = state_index.counts[chase_states.SEEN]
    yield seen == int(np.count_nonzero(state_index.slots)) <= chase_states.MOST_STATES
    yield _below(state_index.slots, chase_states.TEMPORARY + seen)


def _checks(run: Run) -> Iterator[bool]:
    """Each may rely on those before it."""
    for name, array in named_memory(run.run_state):
        if array.dtype.kind == "i":
            yield _below(array, MOST_COUNT, NONE if name in MAY_BE_NONE else 0)
    yield from _clocks(run)
    if isinstance(run.world, Chase):
        yield from _chase(run, run.world.game)
    yield from _journal(run)
    yield from _agent(run)


def is_sound(run: Run) -> bool:
    return all(_checks(run))


def can_be_shown(last: LastStep, run: Run) -> bool:
    """The last step is only for the screen, so a faulty one is dropped rather than refused."""
    step, world = last.step, run.world
    try:
        if not _pairs(run, np.array([step.s, step.s2]), np.array([step.a, last.choice.a])):
            return False
        if step.outcome == NONE:  # the world has changed since, so only the action is named
            return bool(world.symbol(step.s, step.a))
        return step.outcome >= 0 and bool(world.narrate(step))
    except (LookupError, OverflowError):
        return False
