"""The crawler's physics and the rules of bricks."""

import math

import numpy as np
import pytest

import rlplay
from rlplay.lab.route import likeliest_loop
from rlplay.worlds.bricks import DX, DY, PADDLE, X, Y
from tests.screen import playing


def test_the_crawler_moves_by_as_much_as_its_grounded_tip_comes_closer():
    def reach(arm, hand):  # of the tip, from the rear corner
        a, b = math.radians(arm), math.radians(arm + hand)
        x = 1 + 0.65 * math.cos(a) + 0.75 * math.cos(b)
        return math.hypot(x, 0.45 + 0.65 * math.sin(a) + 0.75 * math.sin(b))

    run = rlplay.Run("crawler", seed=0)
    for action in ("lower-arm", "lower-arm", "lower-hand"):
        run.step(action)
    assert run.state == "-5,-95"
    assert run.last.step.r == pytest.approx(reach(-5, -80) - reach(-5, -95), abs=1e-3)


def test_undoing_a_move_of_the_crawler_undoes_its_distance():
    mdp = rlplay.load("crawler").world.mdp
    to, reward = mdp.to.reshape(-1, 4), mdp.reward.reshape(-1, 4)
    for s, a in zip(*np.nonzero(to != np.arange(len(to))[:, None]), strict=True):
        assert reward[s, a] == pytest.approx(-reward[to[s, a], (a + 2) % 4], abs=1e-3)
    assert not reward[-9:, 1::2].any(), "with its arm high, the hand touches nothing"


def test_the_crawler_walks_five_times_as_far_as_random_play_drifts():
    drifting = rlplay.Run("crawler", "random", seed=0)
    drifting.advance(episodes=30)
    for seed in range(3):
        run = rlplay.Run("crawler", seed=seed)
        run.advance(steps=15_000)
        assert run.evaluate(1)["mean_return"] > 5 * np.abs(drifting.curve.returns).mean()
        assert len(likeliest_loop(run)) >= 4


@pytest.mark.parametrize(
    ("before", "action", "after", "reward", "done"),
    [  # the paddle's left end, the ball's x and y, and its direction
        ((4, 3, 8, 1, 1), "stay", (4, 4, 8, -1, -1), 0, False),
        ((5, 4, 8, 1, 1), "left", (4, 5, 8, 1, -1), 0, False),
        ((4, 3, 8, 1, 1), "right", None, 0, True),
        ((0, 0, 6, -1, 1), "left", (0, 0, 7, 1, 1), 0, False),
        ((0, 2, 4, 1, -1), "stay", (0, 2, 4, 1, 1), 1, False),
    ],
)
def test_the_rules_of_bricks(before, action, after, reward, done):
    run, places = rlplay.Run("bricks", "random", seed=0), [PADDLE, X, Y, DX, DY]
    run.world.game.now[places] = before
    run.step(action)
    assert (run.last.step.r, run.last.step.done) == (reward, done)
    assert done or tuple(run.world.game.now[places]) == after


def test_random_play_breaks_about_one_brick_and_the_picture_shows_it():
    env, totals = rlplay.as_gym("bricks"), []
    env.action_space.seed(0)
    for seed in range(200):
        (picture, _), total, done = env.reset(seed=seed), 0, False
        while not done:
            assert picture.sum(axis=(1, 2)).tolist() == [2, 1, 1, 30 - total]
            picture, reward, done, *_ = env.step(env.action_space.sample())
            total += reward
        totals.append(total)
    assert 1 <= np.mean(totals) < 1.5


async def test_the_crawler_is_drawn_above_its_map():
    async with playing("crawler", theme=("none", True)) as player:
        assert "0 m" in player.text and "####" in player.text and "hand angle" in player.text
        player.session.advance(steps=5000)
        assert (await player.press("v")).count(">") > 3
