"""What a sheet tells the student to watch works with a right answer."""

import re
from unittest import mock

import pytest

from rlplay.cli import play
from rlplay.coursework.assignments import assignments
from tests.coursework.answers import RIGHT


@pytest.mark.parametrize("name", assignments())
def test_the_sheets_command_runs_the_students_code(name, cli, tmp_path, monkeypatch):
    task = assignments()[name]
    monkeypatch.chdir(tmp_path)
    (tmp_path / task.file).write_text(RIGHT[name][0], "utf-8")
    (line,) = re.findall(r"(?m)^rlplay ((?:play|watch|race) .*)", task.sheet)
    with mock.patch.object(play, "show") as show:
        cli.text(*line.split())
    session = show.call_args.args[0]
    session.advance(20)
    assert session.steps > 0
    assert task.file in repr(session) or task.file in session.planner.name
