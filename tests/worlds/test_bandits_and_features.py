"""Thompson sampling, drifting arms, the short corridor and Baird's counterexample."""

from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import rlplay
from rlplay.experiments.milestones import Milestones
from rlplay.experiments.monitor import Monitor
from rlplay.planning.optimum import evaluate
from tests.helpers import plain

ARM = np.zeros(1, np.int64)


@pytest.fixture(autouse=True)
def uncompiled():
    with plain():
        yield


def test_thompson_draws_from_beta_for_rewards_of_0_or_1():
    run = rlplay.Run("broken-toe", "thompson", seed=0)
    run.step("surgery")
    assert run.last.step.r == 1
    # Beta(2, 1) has variance 1/18 and Beta(1, 1) has 1/12. P(the first beats two others) = ∫2x·x².
    assert run.readouts["uncertainty"].read(ARM)[0] ** 2 == approx([1 / 18, 1 / 12, 1 / 12])
    assert run.chances(0) == approx([0.5, 0.25, 0.25], abs=0.01)
    assert np.mean([run.learner.act(0).a == 0 for _ in range(2000)]) == approx(0.5, abs=0.03)


def test_thompson_learns_the_standard_error_of_normal_rewards():
    run = rlplay.Run("tea-stall", "thompson", seed=0)
    run.advance(1000)
    pulls = run.visits["bandit"]["new-stall"]
    assert pulls > 900
    assert run.readouts["uncertainty"].read(ARM)[0, 1] == approx(2 / pulls**0.5, rel=0.1)


def test_each_pull_is_judged_by_the_means_of_its_moment():
    run, losses = rlplay.Run("drifting-arms", seed=1), []
    for pull in range(200):
        if pull == 100:
            run.change(drift=0.1)
        means = run.world.true_means[0].copy()
        run.step()
        losses.append(means.max() - means[run.last.step.a])
    assert run.curve.losses == approx(losses)
    assert run.curve.best.tolist() == [loss == 0 for loss in losses]


def test_the_share_of_best_actions_holds_when_the_curve_is_binned():
    run = rlplay.Run("tea-stall", "random", seed=0)
    run.advance(10_002)
    assert 2 * run.curve.best.sum() == run.visits["bandit"]["new-stall"]


def test_a_released_run_has_no_share_for_its_earlier_pulls():
    run = rlplay.open(Path(__file__).parents[1] / "saved/format-1/bandit-q-learning.rlplay")
    run.advance(5)
    assert np.isfinite(run.curve.best).sum() == 5


def test_the_corridor_is_best_with_the_books_chance():
    """Example 13.1: about 0.59 and -11.6; ε-greedy with ε = 0.1 gets less than -44 or -82."""
    level = rlplay.load("short-corridor")

    def value(right):
        return evaluate(level.model, level.model.legal * [1 - right, right]).v[0]

    assert max(np.arange(1, 100) / 100, key=value) == 0.59
    assert value(level.world.best_if_alike[1]) == approx(-11.66, abs=0.005)
    assert (value(0.95), value(0.05)) == approx((-44.2, -82.1), abs=0.05)


def test_reinforce_is_judged_with_its_chances_only_while_states_look_alike():
    run = rlplay.Run("short-corridor", seed=0)
    (monitor := Monitor(run)).update()
    assert "right 59% of the time, for -11.66" in Milestones(monitor).verdict()
    assert run.evaluate(100)["mean_return"] == approx(-82, rel=0.3)
    run.change(features="one-hot")
    assert not run.learner.keeps_chances


def test_with_no_baseline_every_action_is_pushed_down():
    run = rlplay.Run("short-corridor", seed=0, baseline="off")
    run.advance(episodes=5)
    advantages = [u.new for u in run.learner.last_updates() if hasattr(u, "g")]
    assert advantages and max(advantages) < 0


def test_bairds_weights_grow_as_in_figure_11_2():
    """After 1,000 steps the figure has w₈ above 300, w₁ to w₆ above 100, and w₇ a little lower."""
    run = rlplay.Run("baird", seed=0)
    assert list(run.values.values()) == [3] * 6 + [12]
    assert run.chances(0) == approx([6 / 7, 1 / 7])
    run.advance(1000)
    *upper, lower, shared = run.weights.values()
    assert upper == approx([120] * 6, rel=0.25) and 5 < lower < 10 and 300 < shared < 400
