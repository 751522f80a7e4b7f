import re
from contextlib import contextmanager
from unittest import mock

import numpy as np

from rlplay.core import kernel
from rlplay.core.arrays import memory
from rlplay.core.journal import update_count
from rlplay.lab.level_file import read_level

BOOK = ". . . 1\n. # . -1\nS . . ."


def level(text):
    return read_level(text, "test", "test")


def table(rows, start="a", gamma=1, more=""):
    listed = ", ".join(str(list(row)) for row in rows)
    return level(
        f'kind = "table"\nstart = "{start}"\ngamma = {gamma}\ntransitions = [{listed}]\n{more}'
    )


def plain():
    return mock.patch.multiple(kernel, PATIENCE_SECONDS=np.inf, _compiled={})


@contextmanager
def compiled():
    with mock.patch.object(kernel, "PATIENCE_SECONDS", -1):
        yield


def state_of(run):
    """Every bit that a step can change, less the list's stale rows, which depend on timing."""
    journal = run.rig.journal
    rig = run.rig._replace(journal=journal._replace(listed=journal.listed[: update_count(journal)]))
    return [array.tobytes() for array in memory(rig)], run.last, dict(run.options)


def calculate(working):
    """What a student would get from the digits on the screen."""
    assert re.fullmatch(r"[-+·/()\d.e ]+", working), working
    return eval(working.replace("·", "*"))
