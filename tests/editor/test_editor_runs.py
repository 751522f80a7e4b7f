"""A run goes on in an edited grid."""

import numpy as np
import pytest

import rlplay
from rlplay.agents import LEARNERS
from rlplay.core.errors import InputError
from rlplay.editor.draft import GOAL, WALL, blank, draft_of
from rlplay.editor.draft_file import level_of
from rlplay.editor.move_run import moved_to, would_forget
from rlplay.lab.session import start
from rlplay.worlds.grid_layout import FLOOR
from tests.helpers import level, plain, state_of

OWN = """
class Counter:
    def __init__(self):
        self.q = {}
    def act(self, state, actions):
        return actions[0]
    def learn(self, state, action, reward, next_state, next_actions):
        self.q[state, action] = self.q.get((state, action), 0) + 1
"""


@pytest.fixture(autouse=True)
def uncompiled():
    with plain():
        yield


def moved(session, *strokes):
    draft = draft_of(session.level)
    for cells, tile in strokes:
        draft = draft.painted(cells, tile)
    return moved_to(session, level_of(draft, "edited"))


@pytest.mark.parametrize("exits", ["action", "entry"])
@pytest.mark.parametrize("agent", LEARNERS)
def test_every_learner_goes_on_and_can_be_saved_and_stepped_back(agent, exits, tmp_path):
    alpha = {"alpha": "1/n"} if agent in ("dyna-q", "sarsa-lambda", "td") else {}
    old = rlplay.Run("book", agent, seed=3, exits=exits, **alpha)
    old.advance(steps=200)
    while old.state != "A1":
        old.step(
            old.world.actions(old.s)[3 if old.s % 4 and old.world.action_counts[old.s] > 1 else 0]
        )
    visits, steps = old.visits.to_dict(), old.steps

    # The agent is walled in, an exit becomes floor, floor an exit, and a wall floor.
    run = moved(old, ([0], WALL), ([3, 5], FLOOR), ([2], GOAL))
    assert (run.steps, run.episodes, run.state) == (steps, old.episodes, "A3")
    assert run.visits["A3"] == visits["A3"]
    assert not run.learner.n[[0, 2, 3, 5]].any()
    if run.learner.uses_table and agent != "optimal":
        assert run.values["A3"] == old.values["A3"]

    before = state_of(run)
    run.save(tmp_path / "run.rlplay")
    opened = rlplay.open(tmp_path / "run.rlplay")
    for each in (run, opened):
        each.advance(steps=150)
    assert state_of(opened) == state_of(run)
    run.back(150)
    assert state_of(run) == before


@pytest.mark.parametrize("agent", ["linear-q", "reinforce", "dqn"])
def test_weights_are_kept(agent):
    old = rlplay.Run("book", agent, seed=3)
    old.advance(episodes=3)
    run = moved(old, ([1], WALL))
    weights = [r.weights or r.learner.network.weights.tolist() for r in (old, run)]
    assert weights[0].items() >= weights[1].items() if run.weights else weights[0] == weights[1]


@pytest.mark.parametrize("agent", ["q-learning", "dyna-q"])
def test_the_learner_walks_into_the_new_wall_and_then_adapts(agent):
    old = rlplay.Run(level("S . 1\n. . ."), agent, seed=1, epsilon=0.3, alpha=0.5)
    old.advance(episodes=100)
    run = moved(old, ([1], WALL))
    assert run.policy["A1"] == ["east"]
    run.advance(episodes=150)
    assert run.policy["A1"] == ["south"]
    assert run.policy_value == pytest.approx(run.optimal_value)


def test_an_agent_whose_cell_is_untouched_stays_there_with_its_model():
    old = rlplay.Run("book", "model-based", seed=1)
    old.advance(steps=301)
    run = moved(old, ([5], FLOOR))
    assert run.state == old.state
    assert all(
        run.learner.seen_outcomes(s, 1) == old.learner.seen_outcomes(s, 1) for s in range(12)
    )


@pytest.mark.parametrize("agent", ["model-based", "dyna-q"])
def test_a_model_does_not_fill_up_with_outdated_outcomes(agent):
    run = rlplay.Run(level_of(blank((9, 2))), agent, seed=1, noise=0.6, slip="any", epsilon=1)
    for strength in (0, 2, -2, 4, -4):
        draft = draft_of(run.level).with_start("anywhere").with_options({"max_steps": 2})
        run = moved_to(run, level_of(draft.with_wind([0, 1], strength)))
        tries = run.learner.model.tries.sum()
        run.advance(steps=300)
        assert run.learner.model.tries.sum() == tries + 300


def test_your_own_agent_keeps_what_it_learned(write):
    old = rlplay.Run("cliff", write(OWN, "counter.py"), seed=1)
    old.advance(steps=5)
    run = moved(old, ([5], WALL))
    run.advance(steps=2)
    assert run.q["A1"]["north"] == 4


def test_a_new_size_starts_again_with_the_same_options():
    old = rlplay.Run("book", "sarsa:alpha=0.25", seed=1)
    old.step()
    assert would_forget(old, (4, 4), old.options) and not would_forget(old, (3, 4), old.options)
    assert would_forget(old, (3, 4), {"moves": "king"})
    run = moved_to(old, level_of(draft_of(old.level).resized(4, 4)))
    assert (run.steps, run.agent, run.options) == (0, "sarsa", old.options)


def test_a_grid_that_the_learner_refuses_leaves_the_run_as_it_was():
    old = rlplay.Run("cliff", "direct", seed=1)
    old.advance(steps=5)
    before = state_of(old)
    with pytest.raises(InputError, match="no optimum"):
        moved(old, ([47], FLOOR))
    assert state_of(old) == before


def test_a_plan_is_solved_again_to_the_same_sweep():
    old = start("book", "value-iteration", 1)
    old.advance(4)
    plan = moved(old, ([1], GOAL))
    fresh = start(plan.level, "value-iteration", 1)
    fresh.advance(4)
    assert np.array_equal(plan.last.v, fresh.last.v)
    assert not np.array_equal(plan.last.v, old.last.v)
