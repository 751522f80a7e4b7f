"""A draft and its optimum, made to look like a session so that the same panels can show it."""

import threading
from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np

from rlplay.core.arrays import Bools, Floats, Ints
from rlplay.core.board import Cell
from rlplay.core.errors import InputError
from rlplay.core.job import Job
from rlplay.core.mdp import best_actions, legal
from rlplay.core.options import Option, read_options
from rlplay.core.readout import Readout, Scale
from rlplay.editor.draft import OPTIONS, Draft
from rlplay.editor.draft_file import level_of
from rlplay.editor.draft_world import DraftWorld
from rlplay.editor.editing import Editing
from rlplay.lab.plan import Plan

WAIT_SECONDS = 0.04  # a small grid is solved by then, so nothing flickers
_one_at_a_time = threading.Lock()


class Answer(NamedTuple):
    draft: Draft
    problem: str = ""
    v: Floats | None = None
    q: Floats | None = None
    from_start: float | None = None


def solve(draft_world: DraftWorld) -> Answer:
    problem = ""
    try:
        level = level_of(draft_world.draft)
        if not (draft_world.kinds == Cell.EXIT).any():
            problem = "There is no exit, so no episode ends."
        else:
            problem = level.cut_off
        v, q, draft_world.mdp = level.optimum.v, level.optimal_q, level.world.mdp
        return Answer(draft_world.draft, problem, v, q, level.model.from_start(v))
    except InputError as error:
        return Answer(draft_world.draft, str(error))
    except MemoryError:  # a guest has little
        return Answer(draft_world.draft, "There is not enough memory to solve a grid of this size.")


class DraftPreview(Plan):
    """A plan that makes no sweeps: a job solves it whenever the draft has changed."""

    def __init__(self, editing: Editing, on_solved: Callable[[], object]) -> None:
        self.editing, self._on_solved = editing, on_solved
        self._world: DraftWorld | None = None
        self.job: Job[None] | None = None
        self.answer = Answer(editing.draft)

    @property
    def world(self) -> DraftWorld:
        """Asking for it starts the solver, so many quick edits are solved once for each frame."""
        draft = self.editing.draft
        if self._world is None or self._world.draft is not draft:
            self._world, must_queue = DraftWorld(draft), _one_at_a_time.locked()
            if self.job:
                self.job.cancel()
            solve_it = partial(self._solve, self._world)
            self.job = Job(solve_it, "Solving", self._on_solved, _one_at_a_time)
            self.job.wait(0 if must_queue else WAIT_SECONDS)
        elif self.job:
            self.job.raise_if_failed()
        return self._world

    def _solve(self, draft_world: DraftWorld) -> None:
        self.answer = solve(draft_world)

    @property
    def solving(self) -> bool:
        """Until it has finished, the numbers are those of an earlier draft."""
        answer = self.answer
        return answer.draft is not self.editing.draft or (answer.v is None and not answer.problem)

    @property
    def options(self) -> Mapping[str, object]:  # type: ignore[override]
        return self.editing.draft.options

    @property
    def in_use(self) -> tuple[Option, ...]:
        return OPTIONS

    def change(self, **options: object) -> None:
        self.editing.change(self.editing.draft.with_options(read_options(options, OPTIONS)))

    def _read(self, states: Ints) -> tuple[Floats, Floats]:
        """V* and Q*, which are NaN where they are not known."""
        world, answer = self.world, self.answer
        if answer.v is None or answer.q is None or answer.draft.shape != world.draft.shape:
            return np.full(len(states), np.nan), np.full((len(states), world.width), np.nan)
        possible = legal(world.action_counts[states], world.width)
        return answer.v[states], np.where(possible, answer.q[states], np.nan)

    @property
    def readouts(self) -> Mapping[str, Readout]:
        return {
            "q": Readout("Q", "Q*", Scale.SIGNED, lambda s: self._read(s)[1]),
            "values": Readout(
                "V", "V* and the best actions", Scale.SIGNED, lambda s: self._read(s)[0]
            ),
        }

    def greedy(self, states: Ints) -> Bools:
        q = self._read(states)[1]
        return best_actions(np.where(np.isfinite(q), q, np.nan))
