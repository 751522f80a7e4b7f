"""The gambler's problem, against Sutton and Barto's example 4.3."""

import pytest

import rlplay
from rlplay.lab.plan import Plan
from rlplay.lab.session import start_watching


def exact_best_stakes():
    """Bold play is optimal (Dubins and Savage, 1965). Its values are found here to 40 digits."""
    v = [0] * 100 + [10**50]

    def q(s, stake):
        return (2 * v[s + stake] + 3 * v[s - stake]) // 5

    for _ in range(200):
        v[1:100] = [q(s, min(s, 100 - s)) for s in range(1, 100)]
    return {
        s: [str(x) for x in range(1, min(s, 100 - s) + 1) if q(s, x) > v[s] - 10**10]
        for s in range(1, 100)
    }


def test_every_tie_is_shown_by_solve_and_on_the_screen():
    solution, plan = rlplay.solve("gambler"), start_watching("gambler", None, 0, {})
    assert {s: solution.policy[str(s)] for s in range(1, 100)} == exact_best_stakes()
    plan.settle()
    assert (plan.greedy(plan.world.states) == solution.greedy(plan.world.states)).all()


def test_with_a_good_coin_the_values_are_those_of_the_gamblers_ruin():
    values, odds = rlplay.solve("gambler", heads=0.55).values, 0.45 / 0.55
    for s in (1, 10, 50):
        assert values[str(s)] == pytest.approx((1 - odds**s) / (1 - odds**100))


def test_watching_shows_the_planner_unless_a_learner_is_meant():
    assert isinstance(start_watching("gambler", None, 0, {"heads": 0.25}), Plan)
    assert start_watching("gambler", None, 0, {"alpha": 0.5}).agent == "q-learning"
    assert start_watching("gambler", "sarsa", 0, {}).agent == "sarsa"
