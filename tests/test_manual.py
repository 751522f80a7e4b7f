"""The manual's examples work."""

import re
from importlib import resources

import pytest

import rlplay
from tests.helpers import level


def blocks(page, language=""):
    text = resources.files("rlplay.docs").joinpath(f"{page}.md").read_text("utf-8")
    return [
        code
        for kind, code in re.findall(r"```(\w*)\n(.*?)```", text, re.DOTALL)
        if kind == language
    ]


@pytest.mark.parametrize(
    "text", blocks("levels") + blocks("levels", "toml"), ids=lambda text: text[:15]
)
def test_levels(text):
    run = rlplay.Run(level(text), seed=0)
    run.advance(episodes=2)
    assert run.curve.returns.any()


def test_python(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(blocks("python", "python")[0])
    assert capsys.readouterr().out.splitlines()[1].startswith("1001 ")


def test_commands(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (log,) = (text for text in blocks("commands") if text.startswith("Episode"))
    (tmp_path / "episodes.txt").write_text(log)
    lines = re.findall(r"^rlplay (.*)", "".join(blocks("commands")), re.MULTILINE)
    assert len(lines) == 5
    for line in lines:
        assert cli.text(*line.split())
