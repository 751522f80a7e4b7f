"""A grid with eight moves, on the screen."""

import pytest

from tests.screen import playing


async def test_a_person_takes_the_diagonals_with_keys():
    async with playing("windy", moves="king") as player:
        assert "PgDn ↘" in player.text
        assert "A4 ↘ moved to B5" in await player.press("pagedown")
        for key, state in (("pageup", "C4"), ("home", "B3"), ("end", "A4")):
            await player.press(key)
            assert player.session.state == state
    async with playing("windy") as player:
        assert "There is no move southeast here." in await player.press("pagedown")


@pytest.mark.parametrize(("theme", "arrow"), [((), "↘"), (("none", True), "\\")])
async def test_every_view_shows_a_planner_with_eight_moves(theme, arrow):
    async with playing("windy", "q-iteration", theme=theme, moves="king") as player:
        player.session.settle()
        assert arrow in await player.press("v V")
        for key in "vvvvvzvvvvv":
            assert "Windy grid" in await player.press(key)
