"""Learners side by side."""

import pytest

import rlplay
from rlplay.experiments.race import Race
from rlplay.tui.screens.race import RaceScreen
from rlplay.tui.views import look_at
from tests.helpers import level
from tests.screen import playing


def test_each_learner_has_the_same_run_as_it_has_alone():
    race = Race("cliff", ["q-learning", "sarsa:alpha=0.5", "random"], seed=3, epsilon=0.3)
    race.advance(201)
    race.back()
    alone = rlplay.Run("cliff", "sarsa:alpha=0.5", seed=3, epsilon=0.3)
    alone.advance(steps=200)
    assert race.runs[1].q == alone.q


def test_a_race_needs_two_to_four(cli):
    assert "2 to 4 agents" in cli.refusal("race", "cliff", "sarsa")


async def test_from_the_playground_the_cliff_shows_two_routes_and_bands():
    async with playing("cliff") as player:
        text = await player.press("c enter space")
        assert "A q-learning" in text
        assert "B sarsa" in text
        screen = player.app.screen
        screen.race.advance(10_000 - screen.race.steps)
        bold, careful = (len(look_at(s, "policy", s.world.states).route) - 1 for s in screen.scenes)
        assert bold == 13 < careful
        await player.press("b")
        await player.until(lambda: "the mean of 100 seeds" in player.text)
        assert "C q-learning" in await player.press("a enter space")
        assert "Here: A4" in await player.press("escape")


@pytest.mark.parametrize("size", [(80, 24), (140, 40)])
@pytest.mark.parametrize("name", ["book", "windy", "testbed", "river-swim", "chase", "gym:Taxi-v4"])
async def test_four_learners_fit_every_kind_of_world(name, size):
    async with playing(name, size=size) as player:
        race = Race(name, ["q-learning", "dyna-q", "linear-q", "dqn"], seed=0)
        await player.app.push_screen(RaceScreen(player.app, race, speed=1))
        race.advance(40)
        for _ in range(3):
            assert "D dqn" in await player.press("v")


async def test_a_race_says_that_no_exit_can_be_reached():
    async with playing(level("S . # 1")) as player:
        assert "No exit can be reached" in await player.press("c enter space")
