"""Saved runs, and the moves that a person exports."""

import contextlib
import csv
import json
import math
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import rlplay
from rlplay.agents import LEARNERS
from rlplay.core.step import NONE
from rlplay.lab.saving import export_played
from tests.helpers import level, state_of
from tests.screen import playing

FORMAT_1 = Path(__file__).parents[1] / "saved" / "format-1.rlplay"
WORLDS = [
    ("chase-small", "linear-q"),
    ("chase-small", "sarsa"),
    ("testbed", "ucb"),
    ("gym:Taxi-v4", "dyna-q"),
]


@pytest.mark.parametrize(("world", "agent"), [*(("book", agent) for agent in LEARNERS), *WORLDS])
def test_a_saved_run_continues_exactly(tmp_path, world, agent):
    run = rlplay.Run(world, agent, seed=4)
    run.advance(steps=30)
    run.change(gamma=0.7, max_steps=50)
    run.step(run.world.actions(run.s)[0])
    run.save(tmp_path / "run")
    opened = rlplay.open(tmp_path / "run")
    assert (state_of(opened), opened.played) == (state_of(run), run.played)
    for one in (run, opened):
        one.advance(steps=40)
    assert (opened.values, opened.last) == (run.values, run.last)
    opened.back(1000)
    assert opened.steps == 31


def test_the_level_travels_with_it(cli, write, tmp_path):
    mine, saved = write("S . 7", "mine.txt"), tmp_path / "run.rlplay"
    report = cli.json("train", mine, "--steps", 99, "--save", saved)
    Path(mine).unlink()
    assert rlplay.open(saved).q == report["q"]


def test_format_1_opens_whole():
    run = rlplay.open(FORMAT_1)
    assert (run.level.title, run.agent, run.seed, run.steps) == ("Book grid", "sarsa", 7, 501)
    assert (run.options["alpha"], run.played[0].step) == ("1/n", 500)
    again = rlplay.Run("book", "sarsa:alpha=1/n,epsilon=0.3", seed=7)
    again.advance(steps=500)
    again.step(run.played[0].action)
    for one in (run, again):
        one.advance(steps=200)
    assert (run.q, run.visits) == (again.q, again.visits)
    assert run.curve.returns.tolist() == again.curve.returns.tolist()


def test_it_never_overwrites_unasked(cli, write):
    precious = write("my essay")
    with pytest.raises(rlplay.InputError, match="exists already"):
        rlplay.Run("book").save(precious)
    assert "exists already" in cli.refusal("train", "book", "--save", precious)
    assert [file.read_text() for file in Path(precious).parent.iterdir()] == ["my essay"]


def altered(tmp_path, **changes):
    with zipfile.ZipFile(FORMAT_1) as old, zipfile.ZipFile(tmp_path / "altered", "w") as new:
        for name in old.namelist():
            data = old.read(name)
            new.writestr(
                name, json.dumps(json.loads(data) | changes) if name == "run.json" else data
            )
    return tmp_path / "altered"


def test_a_file_that_cannot_be_used_says_why_and_runs_no_code(cli, write, tmp_path):
    agent = write(f"open({str(tmp_path / 'ran')!r}, 'w')", "a.py")
    assert "Unknown agent" in cli.refusal("open", altered(tmp_path, agent=agent))
    assert not (tmp_path / "ran").exists()
    assert "Upgrade rlplay" in cli.refusal("open", altered(tmp_path, format=3))
    assert "damaged" in cli.refusal("open", altered(tmp_path, level_text="S 1"))
    assert "not a saved run" in cli.refusal("open", write("S . 1"))
    assert "no run to resume" in cli.refusal("open")


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"played": [[0, 1, "A3", "north", "A2", 0, False]] * 100_000}, "damaged"),
        ({"played": [[n, 1, "A3", "north", "A2", 0, False] for n in range(502)]}, "damaged"),
        ({"options": dict.fromkeys(map(str, range(150_000)), 0)}, "limit of 1 MB"),
        ({"level_title": "\a" * 2**20}, "limit of 1 MB"),
        ({"agent": "value-iteration", "options": {}, "sweeps": 20_001}, "damaged"),
    ],
)
def test_a_file_cannot_ask_for_more_than_a_run_can_hold(cli, tmp_path, changes, words):
    assert words in cli.refusal("open", altered(tmp_path, **changes))


def test_opening_makes_no_sweeps_after_the_values_have_settled(tmp_path):
    plan = rlplay.open(altered(tmp_path, agent="value-iteration", options={}, sweeps=20_000))
    assert plan.settled and plan.steps < 100


def test_a_run_in_which_every_step_was_a_move_opens_whole(tmp_path):
    run = rlplay.Run("cliff", seed=0)
    for _ in range(3000):
        run.step("west")
    run.save(tmp_path / "run")
    assert rlplay.open(tmp_path / "run").played == run.played


@given(st.integers(0, FORMAT_1.stat().st_size - 1), st.integers(1, 255), st.booleans())
def test_damage_gives_the_same_run_or_a_clear_error(tmp_path_factory, at, flip, cut):
    data, file = bytearray(FORMAT_1.read_bytes()), tmp_path_factory.getbasetemp() / "damaged"
    data[at] ^= flip
    file.write_bytes(data[:at] if cut else data)
    with contextlib.suppress(rlplay.InputError):
        assert state_of(rlplay.open(file)) == state_of(rlplay.open(FORMAT_1))


def test_a_run_opens_although_an_option_changed_after_its_last_step(tmp_path):
    run = rlplay.Run(level(". . .\n. S .\n. . ."), seed=0, noise=1)
    run.step("north")
    run.change(noise=0)
    run.save(tmp_path / "run")
    opened = rlplay.open(tmp_path / "run")
    assert opened.visits["B2"]["north"] == 1
    assert opened.last == run.last
    assert opened.last.step.outcome == NONE


def test_a_run_opens_although_its_last_bonus_was_infinite(tmp_path):
    run = rlplay.Run("book", "ucb", seed=0)
    run.step()
    assert run.last.choice.number == math.inf
    run.save(tmp_path / "run")
    assert rlplay.open(tmp_path / "run").last == run.last


NAMES = ["=1+1", "+A1", "-2", "@sum(a b)", "'=x", "a;=b", "＝c", '"d"', "(1, 2)", "# e", "it's"]


def test_exported_names_are_not_formulas_and_read_back(tmp_path):
    rows = [(s, s, s2, 1, -2) for s, s2 in zip(NAMES, [*NAMES[1:], "out"], strict=True)]
    text = f'kind = "table"\nstart = "=1+1"\ntransitions = {json.dumps(rows)}'
    run, path = rlplay.Run(level(text), seed=0), tmp_path / "log.csv"
    for name in NAMES:
        run.step(name)
    export_played(run, path)
    for delimiter in ",;":
        cells = csv.reader(path.read_text("utf-8-sig").splitlines(), delimiter=delimiter)
        assert {cell for row in cells for cell in row if cell[0] in "=+-@＝"} <= {"-2.0"}
    assert rlplay.learn(path, "q-learning:alpha=1", actions="seen").q == {
        name: {name: -2} for name in NAMES
    }


async def test_keys_save_under_new_names_and_export_a_log(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with playing(level("S . 5"), living_reward=-1) as player:
        assert "no moves of your own" in await player.press("x")
        assert "rlplay open test-q-learning-3.rlplay" in await player.press(
            "right left , right enter enter s"
        )
        assert "test-q-learning-3-2.rlplay" in await player.press("s")
        await player.press("x")
    assert rlplay.open("test-q-learning-3.rlplay").steps == 3
    assert rlplay.learn("test-q-learning-3.csv").values == {"A1": 3, "B1": 4, "C1": 5, "end": 0}
