"""Play on a copy of a run's world, by its learner or by a person. The run is not touched."""

from collections.abc import Iterable
from copy import copy
from functools import cached_property
from typing import Generic, TypeVar

from rlplay.core import progress
from rlplay.core.learner import AGENT_STREAM, Learner
from rlplay.core.rng import stream
from rlplay.core.state import move_state
from rlplay.lab.engine import Engine
from rlplay.lab.history import History, HumanMove
from rlplay.lab.loop import start_episode
from rlplay.lab.run_stats import WINS

R = TypeVar("R", bound=Engine)


class Trial(Engine, Generic[R]):
    """The learner plays without exploring."""

    learner_plays = True
    walls_move = False

    def __init__(self, run: R, seed: int) -> None:
        self._run = run
        super().__init__(run.settings, seed)
        move_state(run.run_state.world, self.run_state.world)
        if self.learner_plays:
            self.learner.stop_exploring()
        move_state(stream(seed, AGENT_STREAM), self.learner.rng)
        self.run_state = self.run_state._replace(is_learning=False)
        self.goes_back, self.wait_for_compiler = False, run.wait_for_compiler
        start_episode(self.run_state)

    def _new_learner(self) -> Learner:
        learned = self._run.learner
        spec = self.settings.agent_spec(self.world, self._run.seed)
        if not learned.only_for_learning:
            return learned.rebuilt(spec)
        learner = learned.build(spec)
        move_state(learned, learner, left_out=learned.only_for_learning)
        return learner

    def begin_history(self, played: Iterable[HumanMove] = ()) -> None:
        """With no checkpoint, which would copy the learner again."""
        self.history, self.played = History(), []

    @cached_property
    def _exploring_learner(self) -> Learner:
        return self._new_learner()

    @property
    def view(self) -> R:
        """For the screen: the run's learner, in the trial's present state."""
        view = copy(self._run)
        view.world, view.last, view.played = self.world, self.last, self.played
        view.history, view.latest_steps = self.history, self.latest_steps
        view.run_state = self.run_state._replace(learner=self._exploring_learner)
        return view

    def play(self, episodes: int) -> None:
        self.advance(
            episodes=episodes,
            progress=lambda: progress.report("Evaluating", self.episodes / episodes),
        )

    @property
    def mean_return(self) -> float:
        return float(self.run_state.stats.returns.sum()) / self.episodes

    @property
    def win_rate(self) -> float:
        return int(self.run_state.stats.clock[WINS]) / self.episodes


class Game(Trial[R]):
    """A person plays. Their moves would mislead an on-policy learner, and would be on its curve."""

    learner_plays = False

    def __init__(self, run: R, seed: int) -> None:
        super().__init__(run, seed)
        self._checkpoint()
