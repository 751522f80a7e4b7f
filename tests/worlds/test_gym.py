"""Gymnasium, both ways."""

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import rlplay
from rlplay.lab.catalogue import built_in_names


def value_iteration(model, gamma):
    """Straight from the environment's own table."""
    v = np.zeros(len(model))
    for _ in range(220):
        v = np.array(
            [
                max(
                    sum(p * (r + gamma * v[s2] * (not done)) for p, s2, r, done in rows)
                    for rows in model[s].values()
                )
                for s in range(len(model))
            ]
        )
    return v


@pytest.mark.parametrize("name", ["FrozenLake-v1", "CliffWalkingSlippery-v1", "Taxi-v4"])
def test_an_environment_is_solved_as_its_table_says(name):
    env = gymnasium.make(name).unwrapped
    expected, solution = value_iteration(env.P, 0.9), rlplay.solve(f"gym:{name}")
    assert dict(solution.values) == pytest.approx(
        {str(s): v for s, v in enumerate(expected)}, abs=1e-6
    )
    assert solution.start_value == pytest.approx(env.initial_state_distrib @ expected, abs=1e-6)


@pytest.mark.parametrize(
    ("ours", "theirs"), [("frozen-lake", "FrozenLake-v1"), ("frozen-lake-8x8", "FrozenLake8x8-v1")]
)
def test_the_built_in_lakes_are_gymnasiums(ours, theirs):
    assert rlplay.solve(ours).v == pytest.approx(
        rlplay.solve(f"gym:{theirs}", gamma=0.99).v, abs=1e-9
    )


@pytest.mark.filterwarnings("ignore:.*infinity")
@pytest.mark.parametrize("name", built_in_names())
def test_every_level_is_registered_and_passes_gymnasiums_checker(name):
    env = gymnasium.make(f"rlplay.envs:rlplay/{name}-v0").unwrapped
    check_env(env)
    assert hasattr(env, "P") == hasattr(env, "initial_state_distrib") == env.level.has_model


def test_a_level_is_rendered():
    text, image = (rlplay.as_gym("book", render_mode=mode) for mode in ("ansi", "rgb_array"))
    for env in (text, image):
        env.reset(seed=0)
    assert text.render() == ". . . G\n. # . H\n@ . . .\nstate A3\n"
    assert image.render().shape == (240, 320, 3)
    assert image.render()[200, 40].tolist() == [0xFF, 0xD2, 0x3F]  # the agent is yellow
    with pytest.raises(rlplay.InputError, match="Choose from: ansi"):
        rlplay.as_gym("testbed", render_mode="rgb_array")


def test_terminated_is_not_truncated_and_the_model_comes_too():
    env = rlplay.as_gym(rlplay.load("cliff", max_steps=13))
    assert env.reset(seed=0)[0] == 36
    assert [env.step(a)[1:4] for a in [0, *[1] * 11, 2]][-1] == (-1, True, False)
    env.reset()
    assert [env.step(0)[1:4] for _ in range(13)][-1] == (-1, False, True)
    assert value_iteration(rlplay.as_gym("book").P, 0.9)[8] == pytest.approx(0.490684, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("CartPole-v1", "does not expose a model"),
        ("Nothing-v0", "cannot open"),
        ("os:X-v0", "cannot open"),
    ],
)
def test_refusals(cli, name, message):
    assert message in cli.refusal("solve", f"gym:{name}")
