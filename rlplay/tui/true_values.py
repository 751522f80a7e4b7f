"""The true answers that the screen sets beside a learner's, worked out off the main thread."""

import threading
from collections.abc import Callable
from functools import partial

from rlplay.core import progress
from rlplay.core.arrays import Bools, Floats
from rlplay.core.errors import InputError
from rlplay.core.job import Job
from rlplay.core.mdp import best_actions
from rlplay.lab.level import Level
from rlplay.planning.optimum import evaluate

PATIENCE_SECONDS = 0.04  # a small world is solved by then, so nothing flickers
_one_at_a_time = threading.Lock()


class BackgroundSolver:
    """Its fields fill in as they are found. Given a fixed `policy`, it values that."""

    def __init__(self, level: Level, policy: str | None, on_progress: Callable[[], object]) -> None:
        self.level, self.policy = level, policy
        self.v: Floats | None = None
        self.q: Floats | None = None
        self.best: Bools | None = None
        self.best_return: float | None = None
        self.problem = ""
        self.job = Job(partial(self._work, on_progress))
        self.job.over.wait(PATIENCE_SECONDS)

    def _work(self, on_progress: Callable[[], object]) -> None:
        with _one_at_a_time:
            for stage in (self._find_values, self._find_best_return):
                progress.report("Solving")  # where it stops, if it is no longer wanted
                stage()
                on_progress()

    def _find_values(self) -> None:
        level = self.level
        if not level.has_model:
            return
        self.problem = level.cut_off
        try:
            if self.policy:
                v = evaluate(level.model, level.policy(self.policy)).v
                self.q, self.v = level.model.q(v), v
            else:
                self.best = best_actions(level.optimal_q)
                self.q, self.v = level.optimal_q, level.optimum.v
        except InputError as error:
            self.problem = self.problem or str(error)

    def _find_best_return(self) -> None:
        self.best_return = self.level.best_return
