"""The CSV file that a class leaves."""

import csv
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from rlplay.core.errors import InputError
from rlplay.course.challenges.scoreboard import Score
from rlplay.serve import record as module
from rlplay.serve.record import ClassRecord
from tests.serving import eventually


@pytest.fixture(autouse=True)
def state(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "state_folder", lambda: tmp_path / "state")
    return tmp_path / "state"


def rows(record):
    return list(csv.DictReader(record.path.read_text("utf-8-sig").splitlines()))


def test_a_guest_has_one_row_with_all_that_they_did(tmp_path, monkeypatch):
    clock = SimpleNamespace(**vars(module.time))
    monkeypatch.setattr(module, "time", clock)
    record = ClassRecord(tmp_path / "class.csv")
    for minute, is_here in ((0, True), (10, False), (15, False), (20, True), (25, False)):
        clock.time = lambda minute=minute: 1e9 + 60 * minute
        record.joined(1, "علي2") if is_here else record.left(1)
    record.joined(2, "ben")
    record.answered(1, 1, "Which\nway?", "up", True)
    record.answered(1, 1, "Which\nway?", "down", False)
    record.answered(1, 2, "Which move next?", "left", None)
    record.lesson(1, "ucb", 1, 3, True)
    record.lesson(1, "ucb", 3, 3, True)
    record.score(1, Score("marsh", 8, -12.5, 1, 40))
    record.score(0, Score("clinic", 8, 1, 1, 40))  # the presenter never joined
    assert str(record.path) in record.close()
    ali, ben = rows(record)
    assert ali.pop("first here") < ali.pop("last here")
    assert ali == {
        "name": "علي2",
        "minutes": "15.0",
        "polls answered": "2",
        "polls right": "1",
        "lessons finished": "1",
        "poll 1: Which way?": "up",
        "poll 1 right": "1",
        "poll 2: Which move next?": "left",
        "lesson ucb right": "1",
        "lesson ucb asked": "3",
        "lesson ucb finished": "1",
        "contest marsh round 1 score": "40",
        "contest marsh round 1 stars": "1",
        "contest marsh round 1 total": "-12.5",
    }
    assert (ben["polls answered"], ben["contest marsh round 1 score"]) == ("0", "")
    assert record.path.read_bytes().startswith(b"\xef\xbb\xbf")


def test_it_is_private_and_written_during_the_class_and_text_stays_text(tmp_path, monkeypatch):
    path, writes, replace = tmp_path / "class.csv", [], module._replace_privately
    monkeypatch.setattr(module, "_replace_privately", lambda *x: writes.append(replace(*x)))
    path.write_text("old")
    path.chmod(0o644)
    record = ClassRecord(path, overwrite=True)
    for player in range(1, 151):
        record.joined(player, "=1+1")
        record.answered(player, 1, "V?", "-2+3", False)
    eventually(lambda: len(rows(record)) == 150 and rows(record)[-1]["polls answered"] == "1")
    assert {(row["name"], row["poll 1: V?"]) for row in rows(record)} == {("'=1+1", "'-2+3")}
    assert path.stat().st_mode & 0o777 == 0o600
    assert len(writes) < 10


@pytest.mark.parametrize("name", ["old.csv", "missing/new.csv", "", "x" * 300])
def test_a_bad_path_is_refused_at_once(tmp_path, name):
    (tmp_path / "old.csv").write_text("last week")
    with pytest.raises(InputError):
        ClassRecord(tmp_path / name)
    assert (tmp_path / "old.csv").read_text() == "last week"


def test_two_classes_at_once_keep_a_file_each(tmp_path):
    records = {name: ClassRecord(tmp_path / "class.csv") for name in ("ada", "ben")}
    for name, record in records.items():
        record.joined(1, name)
        record.close()
    assert [rows(record)[0]["name"] for record in records.values()] == ["ada", "ben"]


def test_no_file_is_left_if_nobody_came(state):
    assert "Nobody came" in ClassRecord(None).close()
    assert not any(map(Path.is_file, state.rglob("*")))


def test_a_record_that_cannot_be_written_goes_to_the_state_folder(tmp_path, state):
    (folder := tmp_path / "stick").mkdir()
    record = ClassRecord(folder / "class.csv")
    shutil.rmtree(folder)
    record.joined(1, "ada")
    line = record.close()
    assert "Cannot write" in line and str(state) in line
    assert rows(record)[0]["name"] == "ada"
