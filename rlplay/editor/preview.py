"""A draft and its optimum, in the shape of a session, so that the playground's panels show it."""

import threading
from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np

from rlplay.core import progress
from rlplay.core.agent import Readout, Scale
from rlplay.core.arrays import Bools, Floats, Ints
from rlplay.core.board import Cell
from rlplay.core.errors import InputError
from rlplay.core.job import Job
from rlplay.core.mdp import best_actions, legal
from rlplay.core.options import Option, read_options
from rlplay.editor.draft import OPTIONS, Draft
from rlplay.editor.draft_file import level_of
from rlplay.editor.draft_world import DraftWorld
from rlplay.editor.editing import Editing
from rlplay.lab.plan import Plan

PATIENCE_SECONDS = 0.04  # a small grid is solved by then, so nothing flickers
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
    """A plan that makes no sweeps: it is solved in a thread whenever the draft has changed."""

    def __init__(self, editing: Editing, on_solved: Callable[[], object]) -> None:
        self.editing, self._on_solved = editing, on_solved
        self._sketch: DraftWorld | None = None
        self.job: Job[None] | None = None
        self.answer = Answer(editing.draft)

    @property
    def world(self) -> DraftWorld:
        """Asking for it starts the solver, so a burst of strokes is solved once for each frame."""
        draft = self.editing.draft
        if self._sketch is None or self._sketch.draft is not draft:
            self._sketch, behind = DraftWorld(draft), _one_at_a_time.locked()
            if self.job:
                self.job.unwanted = True
            self.job = Job(partial(self._solve, self._sketch), "Solving")
            self.job.over.wait(0 if behind else PATIENCE_SECONDS)
        elif self.job and self.job.over.is_set():
            self.job.result()  # a fault there must not pass unseen
        return self._sketch

    def _solve(self, draft_world: DraftWorld) -> None:
        with _one_at_a_time:
            progress.report("Solving")  # where it stops, if the draft has changed again
            self.answer = solve(draft_world)
            self._on_solved()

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
