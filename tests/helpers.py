import re
from contextlib import contextmanager
from unittest import mock

import numpy as np
import pytest

from rlplay.core import compiling
from rlplay.core.state import named_arrays
from rlplay.lab.level_file import read_level

BOOK = ". . . 1\n. # . -1\nS . . ."


def level(text):
    return read_level(text, "test", "test")


def table(rows, start="a", gamma=1, more=""):
    listed = ", ".join(str(list(row)) for row in rows)
    return level(
        f'kind = "table"\nstart = "{start}"\ngamma = {gamma}\ntransitions = [{listed}]\n{more}'
    )


def slow_except(usual, cases):
    """Cases for `parametrize`. Those that are not `usual` run only with --slow."""
    return [x if x in usual else pytest.param(x, marks=pytest.mark.slow) for x in cases]


def plain():
    return mock.patch.multiple(compiling, NUMBA_LOAD_SECONDS=np.inf, _compiled={})


@contextmanager
def compiled():
    with mock.patch.multiple(compiling, NUMBA_LOAD_SECONDS=-1, COMPILERS_TURN=None):
        yield


def state_of(run):
    """Every bit that a step can change, less the list's stale rows, which depend on timing."""
    arrays, log = named_arrays(run.run_state), run.learner.log
    arrays["learner.log.listed"] = log.listed[: log.count()]
    return [array.tobytes() for array in arrays.values()], run.last, dict(run.options)


def calculate(working):
    """What a student would get from the digits on the screen."""
    assert re.fullmatch(r"[-+·/()\d.e ]+", working), working
    return eval(working.replace("·", "*"))
