"""n steps, λ and a constant α. "The book" is Sutton and Barto's, second edition."""

import numpy as np
import pytest
from pytest import approx

import rlplay
from rlplay.core.errors import InputError
from tests.helpers import calculate, level, plain, state_of, table

LOG = [[("A", "go", "B", 1), ("B", "go", "C", 2), ("C", "go", "D", 4), ("D", "go", "end", 8)]]


@pytest.fixture(autouse=True)
def uncompiled():
    with plain():
        yield


def test_one_step_is_sarsa():
    runs = [rlplay.Run("book", agent, 3, max_steps=12) for agent in ("sarsa", "n-step-sarsa:n=1")]
    for run in runs:
        run.advance(steps=600)
    assert runs[0].q == runs[1].q


@pytest.mark.parametrize("n", [1, 4, 10])
def test_one_reward_changes_the_last_n_actions(n):
    """Figure 7.4."""
    run = rlplay.Run(level("S" + " ." * 12 + " 1"), f"n-step-sarsa:n={n}", 0, exits="entry")
    for _ in range(13):
        run.step("east")
    lit = [q["east"] for q in run.q.values() if any(q.values())]
    assert lit == approx(0.9 ** np.arange(n)[::-1])


def test_the_equation_writes_out_each_reward():
    found = rlplay.learn(LOG, "n-step-sarsa:n=3,alpha=0.5,gamma=0.5", {"D": 16}, explain=True)
    first = next(update for step in found.working for update in step.updates)
    assert first.rule == "(1 - α)·Q + α·(r₁ + γ·r₂ + γ²·r₃ + γ³·Q(D,go))"
    assert first.working == "(1 - 0.5)·0 + 0.5·(1 + 0.5·2 + 0.25·4 + 0.125·16)"
    assert first.result == "2.5"


@pytest.mark.parametrize(
    ("agent", "values"),
    [
        ("td:n=2", [1.5, 3, 6, 4]),
        ("td:n=9", [7.5, 7, 6, 4]),
        ("td:lambda=1", [7.5, 7, 6, 4]),  # with no state seen twice, this is Monte Carlo
        ("td:lambda=0.5", [2, 3, 4, 4]),
        ("direct", [7.5, 7, 6, 4]),
        ("direct:initial_v=2", [8.5, 8, 7, 5]),
    ],
)
def test_values_from_a_log_are_those_worked_by_hand(agent, values):
    found = rlplay.learn(LOG, agent, alpha=0.5)
    assert found.values == dict(zip("ABCD", values, strict=True)) | {"end": 0}


def test_td_beats_constant_alpha_monte_carlo_on_the_random_walk():
    """Example 6.2. The errors after 100 episodes are read from the book's graph."""
    agents = {"td:alpha=0.05": 0.035, "td:alpha=0.1": 0.055, "direct:alpha=0.02": 0.08}
    walk = rlplay.load("random-walk")
    for agent, printed in agents.items():
        errors = []
        for seed in range(30):
            run = rlplay.Run(walk, agent, seed, initial_v=0.5)
            run.advance(episodes=100)
            v = np.array([run.values[s] for s in "ABCDE"])
            errors.append(np.sqrt(np.mean((v - np.arange(1, 6) / 6) ** 2)))
        assert np.mean(errors) == approx(printed, abs=0.012)


def test_an_episode_that_is_cut_short_uses_the_value_of_its_last_state():
    loop = table([("a", "go", "b", 1, 1), ("b", "go", "c", 1, 1), ("c", "go", "end", 1, 0)])
    run = rlplay.Run(loop, "td:n=5,alpha=1,initial_v=10", 0, max_steps=2)
    run.advance(episodes=1)
    assert run.values == {"a": 12, "b": 11, "c": 10, "end": 0}


def test_td_refuses_n_with_lambda():
    with pytest.raises(InputError, match="not both"):
        rlplay.Run("random-walk", "td:n=2,lambda=0.5")


@pytest.mark.parametrize("agent", ["td:n=6", "td:lambda=0.7", "direct:alpha=0.1", "n-step-sarsa"])
def test_a_saved_run_goes_on_and_its_equations_hold_under_a_new_gamma(agent, tmp_path):
    run = rlplay.Run("book", agent, 1)
    run.advance(steps=203)
    run.save(tmp_path / "a.rlplay")
    runs = run, rlplay.open(tmp_path / "a.rlplay")
    for one in runs:
        one.change(gamma=0.5)
        one.advance(steps=9)
    assert state_of(runs[0]) == state_of(runs[1])
    updates = [update for s in run.world.states for _, update in run.learner.updates_of(s)]
    worked = [calculate(update.equation(run.learner).working) for update in updates]
    assert worked and worked == approx([update.new for update in updates], rel=6e-3)
