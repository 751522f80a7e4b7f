"""Whether the arrays of an opened run can be stepped on from.

The zip's checksums catch accidents. This is for a file that some other program has written: a
number that is used as an index must be one.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from rlplay.agents import model, n_steps, reinforce
from rlplay.agents.actor_critic import ActorCritic
from rlplay.agents.direct import DirectEvaluation
from rlplay.agents.double_q import DoubleQ
from rlplay.agents.dqn import Dqn
from rlplay.agents.dyna_q import DynaQ
from rlplay.agents.model_based import ModelBased
from rlplay.agents.monte_carlo import MonteCarlo
from rlplay.agents.n_step_sarsa import NStepSarsa
from rlplay.agents.on_policy import OnPolicy
from rlplay.agents.policy_gradient import PolicyGradient
from rlplay.agents.ppo import Ppo
from rlplay.agents.prioritized_sweeping import PrioritizedSweeping
from rlplay.agents.sarsa import Sarsa
from rlplay.agents.sarsa_lambda import SarsaLambda
from rlplay.agents.td import TemporalDifference
from rlplay.agents.thompson import NOT_BINARY, Thompson
from rlplay.core.arrays import all_below
from rlplay.core.state import named_arrays
from rlplay.core.step import NONE
from rlplay.core.update_log import KIND_COLUMN, STEP, field_types
from rlplay.lab import run_stats
from rlplay.lab.history import LastStep
from rlplay.lab.run import Run

MOST_COUNT = 2**62
SHARED = ("learner.n", "learner.episode", "learner.log.now")
KNOWN = (
    Sarsa,
    SarsaLambda,
    NStepSarsa,
    MonteCarlo,
    DoubleQ,
    PrioritizedSweeping,
    DynaQ,
    ModelBased,
    DirectEvaluation,
    TemporalDifference,
    reinforce.Reinforce,
    Dqn,
    ActorCritic,
    Ppo,
)
MAY_BE_NONE = ("learner.waiting", "learner.log.now", "learner.held.steps")


def _pairs(run: Run, s: Any, a: Any) -> bool:
    return all_below(s, len(run.world.action_counts)) and all_below(a, run.world.width)


def _clocks(run: Run) -> Iterator[bool]:
    clock = run.run_state.stats.clock
    yield run.s < len(run.world.action_counts) and run.world.action_counts[run.s] > 0
    yield clock[run_stats.AGE] < run.run_state.max_steps and clock[run_stats.HALVINGS] < 50
    yield run.episodes <= min(run.steps, run_stats.MOST_POINTS << int(clock[run_stats.HALVINGS]))


def _update_log(run: Run) -> Iterator[bool]:
    log, kinds = run.learner.log, run.learner.updates
    listed = log.listed[: log.count()]
    yield bool(np.all(listed[:, 0] == max(1, log.now[STEP])))
    rows = np.concatenate([log.latest[log.latest[:, 0] != 0], listed])
    yield all_below(rows[:, KIND_COLUMN], len(kinds)) and _pairs(run, rows[:, 1], rows[:, 2])
    for number, kind in enumerate(kinds):
        columns = dict(
            zip(field_types(kind), rows[rows[:, KIND_COLUMN] == number].T[1:], strict=False)
        )
        yield all_below(columns.get("s2", 0), len(run.world.action_counts), NONE)
        whole = (columns[name] for name, to_type in field_types(kind).items() if to_type is int)
        yield all(all_below(column, MOST_COUNT, NONE) for column in whole)


def _model(run: Run, learned: model.Model) -> Iterator[bool]:
    """Each list of outcomes must end, and hold as many outcomes as its action had tries."""
    pairs, rows = learned.size.tolist()
    to, _, times, link = learned.seen[: rows + 1].T
    yield pairs <= len(learned.known) and rows < len(learned.seen)
    yield all_below(learned.head, rows + 1) and all_below(link[1:], np.arange(1, rows + 1))
    yield all_below(to, len(run.world.action_counts)) and bool(times[1:].all())
    totals = [0]
    for seen, earlier in zip(times[1:].tolist(), link[1:].tolist(), strict=True):
        totals.append(seen + totals[earlier])
    yield np.array_equal(np.array(totals)[learned.head], learned.tries)
    s, a = learned.known[:pairs].T
    yield _pairs(run, s, a) and bool(learned.tries[s, a].all())
    yield pairs == np.count_nonzero(learned.tries)


def _learner(run: Run) -> Iterator[bool]:
    learner, size, width = run.learner, len(run.world.action_counts), run.world.width
    if isinstance(learner, model.ModelLearner):
        yield from _model(run, learner.model)
    if isinstance(learner, OnPolicy) and learner.waiting[0] != NONE:
        yield _pairs(run, learner.waiting[[0, 2]], learner.waiting[1])
    if isinstance(learner, SarsaLambda):
        s, a = learner.traced[: learner.traced_count[0]].T
        yield _pairs(run, s, a) and len(np.unique(s * width + a)) == learner.traced_count[0]
    if isinstance(learner, NStepSarsa | TemporalDifference) and len(learner.held.span):
        s, a, s2, a2, visit = learner.held.steps.T
        yield 0 <= learner.held.waiting() < n_steps.ROOM and _pairs(run, s, a)
        yield all_below(s2, size, NONE) and all_below(a2, width, NONE)
        yield bool(np.all(visit[np.arange(*learner.held.span) % n_steps.ROOM] > 0))
    if isinstance(learner, TemporalDifference) and learner.has_traces:
        traced = learner.traced[: learner.traced_count[0]]
        yield all_below(traced, size) and len(np.unique(traced)) == learner.traced_count[0]
    if isinstance(learner, DynaQ) and learner.kappa:
        yield all_below(learner.tried_at, learner.now[0] + 1)
    if isinstance(learner, PrioritizedSweeping):
        queue, (pair, link) = learner.queue, learner.links[: learner.link_count[0] + 1].T
        yield all_below(pair, size * width) and all_below(queue.pairs, size * width)
        yield all_below(learner.into, len(link)) and all_below(link[1:], np.arange(1, len(link)))
        places = queue.places[queue.pairs[1 : queue.size[0] + 1]]
        yield np.array_equal(places, np.arange(1, np.count_nonzero(queue.places) + 1))
        yield len(places) == queue.size[0]
    if isinstance(learner, DirectEvaluation | MonteCarlo | reinforce.Reinforce):
        yield learner.length[0] <= run.run_state.stats.clock[run_stats.AGE]
    if isinstance(learner, DirectEvaluation):
        yield all_below(learner.states, size)
    if isinstance(learner, MonteCarlo):
        yield _pairs(run, *learner.pairs[: learner.length[0]].T)
        yield bool(learner.action_chances[: learner.length[0]].all())
        yield all_below(learner.weight_sums, np.inf)
    if isinstance(learner, Thompson):  # with any other Q, a draw from Beta would never end
        yield bool(learner.seen[NOT_BINARY]) or all_below(learner.q, 2)
        yield all_below(learner.squares, np.inf)
    if isinstance(learner, reinforce.Reinforce):
        yield not np.any(learner.variance < 0)
        held = learner.moves[: learner.length[0]].T
        yield _pairs(run, held[reinforce.STATE], held[reinforce.ACTION])
        yield all_below(held[reinforce.ACTIONS], width + 1, 1)
        yield all_below(learner.past.slot, len(learner.past.w))
    if isinstance(learner, PolicyGradient):
        rollout = learner.rollout
        yield all_below(rollout.a, width) and all_below(rollout.actions, width + 1)
        yield rollout.length[0] < len(rollout.a) and bool(
            rollout.actions[: rollout.length[0]].all()
        )
        yield 0 < learner.v_size[0] < np.inf
    if isinstance(learner, Dqn):
        steps, bin_width = learner.clock.tolist()
        yield _pairs(run, learner.replay.s2, learner.replay.a)
        yield all_below(learner.replay.next_actions, width + 1)
        yield bin_width > 0 and steps <= bin_width * len(learner.loss_sums)


def _checks(run: Run) -> Iterator[bool]:
    """Each may rely on those before it."""
    learner = run.learner
    for name, array in named_arrays(run.run_state).items():
        # What the arrays of any other learner mean is not known here.
        is_known = type(learner) in KNOWN or not name.startswith("learner.") or name in SHARED
        if array.dtype.kind == "i" and is_known and not name.startswith("world."):
            yield all_below(array, MOST_COUNT, NONE if name in MAY_BE_NONE else 0)
    yield from _clocks(run)
    yield run.world.is_sound(run.s)
    yield from _update_log(run)
    yield from _learner(run)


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
    except (LookupError, OverflowError, StopIteration):
        return False
