"""Walls between cells: in the model, in print, on the screen and in the editor."""

import pytest

import rlplay
from rlplay.core.board import EAST, SOUTH
from rlplay.editor import kept_drafts
from rlplay.editor.draft import draft_of
from rlplay.editor.draft_file import level_of
from rlplay.worlds.grid_features import _aims
from tests.editor.test_editor import press
from tests.helpers import level
from tests.lab.test_levels import leads
from tests.screen import playing

WALLED = 'map = """. . .\n. S .\n. . 5"""\nwalls_between = ["B2 C2", "B2 B1"]\n'


@pytest.mark.parametrize(
    ("more", "state", "action", "expected"),
    [
        ("bump_reward = -7", "B2", "east", {("B2", -7, False): 1}),
        ("", "C2", "west", {("C2", 0, False): 1}),
        ("", "B1", "south", {("B1", 0, False): 1}),
        (
            "noise = 0.2",
            "B2",
            "west",
            {("A2", 0, False): 0.8, ("B2", 0, False): 0.1, ("B3", 0, False): 0.1},
        ),
        ("wind = [0, 1, 0]", "B3", "north", {("B3", 0, False): 1}),
        ("wind = [0, 1, 0]", "B2", "west", {("A1", 0, False): 1}),
        ("wind = [1, 0, 0]", "A2", "east", {("A2", 0, False): 1}),
    ],
)
def test_a_wall_blocks_moves_slips_and_wind(more, state, action, expected):
    assert leads(WALLED + more, state, action) == expected


def test_features_describe_the_cell_before_the_wall():
    world = level(WALLED).world
    assert _aims(world.board(0), world.layout.walls_between)[4].tolist() == [4, 4, 7, 3]


def _wide(columns, rows):
    cells = (
        "S"
        + "." * (columns - 1)
        + ("\n" + "." * columns) * (rows - 2)
        + "\nG"
        + "." * (columns - 1)
    )
    return f'map = """{cells}"""\nwalls_between = ["A1 B1", "B1 B2"]'


@pytest.mark.parametrize("columns", [3, 20])
def test_solve_prints_them(cli, write, columns):
    lines = cli.text("solve", write(_wide(columns, 3))).splitlines()
    (at,) = (at for at, line in enumerate(lines) if "|" in line)
    assert set(lines[at + 1].strip()) == {"-"}
    assert lines[at + 1].index("-") > lines[at].index("|")


@pytest.mark.parametrize("shape", [(3, 3), (7, 6), (10, 12), (18, 7), (24, 14), (90, 60)])
async def test_they_are_on_the_screen_at_every_cell_size(write, shape):
    async with playing(str(write(_wide(*shape), "mine.toml"))) as player:
        for keys in ("", "E"):
            text = await press(player, keys)
            assert "┃" in text and ("━━" in text or "▁" in text)


async def test_they_are_painted_undone_saved_and_opened_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with playing() as player:
        await press(player, "E vertical_line up underscore up underscore u")
        walls = {(2, 0, EAST), (1, 0, SOUTH)}
        assert player.app.screen.draft.inner_walls == walls
        await press(player, "8 space x right right space")
        assert "the edge of the grid" in await press(player, "right vertical_line")
        await press(player, "s enter")
    saved = rlplay.load("book.toml")
    assert draft_of(saved).inner_walls == walls | {(0, 2, SOUTH)}
    assert saved.cut_off


def test_a_draft_keeps_them_and_a_smaller_one_loses_only_those_outside():
    draft = draft_of(level(WALLED))
    path = kept_drafts.keep(kept_drafts.KeptDraft(draft, "mine", ""))
    assert level_of(kept_drafts.all_kept()[path].draft).world.board(0).fences == {4}
    assert draft.resized(3, 2).resized(3, 3).inner_walls == {(0, 1, SOUTH)}
