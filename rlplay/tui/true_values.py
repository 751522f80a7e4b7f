"""The true values, which the screen shows beside a learner's. A job finds them."""

import threading
from collections.abc import Callable
from functools import partial

from rlplay.core import progress
from rlplay.core.arrays import Bools, Floats
from rlplay.core.errors import InputError
from rlplay.core.job import Job
from rlplay.lab.level import Level
from rlplay.lab.views import find_truth

WAIT_SECONDS = 0.04  # a small world is solved by then, so nothing flickers
_one_at_a_time = threading.Lock()


class BackgroundSolver:
    """Each field is None until it is found. With a fixed `policy`, it evaluates that policy."""

    def __init__(self, level: Level, policy: str | None, on_progress: Callable[[], object]) -> None:
        self.level, self.policy = level, policy
        self.v: Floats | None = None
        self.q: Floats | None = None
        self.best: Bools | None = None
        self.best_return: float | None = None
        self.problem = ""
        self.job = Job(partial(self._solve, on_progress), on_done=on_progress, lock=_one_at_a_time)
        self.job.wait(WAIT_SECONDS)

    def _solve(self, on_values: Callable[[], object]) -> None:
        self._find_values()
        on_values()
        progress.report("Solving")  # it stops here if it was cancelled
        self.best_return = self.level.best_return

    def _find_values(self) -> None:
        level = self.level
        if not level.has_model:
            return
        self.problem = level.cut_off
        try:
            v, self.q, self.best = find_truth(level, self.policy)
            self.v = v  # last, since another thread takes it to mean that all are found
        except InputError as error:
            self.problem = self.problem or str(error)
