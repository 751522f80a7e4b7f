"""The screen responds during long work on a large world, and the work can be cancelled."""

import threading

import pytest

from rlplay.core import progress
from rlplay.tui import scene
from rlplay.worlds.grid import GridBlueprint
from tests.screen import playing


@pytest.fixture
def slow_building(monkeypatch):
    """Every world counts as large, and once this is cleared it is not built until this is set."""
    monkeypatch.setattr(scene, "LARGE_PAIRS", 0)
    go, build = threading.Event(), GridBlueprint.build

    def slowly(*args):
        while not go.wait(0.01):
            progress.report("Laying tiles", 0.5)
        return build(*args)

    monkeypatch.setattr(GridBlueprint, "build", slowly)
    go.set()
    yield go
    go.set()


async def test_a_slow_change_shows_progress_and_then_takes_effect(slow_building):
    async with playing("book", "random") as player:
        slow_building.clear()
        await player.press("o down right")
        assert "esc cancel" in await player.until(lambda: "Laying tiles" in player.text)
        assert player.session.options["noise"] == 0.2
        slow_building.set()
        await player.until(lambda: "◀ 0.3 ▶" in player.text)
        assert player.session.options["noise"] == 0.3


async def test_a_cancelled_change_leaves_the_run_as_it_was(slow_building):
    async with playing("book", "random") as player:
        await player.press("up")
        slow_building.clear()
        await player.press("o down right escape")
        await player.until(lambda: "Cancelled." in player.text)
        assert player.session.options["noise"] == 0.2
        assert "step 2" in await player.press("escape up")


async def test_the_screen_responds_while_a_large_edit_is_built(slow_building):
    async with playing("book", "random") as player:
        await player.press("E right space")
        slow_building.clear()
        await player.press("escape")
        await player.until(lambda: "Laying tiles" in player.text)
        slow_building.set()
        await player.until(lambda: "PAUSED" in player.text)
        assert "B3" not in player.session.values


async def test_a_cancelled_edit_is_not_called_unplayable(slow_building):
    async with playing("book", "random") as player:
        await player.press("E right space")
        slow_building.clear()
        await player.press("escape")
        await player.until(lambda: "Laying tiles" in player.text)
        await player.press("escape")
        assert "cannot be played" not in await player.until(lambda: "Cancelled." in player.text)


async def test_a_large_plan_sweeps_and_goes_back(slow_building):
    async with playing("racing-car", "value-iteration") as player:
        await player.press("e")
        await player.until(lambda: "settled in 25 sweeps" in player.text)
        await player.press(",")
        await player.until(lambda: "sweep 24" in player.text)


@pytest.mark.parametrize("keys", ["up", "up up right right right enter enter"])
async def test_a_step_is_not_explained_with_options_that_have_changed(keys):
    async with playing("book", "random", seed=6) as player:
        await player.press(f"{keys} o down 0 enter escape")
        assert player.session.options["noise"] == 0
        assert "was taken under other options" in player.text
