"""Dyna-Q+ and prioritized sweeping. "The book" is Sutton and Barto's, second edition."""

import numpy as np
import pytest
from pytest import approx

import rlplay
from tests.helpers import calculate, compiled, plain


def rewards(name, agent, steps):
    """The mean total reward at each of these steps. Each episode pays 1."""
    maze, totals = rlplay.load(name), []
    for seed in range(12):
        run = rlplay.Run(maze, agent, seed)
        with compiled():
            run.advance(steps=steps[-1])
        totals.append(np.searchsorted(run.curve.steps, steps, "right"))
    return np.mean(totals, axis=0)


def test_the_blocking_maze_stops_both_and_dyna_q_plus_recovers_sooner():
    """Figure 8.4: a flat part after step 1000, and an end below its top of 150."""
    steps = [700, 1000, 1300, 3000]
    usual, plus = (rewards("blocking-maze", x, steps) for x in ("dyna-q:kappa=0", "dyna-q"))
    for totals in (usual, plus):
        assert totals[2] - totals[1] < (totals[1] - totals[0]) / 4
    assert usual[-1] + 20 < plus[-1] and 120 < plus[-1] < 150


def test_only_dyna_q_plus_finds_the_shortcut():
    """Figure 8.5. The long way takes 16 steps, and the short one 10."""
    steps = [5000, 6000]
    usual, plus = (rewards("shortcut-maze", x, steps) for x in ("dyna-q:kappa=0", "dyna-q"))
    assert 1000 / np.diff(usual) > 16 and 1000 / np.diff(plus) < 14


def test_the_bonus_is_in_the_equation():
    run = rlplay.Run("shortcut-maze", seed=0, kappa=0.5)
    for _ in range(4):
        run.step("west")
    for update in run.learner.last_updates()[1:]:
        equation = update.equation(run.learner)
        assert update.bonus == 0.5 * (4 - run.learner.tried_at[update.s, update.a]) ** 0.5
        assert "κ·√τ" in equation.rule and calculate(equation.working) == approx(update.new, 6e-3)


@pytest.mark.parametrize("name", ["maze", "book"])
def test_once_its_queue_is_empty_prioritized_sweeping_has_solved_its_model(name):
    run = rlplay.Run(name, "prioritized-sweeping:planning_steps=1000", 0)
    with plain():
        run.advance(episodes=8)
    learner = run.learner
    backups = [learner.backup_of(s, a) for s, a in np.argwhere(learner.n)]
    assert max(x.new for x in backups) > 0 and max(abs(x.new - x.old) for x in backups) <= 1e-6


def test_prioritized_sweeping_needs_far_fewer_updates_than_dyna_q():
    """Example 8.4 reports a factor of 5 to 10. Here a route may be a fifth over the shortest."""
    maze, updates = rlplay.load("maze"), {"dyna-q:alpha=1": 0, "prioritized-sweeping": 0}
    for agent in updates:
        for seed in range(4):
            run = rlplay.Run(maze, agent, seed, epsilon=0.1, planning_steps=5)
            while run.policy_value < 0.95**16 and run.episodes < 50:
                with plain():
                    run.advance(episodes=1)
            updates[agent] += run.learner.backups[0] if "sweep" in agent else 6 * run.steps
    assert updates["dyna-q:alpha=1"] > 5 * updates["prioritized-sweeping"]
