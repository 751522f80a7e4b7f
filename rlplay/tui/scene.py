"""All that the panels draw: a run or a plan, and how the person is looking at it."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import partial
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from rlplay.agents.linear import Linear
from rlplay.core.arrays import Bools, Floats
from rlplay.core.mdp import evenly
from rlplay.core.picture import Point
from rlplay.core.step import Step
from rlplay.core.world import World
from rlplay.experiments.monitor import Monitor
from rlplay.lab.plan import Plan
from rlplay.lab.recent import is_own
from rlplay.lab.run import Run
from rlplay.lab.session import Session
from rlplay.lab.trial import Game, Trial
from rlplay.tui.true_values import BackgroundSolver
from rlplay.tui.worker import Worker

LARGE_PAIRS = 20_000  # of states and actions; with fewer, no work needs a progress bar


def is_large(world: World) -> bool:
    return world.has_model and len(world.action_counts) * world.width > LARGE_PAIRS


def _ignore(*_: object) -> None:
    """For a click that means nothing on this screen."""


class Clicks(NamedTuple):
    """What the screen does when a part of a panel is clicked."""

    state: Callable[[int], object] = _ignore
    cell: Callable[[int], object] = _ignore
    action: Callable[[int], object] = _ignore
    view: Callable[[str], object] = _ignore
    feature: Callable[[str], object] = _ignore
    options: Callable[[], object] = _ignore
    run_or_pause: Callable[[], object] = _ignore  # space, on a screen that lies over this one


@dataclass
class Scene:
    session: Session
    view: str | None = None  # None: the most that fits
    cursor: int | None = None  # the state under inspection
    action: int = 0  # the one that enter takes, among those with no arrow key
    revealed: bool = False  # a bandit's true means
    taught: bool = False  # during a lesson, the panels show only what it has explained
    asked: bool = False  # a lesson waits for a prediction, so true values are hidden
    fog: Bools | None = None  # the cells, or states, that the person has not seen
    present: bool = True  # whether the agent is drawn
    ended: Run | None = None  # drawn in place of the run, while the end of an episode is shown
    zoom: str | None = None
    measure: str | None = None  # what the curve shows. None: what suits the level.
    describing: bool = False  # the level's description is shown in place of the last step
    summarising: bool = False  # steps go by too fast to read, so the milestones are shown
    exploring: bool = True  # False in the scene of a trial
    step_by_step: bool = False  # a person's game takes one step a key, and not real time
    clock_runs: bool = False  # a person's game is going on in real time
    your_best: float | None = None  # the person's best score, in a world that moves
    wanted: Sequence[str] = ("story",)  # the panels to keep beside the world, if room is short
    only_wanted: bool = False  # even if there is room for more
    trail: list[Step] = field(default_factory=list)  # the last few steps that were drawn
    clicks: Clicks = field(default_factory=Clicks)
    on_news: Callable[[], object] = lambda: None  # from another thread
    _true_values: BackgroundSolver | None = field(default=None, init=False)
    _monitor: Monitor | None = field(default=None, init=False)
    _trial: tuple[Trial[Run], object] | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        self.worker = Worker(threaded=self.own or (self.large and isinstance(self.session, Plan)))
        self.worker.on_done = self.on_news
        self.until_episode: int | None = None
        if self.run:
            self.run.wait_for_compiler = False

    def warm_up(self) -> None:
        if self.run and self.until_episode is None:
            self.run.warm_up()

    def advance(self, steps: int) -> bool:
        """Returns whether there is more to do."""
        session, until = self.session, self.until_episode
        if isinstance(session, Plan):
            self.worker.do(partial(session.sweep, steps))
            return not session.finished
        episodes = None if until is None else max(0, until - session.episodes)
        self.worker.do(partial(self.monitor.advance, steps, episodes))
        return until is None or session.episodes < until

    @property
    def monitor(self) -> Monitor:
        if self._monitor is None:
            assert self.run, "a planner has no learner to measure"
            self._monitor = Monitor(self.run, self.on_news)
        return self._monitor

    @property
    def _run_as_it_stands(self) -> object:
        return self.session.steps, self.session.options

    @property
    def trial(self) -> Trial[Run] | None:
        """Play without exploring, or a person's game. Any change to the run ends it."""
        if self._trial and self._trial[1] != self._run_as_it_stands:
            self.end_trial()
        return self._trial[0] if self._trial else None

    @property
    def game(self) -> Game[Run] | None:
        return trial if isinstance(trial := self.trial, Game) else None

    @property
    def push(self) -> int | None:
        """The direction of a push in the last second of the world's own time."""
        if not (run := self.trial or self.run):
            return None
        since = run.steps - self.world.natural_speed
        recent = takewhile(lambda event: event.step >= since, reversed(run.history.events))
        return next((event.push for event in recent if event.push), None)

    def begin_trial(self, trial: Trial[Run]) -> None:
        self._trial = trial, self._run_as_it_stands

    def end_trial(self) -> None:
        self._trial = None

    @property
    def acting(self) -> "Scene":
        """The scene whose agent is drawn: this one, or else its trial's."""
        if not (trial := self.trial):
            return self
        if not self.exploring:  # this is the trial's scene already
            return self
        _ = self.true_values  # so that the copy does not solve the world again
        scene = copy(self)
        scene.session, scene.exploring = trial.view, False
        scene._trial = trial, scene._run_as_it_stands
        return scene

    @property
    def pictured(self) -> "Scene":
        """The scene that the picture of the world shows."""
        if not self.ended:
            return self.acting
        scene = copy(self)
        scene.session = self.ended
        return scene

    @property
    def own(self) -> bool:
        """Whether the agent is a user's code."""
        return is_own(self.session)

    @property
    def large(self) -> bool:
        return is_large(self.world)

    @property
    def can_inspect(self) -> bool:
        """Whether the picture has a place for each state."""
        world = self.world
        if world.has_model or not world.has_stable_states:
            return world.has_model
        picture = world.picture(self.focus)
        return isinstance(picture, Point) and picture.map is not None

    @property
    def linear(self) -> Linear | None:
        return self.run.linear if self.run else None

    @property
    def own_weights(self) -> dict[object, float] | None:
        return getattr(self.run.learner, "weights", None) if self.run and self.own else None

    def chances(self, s: int) -> Floats | None:
        """How likely the agent is to take each action of s next."""
        if self.run and not self.exploring:
            return np.asarray(
                evenly(self.run.greedy(np.array([s])))[0, : self.world.action_counts[s]]
            )
        return self.run.chances(s) if self.run else None

    @property
    def world(self) -> World:
        return self.session.world

    @property
    def run(self) -> Run | None:
        return self.session if isinstance(self.session, Run) else None

    @property
    def agent_at(self) -> int | None:
        if not (self.run and self.present):
            return None
        last = self.run.last
        at_end = not self.exploring and last and last.step.done and self.world.has_model
        return last.step.s2 if last and at_end else self.run.s

    @property
    def focus(self) -> int:
        """The state whose numbers are shown."""
        if self.cursor is not None:
            return self.cursor
        return self.run.s if self.run else int(self.world.mdp.starts[0])

    @property
    def fixed_policy(self) -> str | None:
        return self.session.options.get("policy")

    @property
    def true_values(self) -> BackgroundSolver:
        level, policy, true_values = self.session.level, self.fixed_policy, self._true_values
        if true_values is None or (true_values.level, true_values.policy) != (level, policy):
            if true_values:
                true_values.job.cancel()
            self._true_values = true_values = BackgroundSolver(level, policy, self.on_news)
        true_values.job.raise_if_failed()
        return true_values

    @property
    def true_v(self) -> Floats | None:
        return None if self.asked else self.true_values.v

    def stop_solving(self) -> None:
        if self._true_values:
            self._true_values.job.cancel()
            self._true_values = None
        if self._monitor:
            self._monitor.stop()

    @property
    def offered(self) -> list[int]:
        """The actions of the agent's state that no arrow takes."""
        s = self.agent_at
        actions = () if s is None else range(len(self.world.actions(s)))
        return [a for a in actions if s is not None and self.world.direction(s, a) is None]

    @property
    def selected(self) -> int | None:
        offered = self.offered
        return offered[self.action % len(offered)] if offered else None
