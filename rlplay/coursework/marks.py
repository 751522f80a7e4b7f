"""Marks as a CSV file, and as Gradescope's results.json."""

import csv
import io
from pathlib import Path

import msgspec

from rlplay.coursework.grading import Mark
from rlplay.lab.files import as_text

FIRST_COLUMNS, LAST_COLUMN = ["file", "score"], "first failure"
WRITTEN_BY = {"written_by": "rlplay grade"}


def marks_csv(marks: list[Mark]) -> bytes:
    writer = csv.writer(text := io.StringIO())
    writer.writerow([*FIRST_COLUMNS, *(x.name for x in marks[0].checks), LAST_COLUMN])
    for mark in marks:
        failure = next((x.message for x in mark.checks if not x.passed), "")
        passes = (int(x.passed) for x in mark.checks)
        writer.writerow([as_text(mark.file), round(mark.score, 4), *passes, as_text(failure)])
    return text.getvalue().encode("utf-8-sig")  # Excel needs the byte-order mark


def is_own_csv(file: Path) -> bool:
    """Whether rlplay wrote it, and nobody has changed a score or added a column."""
    try:
        with file.open(encoding="utf-8-sig", newline="") as text:
            head = next(rows := csv.reader(text), [])
            return [*head[:2], *head[-1:]] == [*FIRST_COLUMNS, LAST_COLUMN] and all(
                len(passes) == len(head) - 3
                and float(score) == round(sum(map(int, passes)) / len(passes), 4)
                for _, score, *passes, _ in rows
            )
    except (ValueError, ZeroDivisionError, csv.Error):
        return False


def gradescope_json(marks: list[Mark]) -> bytes:
    """By Gradescope's "Autograder Specifications". Each check is a test that is worth 1 point."""
    tests = [
        {
            "name": x.name if len(marks) == 1 else f"{mark.file}: {x.name}",
            "score": int(x.passed),
            "max_score": 1,
            "status": "passed" if x.passed else "failed",
            "output": x.message,
        }
        for mark in marks
        for x in mark.checks
    ]
    results = {
        "score": sum(x.passed for mark in marks for x in mark.checks),
        "test_output_format": "text",
        "test_name_format": "text",
        "extra_data": WRITTEN_BY,
        "tests": tests,
    }
    return msgspec.json.format(msgspec.json.encode(results)) + b"\n"


def is_own_json(file: Path) -> bool:
    try:
        return bool(msgspec.json.decode(file.read_bytes(), type=dict)["extra_data"] == WRITTEN_BY)
    except (KeyError, ValueError, msgspec.DecodeError):
        return False
