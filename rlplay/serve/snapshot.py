"""The state of the lecturer's run, from which each guest paints a screen of their own.

Snapshots are pickles, so they go only one way: from the host to guests.
"""

import pickle
import time
from dataclasses import replace
from typing import Any, NamedTuple

from rlplay.core.options import Values
from rlplay.core.state import Snapshot, restore, view_state
from rlplay.lab.history import LastStep
from rlplay.lab.level import Level
from rlplay.lab.run import Run
from rlplay.lab.session import Session, recipe, start
from rlplay.tui.scene import Scene

# The fields of a Scene that are shared. `asked` and `taught` hide the true values.
SHARED_FIELDS = (
    "view",
    "cursor",
    "action",
    "revealed",
    "zoom",
    "measure",
    "describing",
    "asked",
    "taught",
    "wanted",
)
CATCH_UP_SECONDS = 0.02


class LectureSnapshot(NamedTuple):
    recipe: bytes  # the pickled arguments of `start`; they are unpickled only when they change
    steps: int
    last: LastStep | None
    state: Snapshot | None
    view_settings: dict[str, Any]
    running: bool
    speed: float

    def begin(self) -> Session:
        return start(*pickle.loads(self.recipe))

    def apply_to(self, session: Session) -> None:
        """Bring a session of the same recipe to this state. A plan may need several calls."""
        if isinstance(session, Run) and self.state:
            restore(session.run_state, self.state)
            session.last = self.last
            return
        deadline = time.perf_counter() + CATCH_UP_SECONDS
        while session.steps != self.steps and time.perf_counter() < deadline:
            if session.steps < self.steps:
                session.step()
            else:
                session.back()

    def apply_view(self, scene: Scene) -> None:
        vars(scene).update(self.view_settings)
        scene.only_wanted = scene.taught  # another panel might show what the lesson hides


def _pickle_recipe(level: Level, agent: str, seed: int, options: Values) -> bytes:
    bare = replace(level)  # without the world and the solution that it has cached
    return pickle.dumps((bare, agent, seed, options), protocol=5)  # keeps arrays read-only


class SnapshotTaker:
    """Takes snapshots, and pickles the recipe again only when it has changed."""

    def __init__(self) -> None:
        self._arguments: tuple[object, ...] = ()
        self._recipe = b""

    def take(self, scene: Scene, running: bool, speed: float) -> LectureSnapshot:
        session, run = scene.session, scene.run
        if (arguments := recipe(session)) != self._arguments:
            self._arguments, self._recipe = arguments, _pickle_recipe(*arguments)
        last, state = (run.last, view_state(run.run_state)) if run else (None, None)
        view_settings = {name: getattr(scene, name) for name in SHARED_FIELDS}
        return LectureSnapshot(
            self._recipe, session.steps, last, state, view_settings, running, speed
        )
