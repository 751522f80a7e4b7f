"""The cart-pole and the mountain car, against Gymnasium's, and what they give to the screen."""

from itertools import product

import gymnasium
import numpy as np
import pytest

import rlplay
from rlplay.core.state import named_arrays
from rlplay.worlds.real_states import TILINGS
from tests.helpers import compiled

THEIRS = {"cart-pole": "CartPole-v1", "mountain-car": "MountainCar-v0"}
SKILFUL = {
    "cart-pole": lambda x: int(x @ (0.1, 0.5, 10, 2) > 0),
    "mountain-car": lambda x: 2 * int(x[1] >= 0),
}


@pytest.mark.parametrize("skill", [0, 0.6, 1])
@pytest.mark.parametrize("name", THEIRS)
def test_it_matches_gymnasium_step_for_step(name, skill):
    ours, theirs, rng = rlplay.as_gym(name), gymnasium.make(THEIRS[name]), np.random.default_rng(0)
    assert ours.action_space == theirs.action_space
    for seed in range(5):
        state, over = ours.reset(seed=seed)[0], False
        theirs.reset(seed=seed)
        while not over:
            theirs.unwrapped.state = state.copy()
            a = SKILFUL[name](state) if rng.random() < skill else rng.integers(ours.action_space.n)
            (state, *outcome, _), (_, *expected, _) = ours.step(a), theirs.step(a)
            assert outcome == expected and state in ours.observation_space
            np.testing.assert_allclose(state, theirs.unwrapped.state, rtol=0, atol=1e-12)
            over = any(outcome[1:])


@pytest.mark.parametrize(
    ("name", "agent"), [("cart-pole", "q-learning"), ("mountain-car", "linear-sarsa")]
)
def test_compiled_steps_are_those_of_plain_python(name, agent):
    plain, quick = (rlplay.Run(name, agent, seed=1) for _ in range(2))
    plain.compiles = False
    plain.advance(steps=500)
    with compiled():
        quick.advance(steps=500)
    assert quick.compiles
    np.testing.assert_equal(*(named_arrays(run.run_state.world) for run in (plain, quick)))


def test_a_network_does_not_pay_for_tiles():
    sizes = [
        rlplay.Run("cart-pole", agent).world.features.index.size for agent in ("dqn", "linear-q")
    ]
    assert sizes[0] == 0 < sizes[1]


def greedy_return(name, agent, seed, episodes, **options):
    run = rlplay.Run(name, agent, seed, **options)
    with compiled():
        run.advance(episodes=episodes)
        return run.evaluate(100)["mean_return"]


def test_with_nothing_set_the_car_reaches_its_goal_on_nine_seeds_of_ten():
    assert sum(greedy_return("mountain-car", None, seed, 500) >= -130 for seed in range(10)) >= 9


@pytest.mark.slow
def test_too_few_bins_and_too_many_both_fail():
    coarse, middle, fine = (
        np.mean([greedy_return("mountain-car", "q-learning", s, 1000, bins=bins) for s in range(5)])
        for bins in (3, 12, 64)
    )
    assert max(coarse, fine) < -195 and middle > -180


def test_a_trained_learner_usually_survives_a_shove():
    run = rlplay.Run("cart-pole", "linear-sarsa:alpha=0.03,epsilon=0.1", seed=0)
    with compiled():
        run.advance(episodes=1500)
        run.change(epsilon=0)
        survived = 0
        for direction in (-1, 1) * 10:
            run.restart_episode()
            episodes = run.episodes
            run.advance(steps=50)
            spin = run.world.now[3]
            run.world.disturb(direction)
            assert (run.world.now[3] - spin) * direction > 0
            run.advance(steps=100)
            survived += run.episodes == episodes
    assert survived >= 16


@pytest.mark.parametrize(("old", "new", "holders"), [(2, 4, "1122"), (6, 2, "25"), (4, 3, "134")])
@pytest.mark.parametrize("agent", ["sarsa", "dyna-q"])
def test_a_new_bin_starts_from_the_old_bin_that_holds_its_centre(agent, old, new, holders):
    run = rlplay.Run("mountain-car", agent, seed=1, bins=old)
    run.advance(steps=400)
    run.learner.q[...] = np.random.default_rng(0).random(run.learner.q.shape)
    run.learner.n[...] = 50
    before = dict(run.q)
    run.change(bins=new)
    for (i, x), (j, y) in product(enumerate(holders, 1), repeat=2):
        assert run.q[f"({i},{j})"] == before[f"({x},{y})"]
        assert set(run.visits[f"({i},{j})"].values()) == {1}
    assert run.s in run.world.states


def test_stepping_back_undoes_a_change_of_bins():
    run, same = (rlplay.Run("mountain-car", "sarsa", seed=1) for _ in range(2))
    run.advance(steps=130)
    run.change(bins=5)
    run.advance(steps=10)
    run.back(20)
    same.advance(steps=120)
    assert run.report() == same.report()


def test_a_learner_with_no_table_has_no_bins_and_reports_no_table(cli):
    assert "Nothing here uses bins" in cli.refusal("train", "mountain-car", "--bins", 8)
    report = cli.json("train", "mountain-car", "--steps", 5)
    assert any(report["weights"].values()) and not {"q", "values"} & report.keys()
    assert "bins" not in report["options"]


def test_the_optimal_agent_is_not_told_to_set_an_option_that_it_lacks(cli):
    assert "no optimal policy is known" in cli.refusal("train", "cart-pole", "--agent", "optimal")


@pytest.mark.parametrize(("agent", "boxes"), [("linear-sarsa", TILINGS), ("sarsa", 1)])
def test_the_picture_has_the_episodes_path_and_what_holds_the_state(agent, boxes):
    run = rlplay.Run("mountain-car", agent, seed=1)
    run.advance(episodes=1)
    path = [tuple(run.world.now)]
    for _ in range(30):
        run.step()
        path.append(tuple(run.world.now))
    run.back(10)
    picture, (x, y) = run.world.picture(run.s), path[20]
    assert picture.path == path[:21] and len(set(picture.lit)) == boxes
    assert all(left <= x <= right and low <= y <= high for left, low, right, high in picture.lit)


def test_your_own_agent_gets_the_true_numbers(tmp_path):
    (tmp_path / "mine.py").write_text(
        "class Mine:\n"
        "    steps = ()\n"
        "    def act(self, state, actions):\n"
        "        return 'right' if state.observation[1] >= 0 else 'left'\n"
        "    def learn(self, state, action, reward, next_state, next_actions):\n"
        "        self.steps += ((state.observation, next_state.observation),)\n"
    )
    run = rlplay.Run("mountain-car", str(tmp_path / "mine.py"), seed=1)
    run.advance(episodes=1)
    assert run.steps < 130
    for (x, _), (next_x, next_speed) in run.learner.agent.steps[:20]:
        assert next_x == x + next_speed != x
