"""Walls that move at a given step."""

import numpy as np
import pytest

import rlplay
from rlplay.agents import LEARNERS
from rlplay.core.errors import InputError
from rlplay.editor.draft import draft_of
from rlplay.editor.draft_file import level_of
from rlplay.lab.trial import Trial
from tests.helpers import compiled, level, plain, state_of

MAP = 'exits = "entry"\nmap = """\nS . 1\n# . .\n"""\n[[change]]\n'
MOVING = MAP + 'step = 5\nclose = ["B1"]\nopen = ["A2"]\n'


def test_the_way_and_the_true_values_change_at_that_step():
    run = rlplay.Run(level(MOVING), "q-learning", 0)
    for _ in range(4):
        run.step("south")
    assert (run.state, run.optimal_value) == ("A1", pytest.approx(0.9))
    run.step("east")
    assert (run.state, run.optimal_value) == ("B1", pytest.approx(0.9**3))
    for action, state in (("west", "A1"), ("east", "A1"), ("south", "A2")):
        run.step(action)  # it can walk out of the new wall, but not back in
        assert run.state == state
    assert Trial(run, 0).world is run.world
    assert rlplay.Run(run.level, seed=0).optimal_value == pytest.approx(0.9)


@pytest.mark.parametrize("agent", [*LEARNERS, "dyna-q:kappa=0.01,remember=latest"])
def test_going_back_and_saving_keep_the_walls_in_step(agent, tmp_path):
    with plain():
        run, other = (rlplay.Run(level(MOVING), agent, 1) for _ in range(2))
        run.advance(steps=12)
        run.back(9)
        assert run.level.stage == 0
        run.advance(steps=4)
        run.save(tmp_path / "a.rlplay")
        run = rlplay.open(tmp_path / "a.rlplay")
        run.advance(steps=5)
        other.advance(steps=12)
    assert run.level.stage == 1
    assert state_of(run) == state_of(other)


def test_a_compiled_run_is_the_same():
    slow, fast = (rlplay.Run("blocking-maze", seed=1, planning_steps=2) for _ in range(2))
    for run, way in ((slow, plain), (fast, compiled)):
        with way():
            run.advance(steps=1500)
    assert state_of(slow) == state_of(fast)


def test_regret_is_measured_against_the_walls_of_its_time():
    walls = level("living_reward = -1\n" + MOVING.replace("5", "4"))
    found = rlplay.compare(walls, ["optimal"], seeds=1, episodes=4, seed=0, workers=1)
    assert found.agents[0].length.mean.tolist() == [2, 2, 4, 4]
    assert not found.agents[0].regret.mean.any() and found.best_return is None


def test_as_a_gym_it_counts_the_steps_of_all_episodes():
    env = rlplay.as_gym(level(MOVING))
    for _ in range(2):
        env.reset(seed=0)
        assert [env.step(2)[0] for _ in range(4)] == [0] * 4
        env.reset()
        assert [env.step(2)[0] for _ in range(2)] == [0, 3]


def test_the_editor_keeps_them():
    edited = level_of(draft_of(level(MOVING)).resized(3, 4))
    assert np.flatnonzero(edited.at(5).world.layout.walls).tolist() == [1]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('step = 5\nopen = ["B1"]', "that is a wall"),
        ('step = 5\nclose = ["C1"]', "that is floor"),
        ('step = 5\nclose = ["A1"]', "that is floor"),
        ('step = 5\nclose = ["Z9"]', "Z9"),
        ('step = 5\nopne = ["A2"]', "open"),
        ('step = 0\nopen = ["A2"]', "step"),
        ("step = 5", "one"),
    ],
)
def test_a_faulty_change_is_refused(keys, message):
    with pytest.raises(InputError, match=message):
        level(MAP + keys)
