"""The editor, by its keys and the mouse."""

import signal
import sys
import threading
from pathlib import Path

import pytest
from textual import events

import rlplay
from rlplay.core.numbers import short
from rlplay.editor import kept_drafts, preview
from rlplay.editor.draft_file import level_text
from tests.screen import playing

needs_pty = pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


async def press(player, keys):
    """And wait for the solver."""
    for key in keys.split():
        player.app.post_message(events.Key(key, key if len(key) == 1 else None))
        await player.pilot.pause()
    return await player.until(lambda: "solving…" not in player.text.replace("...", "…"))


def rows(player):
    drawn = level_text(player.app.screen.draft).split('map = """\n')[1].split('"""')[0]
    return [" ".join(row.split()) for row in drawn.splitlines()]


async def test_a_stroke_redraws_the_optimum_and_is_saved():
    async with playing() as player:
        assert "from the start 0.491" in await press(player, "E")
        text = await press(player, "up 4 equals_sign 5 enter space t M y enter")
        assert "UNSAVED" in text and "A2: exit +5" in text
        assert "Saved. To play it: rlplay play book.toml" in await press(player, "s enter")
        solved = rlplay.solve("book.toml")
        assert f"from the start {short(solved.start_value)}" in player.text
        assert (solved.values["A2"], rlplay.load("book.toml").title) == (5, "My")
        assert "saved in book.toml" in await press(player, "x s")
        assert rlplay.solve("book.toml").values["A2"] < 1


async def test_an_unfinished_level_can_be_painted_and_its_problem_is_explained():
    async with playing("cliff") as player:
        assert "There is no start" in await press(player, "E x")
        assert "Not saved. There is no start" in await press(player, "s enter")
        assert len(kept_drafts.all_kept()) == 1
        assert "cannot be played yet" in await press(player, "escape")
        assert "There is no optimum" in await press(player, "n u up space")
        assert "No exit can be reached" in await press(player, "o left escape")
        assert "from the start -13" in await press(player, "u u")
        assert "nothing to undo" in await press(player, "u")
        assert "does nothing here" in await press(player, "y")


async def test_a_drag_is_one_undo_and_the_right_button_erases():
    async with playing() as player:
        await press(player, "E")
        for button, top in ((1, "# # # +1"), (3, ". . . +1")):
            await player.pilot.mouse_down(offset=(5, 4), button=button)
            for x in (27, 55):  # past a cell, and off the grid on to the brushes
                move = events.MouseMove(None, x, 4, 0, 0, button, False, False, False)
                player.app.post_message(move)
            await player.pilot.mouse_up(offset=(55, 4))
            assert "▶ 2" in await press(player, "") and rows(player)[0] == top
        await press(player, "u")
        assert rows(player)[0] == "# # # +1"
        assert "UNSAVED" not in await press(player, "u")
        assert "▶ 5" in await player.click("cliff -100")
        await press(player, "d down down escape")
        assert [row.split()[2] for row in rows(player)] == ["C"] * 3
        await press(player, "u")
        assert "C" not in "".join(rows(player))


async def test_the_run_goes_on_and_the_editor_remembers():
    async with playing() as player:
        await press(player, "up")
        run = player.session
        await press(player, "E escape")
        assert player.session is run
        assert "step 1 " in await press(player, "E space escape")
        assert (player.session.state, player.session.world.find(run.state)) == ("A3", None)
        assert "UNSAVED" in await press(player, "E")
        assert "start again" in await press(player, "u right_square_bracket")
        assert "Start a new run?" in await press(player, "escape")
        assert "step 0 " in await press(player, "y")
        assert player.session.world.shape == (3, 5)


async def test_a_file_with_comments_is_replaced_only_on_request(write):
    path = Path(write(original := '# mine\nmap = "S . . 1"', "a.toml"))
    async with playing(path) as player:
        assert "a.toml has comments" in await press(player, "E right space s")
        assert "Replace it?" in await press(player, "a enter")
        await press(player, "n")
        assert path.read_text() == original
        await press(player, "s a enter y")
        assert path.read_text() == 'map = """\nS # . 1\n"""\n'


@pytest.mark.parametrize(
    ("level", "agent", "size", "theme"),
    [
        ("tea-stall", None, (80, 24), ("16", True)),
        ("cross", "policy-iteration", (140, 40), ("none",)),
    ],
)
async def test_every_screen_fits(level, agent, size, theme):
    async with playing(level, agent, size, theme) as player:
        assert ("not a grid" in await press(player, "E")) == (level == "tea-stall")
        for keys in ("shift+tab space v", "v z", "z a o", "escape c", "escape question_mark"):
            assert "q quit" in await press(player, keys)
        assert "Maze 8" in await press(player, "escape m")
        assert "Maze 8" in await press(player, "escape")
        assert player.session.world.shape == (7, 11)


async def test_keys_are_answered_while_the_solver_works(monkeypatch):
    go, solve = threading.Event(), preview.solve
    async with playing() as player:
        await press(player, "E")
        monkeypatch.setattr(
            preview, "solve", lambda draft_world: go.wait(60) and solve(draft_world)
        )
        text = await player.press("up space right_curly_bracket down down")
        go.set()
        assert "solving…" in text and "A4: floor" in text
        assert "from the start" in await press(player, "")


@pytest.mark.parametrize(
    ("args", "words"),
    [
        ("tea-stall", "is not a grid"),
        ("bok", "Did you mean book?"),
        ("--size big", "such as 12x7"),
        ("--size 2000x2", "from 1 to 1000"),
        ("--size 1x1 --maze --alpha 1", "not an option of this level"),
    ],
)
def test_refusals(cli, args, words):
    assert words in cli.refusal("edit", *args.split())


@needs_pty
def test_work_survives_a_closed_terminal_and_a_kill():
    from tests.terminal import ESCAPE, RLPLAY, Terminal

    with Terminal([*RLPLAY, "edit", "mine.toml", "--maze", "--seed", "4"]) as terminal:
        terminal.expect("Maze 4 .*new file mine.toml")
        terminal.send("]")
        terminal.expect("12 columns")
        terminal.hang_up()
        terminal.process.wait(30)
    with Terminal([*RLPLAY, "edit"]) as terminal:
        terminal.expect("Unsaved work on Maze 4")
        terminal.send("}")
        terminal.expect("5 rows")
        for key, shown in (("r", "continue it"), ("\r", "12 columns"), ("s", "saved in mine.toml")):
            terminal.send(key)
            terminal.expect(shown)
        terminal.send("]")
        terminal.expect("13 columns")
        terminal.send(ESCAPE)
        terminal.expect("Maze 4 .*PAUSED")
        terminal.process.send_signal(signal.SIGTERM)
        assert terminal.exit_code() == 0
        assert b"Unsaved work on Maze 4 is kept" in terminal.output
    assert rlplay.load("mine.toml").world.shape == (7, 12)
    assert [kept.draft.shape for kept in kept_drafts.all_kept().values()] == [(7, 13), (5, 6)]
