"""Searching, the mouse, the command palette and the themes."""

import pytest
from textual import events

from rlplay.course.lessons.lesson import built_in_lessons
from rlplay.tui.commands import Commands
from tests.monkey import Monkey, key, mouse, typed
from tests.screen import playing, settled


@pytest.mark.parametrize(
    ("opener", "text", "fact", "chosen"),
    [
        ("a", "q-learning", "agent", "q-learning"),
        ("a", "SARSA", "agent", "sarsa"),
        ("w", "/cli", "level", "cliff"),
    ],
)
async def test_a_name_typed_all_at_once_chooses_that_entry(opener, text, fact, chosen):
    async with playing(agent="td") as player:
        await Monkey(player.app, 0).send([key(opener), *typed(text), key("enter"), key("up")])
        session = player.session
        assert {"agent": session.agent, "level": session.level.name}[fact] == chosen
        assert session.steps == 1 and not player.app.action_quit.called


async def test_a_list_takes_the_wheel_and_the_page_keys_and_says_when_nothing_matches():
    async with playing() as player:
        assert " 11 of " in await player.press("w pagedown")
        assert " 1 of " in await player.press("home")
        player.app.post_message(mouse(events.MouseScrollDown, 50, 10, 0))
        assert " 2 of " in await player.press("")
        assert "Nothing matches" in await player.press("z z enter")


async def test_an_option_can_be_pasted_and_edited():
    async with playing() as player:
        await player.press("o")
        player.app.post_message(events.Paste("0.5\n"))
        await player.press("")
        await player.press("left 2 enter")
        assert player.session.options["alpha"] == 0.25


async def test_keys_are_clicked_in_the_footer_and_in_sentences():
    async with playing() as player:
        assert "step 1 " in await player.click(". step")
        assert " Steps " in await player.click("next curve")
        await player.press("L enter")
        before = player.text
        assert await player.click("Press ") != before


async def test_pointing_at_a_cell_shows_its_numbers():
    async with playing(noise=0) as player:
        await player.press("up up right right right enter enter")
        lines = player.text.splitlines()
        y = next(y for y, line in enumerate(lines) if "+1" in line)
        player.app.post_message(mouse(events.MouseMove, lines[y].index("+1"), y, 0))
        assert "exit  Q 1" in await player.until(lambda: "D1  V +1" in player.text)


async def find(player, words):
    await player.press("ctrl+p " + " ".join(words).replace("   ", " space "))
    await player.until(lambda: "World: book" not in player.text and ": " in player.text)
    await player.pilot.pause(0.3)
    await player.press("enter")
    await player.until(lambda: type(player.app.screen).__name__ != "CommandPalette")
    return await player.press("")


async def test_the_palette_finds_worlds_learners_lessons_and_keys():
    async with playing() as player:
        assert "Windy" in await find(player, "windy")
        assert "Dyna-Q" in await find(player, "dyna")
        assert "what was learned is kept" in await find(player, "change options")
        await player.press("escape")
        title = built_in_lessons()[1].title
        assert f"{title} · page 1" in await find(player, f"lesson {title}".lower())


async def test_the_palette_offers_nothing_that_writes_a_file():
    async with playing() as player:
        texts = [command.text for command in Commands(player.app.screen)._commands()]
        assert "World: cliff" in texts
        assert not [x for x in texts if x.startswith(("Key s:", "Key x:")) or "screenshot" in x]


async def test_the_light_theme_is_remembered():
    for papers in (("#13151a", "#fdfdfa"), ("#fdfdfa", "#13151a")):
        async with playing() as player:
            for paper in papers:
                rows = player.app.canvas.rows
                assert rows[0][0][2] == rows[-1][1][2] == paper  # painted, and Textual's footer
                await player.press("ctrl+t" * (paper == papers[0]))


@pytest.mark.parametrize("keys", ["", "w c", "o 1", "m", "question_mark", "P 1", "R"])
async def test_the_frame_is_what_textual_itself_would_draw(keys):
    async with playing() as player:
        await player.press(keys)
        await settled(player.app)
        stock = player.app.screen._compositor.render_full_update().strips
        for row, strips in zip(player.app.canvas.rows, stock, strict=True):
            segments = [segment for strip in strips for segment in strip]
            assert "".join(cell[0] for cell in row) == "".join(x.text for x in segments)
            colours = {x.style.bgcolor.name for x in segments if x.text and x.style.bgcolor}
            assert {cell[2] for cell in row} == colours
