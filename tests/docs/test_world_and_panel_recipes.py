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
    (folder / "rlplay/worlds/puck.py").write_text(CLASS, "utf-8")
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
    assert " passed" in run(*CONTRACT, "-n0", "-q", "-k", "puck or flag")


def test_the_puck_learns_to_stop_on_the_target():
    report = json.loads(run(*TRAIN, "--seed", "0", "--json"))
    assert report["agent"] == "linear-q" and report["evaluation"]["win_rate"] >= 0.9


def test_watching_shows_the_drawing_and_the_new_panel():
    with Terminal(WATCH, (140, 40)) as screen:
        for words in ("Puck", "stop here", "Latest returns", "No episode has"):
            screen.expect(words)
        screen.send("e")
        screen.expect(r"#1 +[-+]\d+")


def test_tiles_race_against_bins():
    with Terminal(RACE, (80, 24)) as screen:
        screen.expect(r"A linear-q.*B q-learning")
        screen.expect(r"recent return [-+]\d+")
