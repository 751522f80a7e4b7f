"""The end of an episode that a person played."""

import random

import pytest

from rlplay import Run
from rlplay.course.challenges.challenge import ChallengeChoice
from rlplay.tui.screens import ending
from tests.helpers import level
from tests.screen import playing

ROW = 'living_reward = -1\nexits = "entry"\nmax_steps = 4\nmap = "-5 S . 10"'


async def test_the_picture_holds_and_held_keys_do_not_reach_the_next_episode(monkeypatch):
    monkeypatch.setattr(ending, "QUIET_SECONDS", 60)
    async with playing(level(ROW)) as player:
        text = await player.press("right right right right enter space")
        assert "You win!" in text and "Your score: +9" in text
        scene = player.app.playground.scene
        assert (scene.world.name(scene.pictured.agent_at), player.session.steps) == ("D1", 2)
        monkeypatch.setattr(ending, "QUIET_SECONDS", 0)
        assert "You win!" in await player.press("right")
        text = await player.press("space")
        assert "You win!" not in text and "PAUSED" in text
        assert (scene.world.name(scene.pictured.agent_at), player.session.steps) == ("B1", 2)


async def test_the_best_score_is_kept_for_each_world_and_only_for_a_person():
    async with playing(level(ROW)) as player:
        assert "You lose" in await player.press("left")
        text = await player.press("enter up up up up")
        assert "No steps left" in text and "A new best! It was -5." in text
    async with playing(level(ROW)) as player:
        assert "Your best is -4." in await player.press("left")
        assert "You lose" not in await player.click("Press enter")
    async with playing(level(ROW.replace("-5", ".")), "optimal") as player:
        assert "No record" in await player.press(". right")
        assert "first score" in await player.press("enter right right")


async def test_a_running_learner_and_a_bandit_are_not_stopped():
    async with playing(level('exits = "entry"\nmap = "S 1"')) as player:
        await player.press("space right right")
        assert player.app.screen is player.app.playground and player.app.screen.pacer.running
    async with playing("tea-stall") as player:
        await player.press("enter enter enter")
        assert player.session.steps == 3


async def test_a_slow_agent_of_your_own_does_not_hide_the_end(write):
    source = (
        "import time\nclass Slow:\n    def act(self, state, actions): return actions[0]\n"
        "    def learn(self, *step): time.sleep(0.05)\n"
    )
    async with playing(level(ROW), write(source, "slow.py")) as player:
        await player.press("left")
        await player.until(lambda: "You lose" in player.text)
        assert player.session.steps == 1


@pytest.mark.parametrize("agent", ["linear-q", "q-learning"])
def test_the_chase_is_drawn_where_it_ended_and_its_results_do_not_change(agent):
    shown, plain, draw = Run("chase", agent, 1), Run("chase", agent, 1), random.Random(0)
    end = None
    while not end:
        a = draw.randrange(shown.world.action_counts[shown.s])
        end = ending.move_by_hand(shown, a)
        plain.move(a)
    last, fresh = end.view.world.picture(end.view.s), shown.world.picture(shown.s)
    assert last.player in [ghost[0] for ghost in last.ghosts] and len(last.dots) < len(fresh.dots)
    assert end.title == "You lose" and "was caught" in end.view.world.narrate(end.step)
    for run in (shown, plain):
        run.advance(steps=50)
    assert (shown.played, shown.last, shown.weights) == (plain.played, plain.last, plain.weights)


async def test_the_last_episode_of_a_challenge_is_shown_before_the_world_is_revealed():
    async with playing() as player:
        player.app.student.challenge = ChallengeChoice(level(ROW))
        text = await player.press("C enter " + "right right enter " * 5 + "left left")
        assert "Episode 6 of 6 is over" in text and "earned -5. Your best is +9." in text
        assert "REVEALED" not in text
        await player.press("enter")
        await player.until(lambda: "REVEALED" in player.text)
