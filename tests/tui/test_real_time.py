"""Worlds that move: a person's game, a shove, and the pace towards a goal."""

from unittest import mock

import pytest

import rlplay
from rlplay.experiments.monitor import Measurement, Monitor
from rlplay.experiments.score_milestones import ScoreMilestones, milestones_of
from rlplay.lab.trial import Trial
from rlplay.tui.real_time import Presses
from rlplay.worlds.cart_pole import CartPole
from tests.helpers import state_of
from tests.screen import playing

LEFT, STAY, RIGHT = range(3)


def actions(world, presses, steps):
    keys = Presses(rlplay.load(world).world)
    for a, seconds in presses:
        keys.press(a, seconds)
    return [keys.next_action() for _ in range(steps)]


def test_each_tap_is_a_step_and_a_held_key_does_not_pile_up():
    assert actions("bricks", [(LEFT, 1.0), (LEFT, 1.12)], 3) == [LEFT, LEFT, STAY]
    held = [(LEFT, 1 + i / 30) for i in range(8)]
    assert actions("bricks", held, 2) == [LEFT, STAY]
    assert actions("bricks", [(LEFT, 1.0), (LEFT, 1.1), (RIGHT, 1.2)], 2) == [RIGHT, STAY]
    assert actions("cart-pole", [(1, 1.0)], 5) == [1, 0, 1, 0, 1]


async def test_a_game_runs_by_itself_and_leaves_the_learner_alone(monkeypatch):
    monkeypatch.setattr(CartPole, "hand_speed", 60.0)
    async with playing("cart-pole", "linear-q") as player:
        before, scene = state_of(player.session), player.app.playground.scene
        assert "an arrow key starts your game" in player.text
        await player.press("left")
        text = await player.until(lambda: scene.ended)
        score = scene.game.steps
        assert f"Your score: +{score}" in text and f"your game 1  step {score}" in text
        assert state_of(player.session) == before
        text = await player.press("enter")
        assert f"your best +{score} ╌" in text and scene.game.steps == score
        await player.press("space")
        await player.until(lambda: player.session.steps)
        assert not scene.game
    async with playing("cart-pole", "linear-q", seed=8) as player:
        await player.until(lambda: f"your best +{score} ╌" in player.text)


async def test_space_or_another_screen_pauses_a_game():
    async with playing("bricks", "q-learning") as player:
        scene = player.app.playground.scene
        assert "Real time, at 4 steps a second" in await player.press("left")
        assert "An arrow key" in await player.press("space")
        assert not (scene.clock_runs or player.app.playground.pacer.running)
        await player.press("left question_mark")
        assert not scene.clock_runs


async def test_one_step_a_key_reaches_every_action_and_goes_back():
    async with playing("bricks", "q-learning") as player:
        text = await player.press("T left down right")
        game = player.app.playground.scene.game
        assert [move.action for move in game.played] == ["left", "stay", "right"]
        assert "← left, ↓ stay, → right" in text
        assert "your game 1  step 2" in await player.press("comma")


def test_stepping_back_replays_a_shove():
    shoved, plain = (rlplay.Run("cart-pole", "linear-q", seed=1) for _ in range(2))
    shoved.advance(3)
    shoved.disturb(1)
    shoved.advance(2)
    plain.advance(5)
    after = state_of(shoved)
    assert after != state_of(plain)
    shoved.advance(4)
    shoved.back(4)
    assert state_of(shoved) == after
    shoved.back(3)
    shoved.advance(3)
    assert state_of(shoved) == state_of(plain)


async def test_a_shove_goes_to_whichever_pole_is_shown():
    async with playing("cart-pole", "linear-q") as player:
        playground, run = player.app.playground, player.session
        spin = run.world.now[3]
        assert "You shove the pole to the left" in await player.press("left_square_bracket")
        assert run.world.now[3] < spin
        playground.auto_pace._begin_trial(run)
        before, trial = state_of(run), playground.scene.trial
        spin = trial.world.now[3]
        assert "You shove the pole to the right" in await player.press("right_square_bracket")
        assert trial.world.now[3] > spin and state_of(run) == before
        playground.scene.end_trial()
        run.advance(51)
        assert "You shove" not in await player.press("y")


def test_milestones_follow_the_score(monkeypatch):
    totals = iter([20, 200, 22, 45, 48, 150, 160, 500, 500])

    def measure(monitor, *_):
        monitor._keep(Measurement(monitor.run.steps, 0, next(totals), 0, 0, 0), monitor.run.level)

    monkeypatch.setattr(Monitor, "update", lambda *_: None)
    milestones = milestones_of(monitor := Monitor(rlplay.Run("cart-pole", "linear-q", seed=1)))
    milestones.your_best = 40
    for _ in range(9):
        assert not milestones.has_settled
        measure(monitor)
        milestones.advance(1)
    assert milestones.has_settled
    assert [text for _, text in milestones.found] == [
        "It has passed your best score of +40: its average is now +48.",
        "It plays better: it now keeps the pole up for 160 steps.",
        "It has reached the goal: it keeps the pole up for 500 steps.",
    ]


@pytest.mark.parametrize(("max_steps", "has_goal"), [(500, True), (200, False)])
def test_a_goal_holds_only_under_the_usual_step_limit(max_steps, has_goal):
    run = rlplay.Run("cart-pole", "linear-q", max_steps=max_steps)
    assert isinstance(milestones_of(Monitor(run)), ScoreMilestones) == has_goal


async def test_the_status_line_keeps_the_episode_that_just_ended():
    async with playing("cliff") as player:
        assert "episode 1  step 13" in await player.press("up" + " right" * 11 + " down")
        assert "episode 2  step 13" in await player.press("enter")


async def test_a_table_over_bins_can_be_inspected():
    async with playing("mountain-car", "q-learning") as player:
        assert "Inspecting" in await player.press("i right")
        assert player.app.playground.scene.cursor not in (None, player.session.s)


def test_a_trial_has_the_network_but_not_the_replay_buffer():
    run = rlplay.Run("cart-pole", "dqn", seed=1)
    run.advance(5)
    learner = Trial(run, 2).learner
    assert (learner.network.weights == run.learner.network.weights).all()
    assert run.learner.replay.x.any() and not learner.replay.x.any()


async def test_updates_that_do_not_fit_are_counted():
    async with playing("cliff", "direct") as player:
        text = await player.press("up" + " right" * 11 + " down enter")
        assert "return -13.00 · 12 more updates" in text
        with mock.patch.object(type(player.session.learner), "more_updates_note", ""):
            text = await player.press("4")
        assert "This step made 13 updates" in text
