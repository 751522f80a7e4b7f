"""Compiled code checks no index, so opening must refuse any array that would give it a bad one.

Plain Python does check. So each array of each learner and world is spoiled in turn, and a run that
still counts as sound must be able to go on.
"""

import math
from contextlib import suppress

import numpy as np
import pytest

import rlplay
from rlplay.agents import LEARNERS
from rlplay.agents.thompson import NOT_BINARY
from rlplay.core.state import named_arrays, restore, take_snapshot
from rlplay.core.world import World
from rlplay.lab.saved import DAMAGE
from rlplay.lab.saved_checks import SHARED, is_sound
from rlplay.worlds import WORLDS
from tests.helpers import plain
from tests.worlds.test_every_world import LEVELS

SPOILED = {"i": (-1, 0, 9, 10**6), "f": (math.nan, -1e30, 0)}
SMALL = {"layers": "4", "rollout": 8, "epochs": 1, "planning_steps": 2}
WITH_OPTIONS = [
    ("monte-carlo", {"sampling": "importance"}),
    ("td", {"n": 3}),
    ("td", {"lambda": 0.5}),
    ("dyna-q", {"kappa": 0.1, "remember": "latest"}),
]
SIMULATED = [name for kind, name in LEVELS.items() if WORLDS[kind].dynamics is not World.dynamics]


def in_the_middle_of_an_episode(level, agent, **options):
    small = {o.name: SMALL[o.name] for o in LEARNERS[agent].options if o.name in SMALL}
    run = rlplay.Run(level, agent, seed=1, max_steps=12, **small, **options)
    run.advance(steps=29)
    assert is_sound(run)
    return run


def is_opened(run):
    with suppress(*DAMAGE):
        return is_sound(run)


def spoil_each_array(run, start):
    snapshot = take_snapshot(run.run_state)
    for name, array in named_arrays(run.run_state).items():
        if not name.startswith(start) or name.startswith((*SHARED[1:], "learner.log")):
            continue
        for number in SPOILED.get(array.dtype.kind, ()) if array.size else ():
            for place in (slice(None), *range(array.size if 1 < array.size < 9 else 0)):
                restore(run.run_state, snapshot)
                array.flat[place] = number
                if is_opened(run):
                    print(f"{name}[{place}] = {number}")
                    with suppress(rlplay.InputError), np.errstate(all="ignore"):  # it may diverge
                        run.world.drawing(run.s, None, 0)
                        run.advance(steps=12)
                        assert run.steps == 41 and run.state


@pytest.fixture(autouse=True)
def with_checked_indices():
    with plain():
        yield


@pytest.mark.parametrize(("agent", "options"), [*((name, {}) for name in LEARNERS), *WITH_OPTIONS])
def test_every_learner(agent, options):
    spoil_each_array(in_the_middle_of_an_episode("book", agent, **options), "learner.")


@pytest.mark.parametrize("agent", ["q-learning", "linear-q"])
@pytest.mark.parametrize("level", [*SIMULATED, "gym:CartPole-v1"])
def test_every_world_that_has_a_state_of_its_own(level, agent):
    spoil_each_array(in_the_middle_of_an_episode(level, agent), "world.")


@pytest.mark.parametrize("q", [math.nan, math.inf, -1])
def test_thompson_sampling_is_not_given_a_draw_that_never_ends(q):
    run = in_the_middle_of_an_episode("tea-stall", "thompson")
    run.learner.seen[NOT_BINARY], run.learner.q[0, 0] = 0, q
    assert not is_sound(run)
