"""What the editor writes, and what it refuses to write over."""

import os
import random
from pathlib import Path

import numpy as np
import pytest
import rtoml
from hypothesis import given
from hypothesis import strategies as st

from rlplay.core.errors import InputError
from rlplay.editor import kept_drafts
from rlplay.editor.brushes import brushes_for
from rlplay.editor.draft import OPTIONS, WALL, blank, draft_of
from rlplay.editor.draft_file import level_of, level_text
from rlplay.editor.draft_world import DraftWorld
from rlplay.editor.editing import Editing
from rlplay.lab.catalogue import built_in_names, load
from rlplay.worlds.grid_layout import FLOOR, Tile
from tests.helpers import BOOK, level
from tests.screen import playing
from tests.serving import needs_unix

GRIDS = [name for name in built_in_names() if draft_of(load(name))]
TOML = f'map = """\n{BOOK}\n"""\n'


def facts(level):
    world = level.world
    return (
        [np.asarray(part).tolist() for part in world.mdp],
        [world.name(s) for s in world.states.tolist()],
        None if world.drawn is None else world.drawn.tolist(),
        (level.title, level.about, level.options, level.suggested_agent, level.suggested_options),
        level.measure,
    )


def edited(path):
    level = load(path)
    editing = Editing(draft_of(level), level.name, level.text)
    editing.change(editing.draft.painted([0], WALL))
    return editing


@pytest.mark.parametrize("name", GRIDS)
def test_a_built_in_grid_comes_back_the_same(name):
    original = load(name)
    again = level_of(draft_of(original))
    assert facts(again) == facts(original)
    assert level_text(draft_of(again)) == again.text


@pytest.mark.parametrize(
    "text",
    [
        "My maze\nS;;0,5\n;#;-1\n",
        "sffg\nfhff",
        "S\n.\n10",
        'Title = "a \\"b\\" \\\\ \\u007f"\nabout = "x\\ny"\n"living reward" = "-1/3"\nmap = "S 1"',
        'start = "B1"\nmap = "S . é 1"\n[tiles."é"]\nReward = "2"\n[tiles.U]\njump = "Z9"',
        'map = ". S # 1"\n[tiles]\n"." = { reward = -1 }\n"#" = { cliff = 0 }\nN = {}',
    ],
)
def test_an_unusual_file_comes_back_the_same(text):
    original = level(text)
    assert facts(level_of(draft_of(original), title="test")) == facts(original)


def test_the_file_is_tidy_and_holds_no_defaults():
    draft = draft_of(load("book")).with_options({"noise": 2 / 3}).with_title("Mine")
    draft = draft.painted([0], Tile(cliff=-5.0)).painted([1], Tile(cliff=-6.0)).with_wind([2], 1)
    head, _, rest = level_text(draft.painted([1], FLOOR)).partition('"""\nnoise')
    assert head.startswith('title = "Mine"\nabout = """\nReach +1')
    assert rest == (
        ' = "2/3"\nwind = [0, 0, 1, 0]\nmap = """\nC  .  .  +1\n.  #  .  -1\nS  .  .  .\n"""\n\n'
        '[tiles]\nC = { cliff = -5 }\n\n[agent]\nname = "q-learning"\nexplore = "bonus"\nk = 0.1\n'
        "epsilon = 0.2\n"
    )


def test_a_brush_means_the_same_where_a_level_redefines_its_letter():
    draft = draft_of(level('map = "S # 1"\n[tiles]\n"#" = { reward = 3 }\n"+2" = { wall = true }'))
    layout = level_of(draft.resized(1, 5).painted([3], WALL).painted([4], Tile(exit=2.0)))
    tiles = [layout.blueprint.layout.tile(s) for s in (1, 3, 4)]
    assert tiles == [Tile(reward=3.0), WALL, Tile(exit=2.0)]


async def test_a_map_that_no_longer_fits_its_moving_walls_says_so():
    async with playing("blocking-maze") as player:
        await player.press("E")
        editing = player.app.screen.editing
        editing.change(editing.draft.painted([3 * 9 + 8], WALL))
        await player.press("right")
        await player.until(lambda: "The change at step 1000" in player.text)
        await player.press("u")
        await player.until(lambda: "The change at step 1000" not in player.text)


@given(st.sampled_from([x for x in GRIDS if not load(x).next_change]), st.integers(0, 10**6))
def test_random_edits_are_what_the_file_holds(name, seed):
    original, dice = load(name), random.Random(seed)
    draft, layout, options = draft_of(original), original.blueprint.layout, dict(original.options)
    tiles = {divmod(s, layout.shape[1]): layout.tile(s) for s in range(draft.cells.size)}
    wind = dict(enumerate(layout.wind.tolist()))
    for _ in range(12):
        (rows, columns), brush = draft.shape, dice.choice(brushes_for(draft))
        y, x, luck = dice.randrange(rows), dice.randrange(columns), dice.random()
        if luck < 0.1:
            rows, columns = (
                max(1, rows + dice.randint(-1, 2)),
                max(2, columns + dice.randint(-1, 2)),
            )
            draft = draft.resized(rows, columns)
            tiles = {at: tiles.get(at, FLOOR) for at in np.ndindex(rows, columns)}
            wind = {x: wind.get(x, 0) for x in range(columns)}
        elif luck < 0.2:
            option = dice.choice(OPTIONS)
            options[option.name] = dice.choice(option.presets)
            draft = draft.with_options(options)
        else:
            if brush.has_amount:
                amounts = ["-2", "0", "3"] + ["1/3", "1e-7", "1e12"] * bool(brush.tile)
                brush = brush.set_to(dice.choice(amounts))
            draft = brush.stroke(draft, [y * columns + x])
            if brush.side:
                continue
            if brush.tile is None:
                wind[x] = brush.amount
                continue
            if brush.tile.name:
                tiles = {at: FLOOR if tile == brush.tile else tile for at, tile in tiles.items()}
            tiles[y, x] = brush.tile
        if DraftWorld(draft).problem:
            with pytest.raises(InputError, match=r"no start|jumps to"):
                level_of(draft)
            continue
        saved = level(level_text(draft))
        layout = saved.blueprint.layout
        assert [layout.tile(s) for s in range(len(tiles))] == list(tiles.values())
        assert (layout.wind.tolist(), saved.options) == (list(wind.values()), options)
        assert layout.walls_between == draft.inner_walls
        assert saved.world.action_counts.tolist() == DraftWorld(draft).action_counts.tolist()
        assert facts(level_of(draft_of(saved))) == facts(saved)
        before, after = rtoml.loads(original.text), rtoml.loads(saved.text)
        assert all(after[key] == before[key] for key in ("title", "about", "agent"))
        assert after.get("tiles", {}).items() >= before.get("tiles", {}).items()
        assert ("policy" in after) == ("policy" in before)


@pytest.mark.parametrize("shape", [(2, 2), (5, 5), (6, 12)])
def test_a_maze_follows_its_seed_and_can_be_solved(shape):
    one, same, other = (level_of(blank(shape).with_maze(seed)) for seed in (1, 1, 2))
    assert one.text == same.text
    assert rtoml.loads(one.text)["map"] != rtoml.loads(other.text)["map"]
    assert one.optimum.v[0] > 0


@needs_unix
def test_saving_replaces_its_own_file_and_keeps_a_link_and_the_mode(write, tmp_path):
    real, link = Path(write(TOML, "real.toml")), tmp_path / "link.toml"
    real.chmod(0o640)
    link.symlink_to(real)
    editing = edited(link)
    for cell in (1, 2):
        editing.change(editing.draft.painted([cell], WALL))
        editing.save(link)
    assert load(real).world.find("C1") is None
    assert (link.is_symlink(), real.stat().st_mode & 0o777, editing.unsaved) == (True, 0o640, False)


@pytest.mark.parametrize(
    ("original", "now", "loss"),
    [
        (TOML, TOML + "noise = 0.1\n", "has changed on disk"),
        (TOML + "noise = 0.1  # icy\n", None, "has comments"),
        (BOOK, None, "is not TOML"),
    ],
)
def test_saving_destroys_nothing_unless_that_is_agreed(write, original, now, loss):
    path, other = Path(write(original, "a.toml")), Path(write(TOML, "b.toml"))
    editing = edited(path)
    path.write_bytes((now or original).encode())
    for target, words in ((path, loss), (other, "exists already")):
        with pytest.raises(InputError, match=words):
            editing.save(target)
    assert (path.read_text(), other.read_text()) == (now or original, TOML)
    editing.save(path, agreed=True)
    assert path.read_text() == level_text(editing.draft)


def test_a_level_from_a_saved_run_has_no_file_where_there_is_none(tmp_path):
    path = str(tmp_path / "theirs.toml")
    assert not Editing(blank(), path, TOML).has_file
    assert Editing(blank(), path).has_file


def test_a_save_that_fails_half_way_leaves_the_file_whole(write, tmp_path, monkeypatch):
    def full(file):
        raise OSError(28, "No space left on device")

    editing = edited(path := write(TOML, "a.toml"))
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space"):
        editing.save(Path(path))
    assert [file.read_text() for file in tmp_path.iterdir()] == [TOML]
    assert level_text(editing.draft) in editing.exit_message()


def test_each_editing_keeps_its_own_work_until_it_is_saved(tmp_path):
    first, second = edited("cross"), edited("cross")
    second.change(second.draft.painted([3, 7], FLOOR))  # which leaves no start
    for editing in (first, second, first):
        editing.change(editing.draft.with_title(editing.title + "!"))
        assert "is kept" in editing.exit_message()
    (kept_drafts.folder() / "damaged.json").write_text("{")
    found = kept_drafts.all_kept()
    texts = [level_text(editing.draft) for editing in (first, second)]
    assert [level_text(kept.draft) for kept in found.values()] == texts

    Editing.from_kept(*next(iter(found.items()))).save(tmp_path / "new.toml")
    assert first.exit_message() == ""
    assert [level_text(kept.draft) for kept in kept_drafts.all_kept().values()] == texts[1:]
