"""The cart-pole and the mountain car, against Gymnasium's, and what they give to the screen."""

import gymnasium
import numpy as np
import pytest

import rlplay
from rlplay.core.state import named_arrays
from tests.helpers import compiled

THEIRS = {"cart-pole": "CartPole-v1"}
SKILFUL = {"cart-pole": lambda x: int(x @ (0.1, 0.5, 10, 2) > 0)}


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


@pytest.mark.parametrize(("name", "agent"), [("cart-pole", "q-learning")])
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
