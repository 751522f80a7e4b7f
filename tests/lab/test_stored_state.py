"""What a release has left in the state folder is still read whole."""

import shutil
from pathlib import Path

import pytest

from rlplay.course.challenges.game import Best
from rlplay.course.lessons.lesson import LessonProgress
from rlplay.course.progress import ProgressStore
from rlplay.editor.draft_file import level_text
from rlplay.editor.kept_drafts import all_kept
from rlplay.lab.files import state_folder


@pytest.fixture(autouse=True)
def first_format():
    shutil.copytree(Path(__file__).parents[1] / "saved" / "state-1", state_folder())


def test_progress_and_personal_bests():
    assert ProgressStore().recall(LessonProgress, "td") == LessonProgress(
        2, True, {0: True, 1: False}
    )
    assert ProgressStore().recall(Best, "marsh") == Best(2, 0.5, [7, 8])


def test_an_unsaved_draft():
    (kept,) = all_kept().values()
    lines = level_text(kept.draft).splitlines()
    assert kept.name == "cross (edited)"
    assert {"#  A  #  C2", "> > . .", "wind = [0, 0, 0, 1]", "C2 = { cliff = -5 }"} <= set(lines)
    assert {"noise = 0.2", 'E = { start = true, name = "E" }', 'name = "td"'} <= set(lines)
