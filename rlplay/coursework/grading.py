"""Grades files. Every right answer is worked out here, and never in a student's process."""

import os
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from random import Random
from threading import Event

import msgspec

from rlplay.core import progress
from rlplay.core.errors import InputError, printable
from rlplay.coursework.check import Check
from rlplay.coursework.exploring import exploring_checks
from rlplay.coursework.own_features import own_features_check
from rlplay.coursework.process import POLL_SECONDS, Limits, Reply, run_file
from rlplay.coursework.sweeps import sweep_checks
from rlplay.coursework.ucb import ucb_checks
from rlplay.coursework.updates import linear_value_check, update_checks

MOST_FILES, MOST_MESSAGE, MOST_AT_ONCE = 5000, 1500, 8


class Result(msgspec.Struct):
    name: str
    passed: bool
    message: str


class Mark(msgspec.Struct):
    file: str
    score: float
    checks: list[Result]


def checks_for(rule: str, seed: int) -> Iterator[Check]:
    rng = Random(seed)
    if rule == "value-iteration":
        yield from sweep_checks(rng)
    elif rule == "ucb":
        yield from ucb_checks(rng)
    else:
        yield from update_checks(rule, rng)
        if rule == "linear-q":
            yield linear_value_check(rng)
        if rule != "td":
            yield from exploring_checks(rule, rng)
        if rule == "linear-q":
            yield own_features_check(seed)


def find_files(paths: Iterable[Path]) -> list[Path]:
    """A folder stands for every .py file under it that is not hidden."""
    files: dict[Path, None] = {}
    for path in paths:
        found = [path] if path.suffix.lower() == ".py" and path.is_file() else []
        for folder, folders, names in os.walk(path):
            folders[:] = [x for x in folders if not x.startswith((".", "__"))]
            found += (Path(folder, x) for x in names if x[0] != "." and x.lower().endswith(".py"))
            if len(found) > MOST_FILES:
                break
        if not found:
            raise InputError(f"{printable(str(path))} is not a .py file, or a folder with one.")
        files |= dict.fromkeys(sorted(found))
        if len(files) > MOST_FILES:
            raise InputError(f"The limit is {MOST_FILES:,} files at once.")
    return list(files)


def _result(check: Check, reply: Reply) -> Result:
    try:
        fault = reply.error or check.judge(reply.answers)
    except (LookupError, ValueError, ArithmeticError):
        fault = "Your program's answers could not be read."
    message = "\n".join(map(printable, (fault or "Passed.")[:MOST_MESSAGE].splitlines()))
    return Result(check.name, fault is None, message)


def grade(files: list[Path], rule: str, seed: int, limits: Limits) -> list[Mark]:
    """This runs the files."""
    checks, stop = list(checks_for(rule, seed)), Event()
    scripts = [msgspec.json.encode(check.script) for check in checks]

    def mark(file: Path) -> Mark:
        results = list(map(_result, checks, run_file(file, scripts, seed, limits, stop)))
        name = os.fsencode(file).decode(errors="backslashreplace")
        return Mark(name, sum(x.passed for x in results) / len(results), results)

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    pool = ThreadPoolExecutor(min(cores or 1, MOST_AT_ONCE))
    try:
        marks = [pool.submit(mark, file) for file in files]
        while waiting := wait(marks, POLL_SECONDS).not_done:
            progress.report("Grading", 1 - len(waiting) / len(marks))
        return [x.result() for x in marks]
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
