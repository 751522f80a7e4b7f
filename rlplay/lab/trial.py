"""A learner plays without exploring, on a copy of its world. Its own run is not touched."""

from copy import copy
from dataclasses import replace
from typing import Generic, TypeVar

from rlplay.agents.follower import RANDOM, Frozen
from rlplay.core import progress
from rlplay.core.arrays import carry
from rlplay.lab.engine import Engine
from rlplay.lab.loop import start_episode
from rlplay.lab.run_stats import WINS, new_run_stats

R = TypeVar("R", bound=Engine)


class Trial(Engine, Generic[R]):
    def __init__(self, run: R, seed: int) -> None:
        super().__init__(run.settings, seed)
        learner = run.settings.learner
        carry(run.run_state.world, self.run_state.world)
        agent = learner.rebuild(run.run_state.agent, run.settings.brief(self.world, run.seed))
        self.run_state = self.run_state._replace(
            agent=Frozen(learner.exploiting(agent)), stats=new_run_stats()
        )
        self.settings = replace(run.settings, learner=replace(RANDOM, compiles=learner.compiles))
        self.goes_back, self.wait_for_compiler = False, run.wait_for_compiler
        start_episode(self.run_state)
        # For the screen: the run's learner, standing where the trial stands.
        self.view = copy(run)
        self.view.world, self.view.run_state = self.world, self.run_state._replace(agent=agent)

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
