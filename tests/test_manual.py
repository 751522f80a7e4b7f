"""The README's and the manual's examples work, and their counts and links are right."""

import asyncio
import re
import shlex
from pathlib import Path

import pytest

import rlplay
from rlplay.cli import COMMANDS, play, quiz, serve
from rlplay.serve import classroom
from rlplay.tui.app import RlplayApp
from tests.helpers import level
from tests.screen import Player

ROOT = Path(__file__).parent.parent
PAGES = {path.stem: path for path in (ROOT / "README.md", *ROOT.glob("rlplay/docs/*.md"))}


def blocks(page, language=""):
    found = re.findall(r"```(\w*)\n(.*?)```", PAGES[page].read_text("utf-8"), re.DOTALL)
    return [code for kind, code in found if kind == language]


LINES = sorted(re.findall(r"(?m)^rlplay .*", "".join("".join(blocks(page)) for page in PAGES)))


@pytest.fixture
def readers_folder(tmp_path, monkeypatch):
    """With the files that the pages tell their reader to write."""
    monkeypatch.chdir(tmp_path)
    files = {
        "episodes.txt": next(text for text in blocks("commands") if text.startswith("Episode")),
        "my-map.txt": blocks("levels")[0],
        "my_agent.py": blocks("own-agent", "python")[0],
        "mine.toml": blocks("course", "toml")[0],
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, "utf-8")


@pytest.fixture
def headless(monkeypatch):
    """The app prints its first screen and ends. A class is not opened: a guest's app is shown."""

    def show(app, farewell=None):
        async def first_screen():
            async with app.run_test() as pilot:
                return await Player(app, pilot).press("")

        print(asyncio.run(first_screen()))

    def hold_class(terms, *_):
        show(RlplayApp(terms.begin(), desk=terms.desk()))
        raise SystemExit(0)

    for module in (play, quiz, serve):
        monkeypatch.setattr(module, "has_terminal", lambda: True)
    monkeypatch.setattr(RlplayApp, "run_to_the_end", show)
    monkeypatch.setattr(classroom, "hold_class", hold_class)


@pytest.mark.parametrize("line", LINES)
def test_command_lines(line, cli, readers_folder, headless):
    _, command, *args = shlex.split(line, comments=True)
    quickly = ["--seeds", 2, *["--episodes", 20] * ("--steps" not in args)]
    assert cli.text(command, *args, *quickly * (command == "compare")).strip()


@pytest.mark.parametrize(
    "text", blocks("levels") + blocks("levels", "toml"), ids=lambda text: text[:15]
)
def test_levels(text):
    run = rlplay.Run(level(text), seed=0)
    run.advance(episodes=2)
    assert run.curve.returns.any()


@pytest.mark.parametrize(("page", "printed"), [("python", "\n1001 "), ("experiments", "sarsa")])
def test_python(page, printed, readers_folder, capsys):
    exec(blocks(page, "python")[0].replace("seeds=100, episodes=500", "seeds=2, episodes=20"))
    assert printed in capsys.readouterr().out


def test_every_command_is_in_the_table_of_commands():
    table = PAGES["commands"].read_text("utf-8").partition("\n\n| Status")[0]
    assert set(re.findall(r"(?m)^\| `(\w+)", table)) == set(COMMANDS)


@pytest.mark.parametrize("kind", ["levels", "agents", "planners", "lessons"])
def test_the_readme_counts_rightly(kind, cli):
    (count,) = re.findall(rf"(\d+) (?:short )?{kind}", PAGES["README"].read_text("utf-8"))
    assert int(count) == len(cli.json("list", kind))


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#:]+)", PAGES[page].read_text("utf-8"))
    assert [target for target in targets if not (PAGES[page].parent / target).exists()] == []
    assert page == "README" or f"/{page}.md)" in PAGES["README"].read_text("utf-8")
