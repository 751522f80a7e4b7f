"""One small case for each kind of fault that random input has found."""

import json
import os
from pathlib import Path

import pytest

from rlplay.course.challenges.game import Best
from rlplay.course.lessons.lesson import LessonProgress
from rlplay.course.progress import ProgressStore
from rlplay.editor.draft import blank
from rlplay.editor.editing import Editing
from rlplay.editor.kept_drafts import all_kept
from rlplay.lab.files import state_folder
from rlplay.lab.session import start
from rlplay.tui.app import RlplayApp
from rlplay.tui.canvas import Canvas
from rlplay.tui.panels.last_step import paint_last_step_panel
from rlplay.tui.theme import make_theme
from tests.monkey import click, key, monkey_for, resize, typed
from tests.odd_levels import ODD_LEVELS
from tests.serving import needs_unix


def playing(level="book", agent=None):
    return monkey_for(RlplayApp(start(level, agent, 0)))


def place_of(words, monkey):
    lines = str(monkey.app.canvas).splitlines()
    return next((line.index(words), y) for y, line in enumerate(lines) if words in line)


async def test_keys_that_come_together_each_reach_the_screen_that_is_then_on_top():
    async with playing() as monkey:
        await monkey.send([*typed("Etq or m"), key("enter")])
        assert (monkey.where, monkey.app.screen.draft.title) == ("Editor", "q or m")
        await monkey.press("u t")
        await monkey.press("escape escape escape")
        assert monkey.where == "Playground"


async def test_a_double_click_does_not_close_a_screen_twice():
    async with playing() as monkey:
        await monkey.press("m")
        at = place_of("Fit a curve", monkey)
        await monkey.send([*click(*at), *click(*at)])
        assert [type(x).__name__ for x in monkey.app.screen_stack] == ["Playground", "Fitting"]


async def test_a_click_does_not_take_an_action_that_has_gone(write):
    rows = [["a", "first", "b", 1, 0], ["a", "second", "b", 1, 0], ["b", "only", "b", 1, 0]]
    level = write(f'kind = "table"\nstart = "a"\ntransitions = {json.dumps(rows)}', "two.toml")
    async with playing(level) as monkey:
        await monkey.press("2")
        at = place_of("second", monkey)
        await monkey.send([*click(*at), *click(*at)])
        assert [move.action for move in monkey.app.playground.scene.run.played] == ["second"]


@pytest.mark.parametrize(("x", "row"), [(0, "x わ"), (1, " xわ"), (2, "終x "), (3, "終 x")])
def test_painting_over_half_a_wide_character(x, row):
    canvas = Canvas(4, 1, make_theme())
    canvas.write(0, 0, "終わ\u0301")
    canvas.write(x, 0, "x")
    assert str(canvas) == row.replace("わ", "わ\u0301")


def kept(name="mine.toml"):
    editing = Editing(blank(), name)
    editing.change(blank((3, 3)))
    assert "is kept" in editing.exit_message()
    return editing.kept_at


@pytest.mark.parametrize(
    "damage",
    [
        {"cells": [[0, 0, 9]]},
        {"cells": [[0, 0, -1]]},
        {"cells": [[0, 0, 0.5]]},
        {"cells": [[0, 0, 0], [0]]},
        {"cells": [0, 0, 0]},
        {"cells": [[]], "wind": []},
        {"wind": [0]},
        {"arrows": [[True]]},
        {"options": blank().options | {"gamm": 0.9}},
        {"options": blank().options | {"exits": "entrz"}},
        {"options": blank().options | {"gamma": "0.9"}},
    ],
)
def test_a_damaged_draft_is_not_offered(damage):
    good, bad = kept(), kept()
    data = json.loads(bad.read_text())
    bad.write_text(json.dumps(data | {"draft": data["draft"] | damage}))
    assert list(all_kept()) == [good]


@pytest.mark.parametrize("text", ["", '{"stars": 2', "\xff", '{"stars": 9, "page": -1}', "[]"])
@pytest.mark.parametrize("kind", [Best, LessonProgress])
def test_damaged_progress_counts_as_none(kind, text):
    ProgressStore().keep("name", kind())
    (file,) = state_folder().iterdir()
    file.write_text(text, "latin-1")
    assert ProgressStore().recall(kind, "name") == kind()


@needs_unix
def test_work_is_kept_from_a_folder_that_is_not_utf_8_or_has_gone(tmp_path, monkeypatch):
    (folder := tmp_path / os.fsdecode(b"caf\xe9")).mkdir()
    monkeypatch.chdir(folder)
    paths = {kept(), kept(os.fsdecode(b"th\xe9.toml"))}
    Path.rmdir(folder)
    assert {*paths, kept()} == set(all_kept())


async def test_a_huge_loss_leaves_room_for_its_plot(write):
    async with playing(write("living_reward = -1e11\nmap = 'S . 1'", "huge.toml"), "dqn") as monkey:
        monkey.app.playground.scene.session.advance(100)
        await monkey.send([resize(110, 32)])
        assert "e+2" in str(monkey.app.canvas)


async def test_wide_names_of_actions_fit_on_their_card(write):
    async with playing(write(ODD_LEVELS["long-names"], "wide.toml")) as monkey:
        for width in range(80, 100):
            await monkey.send([resize(width, 31)])
            assert "000k" not in str(monkey.app.canvas)


async def test_the_keys_for_looking_at_a_state_fit_a_narrow_panel():
    async with playing("baird") as monkey:
        await monkey.press("i")
        canvas = Canvas(39, 6, make_theme())  # as beside the curve of a fast run
        paint_last_step_panel(canvas, monkey.app.playground.scene)
        assert "arrows choose · esc goes back" in str(canvas) and not canvas.overflow
