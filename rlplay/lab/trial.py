"""A learner plays without exploring, on a copy of its world. Its own run is not touched."""

from copy import copy
from typing import Generic, TypeVar

from rlplay.core import progress
from rlplay.core.state import move_state
from rlplay.lab.engine import Engine
from rlplay.lab.loop import start_episode
from rlplay.lab.run_stats import WINS

R = TypeVar("R", bound=Engine)


class Trial(Engine, Generic[R]):
    def __init__(self, run: R, seed: int) -> None:
        super().__init__(run.settings, seed)
        move_state(run.run_state.world, self.run_state.world)
        spec = run.settings.agent_spec(self.world, run.seed)
        shown, playing = run.learner.rebuilt(spec), run.learner.rebuilt(spec)
        playing.stop_exploring()
        move_state(self.learner.rng, playing.rng)
        self.run_state = self.run_state._replace(learner=playing, is_learning=False)
        self.goes_back, self.wait_for_compiler = False, run.wait_for_compiler
        start_episode(self.run_state)
        # For the screen: the run's learner, in the trial's present state.
        self.view = copy(run)
        self.view.world, self.view.run_state = self.world, self.run_state._replace(learner=shown)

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
