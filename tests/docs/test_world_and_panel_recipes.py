"""Follows the manual's recipes in a copy of the source, and runs the contract test there."""

import json
import shlex
import shutil
import subprocess
import sys

import pytest

from tests.docs.test_manual import PAGES, ROOT
from tests.docs.test_manual_examples import FENCED
from tests.terminal import Terminal

CLASS, IMPORT, COMMANDS = FENCED.findall(PAGES["adding-a-world"].read_text("utf-8"))
FUNCTION, ENTRY = FENCED.findall(PAGES["adding-a-panel"].read_text("utf-8"))
WATCH, TRAIN, RACE, CONTRACT = (
    [sys.executable, "-m", *shlex.split(line)] for line in COMMANDS.splitlines()
)

AGAINST_GYMNASIUM = """
import gymnasium, numpy as np, rlplay
ours, theirs = rlplay.as_gym("mountain-car"), gymnasium.make("MountainCar-v0").unwrapped
state, done = ours.reset(seed=0)[0], False
theirs.state = state
while not done:
    action = 2 if state[1] >= 0 else 0
    (state, reward, done, *_), expected = ours.step(action), theirs.step(action)
    assert (reward, done) == expected[1:3]
    assert done or np.allclose(state, expected[0], atol=1e-6)
"""


def insert(path, text, before):
    source = path.read_text("utf-8")
    assert source.count(before) == 1
    path.write_text(source.replace(before, text + before), "utf-8")


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recipes")
    for source, target in (("rlplay", "rlplay"), ("levels", "rlplay/levels"), ("tests", "tests")):
        shutil.copytree(ROOT / source, folder / target)
    shutil.copy(ROOT / "pyproject.toml", folder)
    (folder / "rlplay/worlds/mountain_car.py").write_text(CLASS, "utf-8")
    insert(folder / "rlplay/worlds/__init__.py", IMPORT, before="\nWORLDS")
    insert(folder / "rlplay/tui/panels/extra.py", FUNCTION, before="\nEXTRA_PANELS")
    insert(folder / "rlplay/tui/panels/extra.py", ENTRY, before='    "loss": ')
    return folder


@pytest.fixture(autouse=True)
def inside_the_copy(copy, monkeypatch):
    monkeypatch.chdir(copy)
    monkeypatch.setenv("PYTHONPATH", str(copy))


def run(*args):
    result = subprocess.run(args, capture_output=True, text=True, timeout=900)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_the_world_and_the_panel_pass_the_contract_test():
    assert " passed" in run(*CONTRACT, "-n0", "-q", "-k", "mountain-car or flag")


def test_the_car_moves_as_gymnasiums_does():
    run(sys.executable, "-c", AGAINST_GYMNASIUM)


def test_the_car_learns_to_climb_the_hill():
    report = json.loads(run(*TRAIN, "--seed", "0", "--json"))
    assert report["agent"] == "linear-q" and report["evaluation"]["mean_return"] > -200


def test_watching_shows_the_gauges_and_the_new_panel():
    with Terminal(WATCH, (140, 40)) as screen:
        for words in ("Mountain car", "position -1.2 to 0.5", "Latest returns", "No episode has"):
            screen.expect(words)
        screen.send("e")
        screen.expect(r"#1 +-\d+")


def test_tiles_race_against_bins():
    with Terminal(RACE, (80, 24)) as screen:
        screen.expect(r"A linear-q.*B q-learning")
        screen.expect(r"recent return -\d+")
