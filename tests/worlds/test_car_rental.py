"""Jack's car rental, against Sutton and Barto's example 4.2."""

import numpy as np
import pytest

import rlplay
from rlplay.core.mdp import outcomes
from rlplay.core.rng import stream
from rlplay.lab.session import start_watching

LEVEL = rlplay.load("car-rental")


def test_policy_iteration_makes_the_four_rounds_of_figure_4_2():
    plan, rounds = start_watching(LEVEL, None, 0, {}), []

    def moves(states):
        found = [plan.world.find(state) for state in states]
        return [int(plan.world.actions(s)[plan.last.pi[s].argmax()]) for s in found]

    assert set(moves(plan.world.names)) == {0}
    while not plan.finished:
        plan.step()
        rounds += [plan.last.switched] * (plan.last.improved_at == plan.steps)
    assert list(map(bool, rounds)) == [True] * 4 + [False]
    # The top and bottom edges of its last policy.
    top, bottom = (moves(f"{first},{second}" for second in range(21)) for first in (20, 0))
    assert top == [5] * 4 + [4] * 2 + [3] * 4 + [2] * 5 + [1] * 3 + [0] * 3
    assert bottom == [0] * 8 + [-1] * 2 + [-2] * 3 + [-3] * 5 + [-4] * 3
    assert plan.last.v[[0, -1]] == pytest.approx([421.41, 636.99], abs=0.005)


def test_no_chance_is_lost():
    model = LEVEL.model
    assert model.total(model.mdp.prob)[model.legal] == pytest.approx(1, abs=1e-12)


def test_samples_agree_with_a_day_that_is_simulated_car_by_car():
    world, rng, n = LEVEL.world, stream(0, "world"), 4000
    s = world.find("6,1")
    a = world.actions(s).index("2")
    steps = [world.mdp.step(s, a, rng) for _ in range(n)]
    assert all(step.outcome in outcomes(world.mdp, s, a) for step in steps)
    sampled = np.mean([(*divmod(step.s2, 21), step.r / 10) for step in steps], axis=0)
    requests, returns = (
        np.random.default_rng(0).poisson([[3, 4], [3, 2]], (10 * n, 2, 2)).T.swapaxes(0, 1)
    )
    morning = np.array([[4], [3]])
    rented = np.minimum(requests, morning)
    night = (morning - rented + returns).mean(axis=1)
    assert sampled == pytest.approx([*night, rented.sum(axis=0).mean() - 0.4], abs=0.1)
