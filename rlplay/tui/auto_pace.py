"""The default pace: slow at first, then faster and faster, and slow again at each milestone.

When learning has settled, the learner plays without exploring. The pace changes no result.
"""

import math
import time
from functools import partial
from typing import NamedTuple, cast

from rlplay.core.compiling import is_compiling
from rlplay.experiments.milestones import Milestones
from rlplay.experiments.score_milestones import milestones_of
from rlplay.lab.plan import Plan
from rlplay.lab.run import Run
from rlplay.lab.trial import Trial
from rlplay.planning.planners import Sweep
from rlplay.tui.scene import Scene

FIRST_STEPS, READING_SPEED = 10, 5.0
RISING_SECONDS = 9  # from the first steps to as many as such a world usually takes
READABLE_SPEED = 15  # above this, the words of single steps cannot be read
MILESTONE_SPEED, MILESTONE_SECONDS = 2.0, 1.6
MOST_SLOWED_MILESTONES = 5  # later ones are shown without slowing down
LEAST_SWEEP_SPEED = 2.0
# A trial lasts for whole episodes, if they are short enough.
TRIAL_SECONDS, LONGEST_TRIAL_SECONDS, EPISODE_END_SECONDS = 5, 15, 1.0
FASTEST_TRIAL = 25.0
FASTEST_IF_UNSOLVABLE = 200.0  # no exit can be reached, or there is no optimum
GROWTH_BETWEEN_TRIALS = 4  # in steps
LONGEST_WITHOUT_TRIAL = 40  # seconds of learning
ENOUGH_GOOD_TRIALS = 3  # in a row. After these, it only plays.
# In a world that moves, slow means its natural speed.
CLUMSY_SECONDS, MOVING_RISING_SECONDS, MOVING_TRIAL_SECONDS, PUSH_SECONDS = 4, 4, 15, 3
MOST_SLOWED_IF_MOVING = 2


class Training(NamedTuple):
    """How far to go at top speed before the learner only plays."""

    steps: int | None = None
    episodes: int | None = None


def rising_speed(steps: int, usual_steps: int, seconds: float = RISING_SECONDS) -> float:
    """In proportion to the steps taken, so that each second multiplies them by the same number."""
    growth = math.log(usual_steps / FIRST_STEPS) / seconds
    return READING_SPEED if steps < FIRST_STEPS else max(READING_SPEED, growth * steps)


def _sweep_speed(last: Sweep) -> float:
    """Each round of policy iteration starts slowly again, so that its policy can be seen."""
    return max(LEAST_SWEEP_SPEED, last.k - last.improved_at if last.improved_at else last.k / 2)


class AutoPace:
    def __init__(self, scene: Scene) -> None:
        self.scene, self.worker = scene, scene.worker
        self.training: Training | None = None
        self.chosen_speed = 0.0  # for a trial, if the person chose one
        self._milestones: Milestones | None = None
        self._slow_until = self._show_text_until = 0.0
        self._seconds = 0.0  # of the present trial, or of the learning since the last
        self._advanced_at = 0.0
        self._trial_step = self._good_trials = 0
        self._is_checking = False  # it waits for a measurement, before a trial

    def milestones(self, run: Run) -> Milestones:
        if self._milestones is None or self._milestones.level is not run.level:
            self._milestones, self._good_trials = milestones_of(self.scene.monitor), 0
        self._milestones.your_best = self.scene.your_best
        return self._milestones

    @property
    def speed(self) -> float:
        run, trial = self.scene.run, self.scene.trial
        if self.training:
            return math.inf
        if not run:
            return _sweep_speed(cast(Plan, self.scene.session).last)
        if trial:
            return self._trial_speed(trial)
        if self._is_checking or time.monotonic() < self._slow_until:
            return run.world.natural_speed or MILESTONE_SPEED
        speed = self._learning_speed(run)
        return min(speed, FASTEST_IF_UNSOLVABLE) if self.scene.true_values.problem else speed

    def _learning_speed(self, run: Run) -> float:
        usual_steps, natural = self.milestones(run).usual_steps, run.world.natural_speed
        if not natural:
            return rising_speed(run.steps, usual_steps)
        # Until it is compiled, it could not learn much, and would only delay the compiler.
        if run.steps < CLUMSY_SECONDS * natural or (is_compiling() and not run.level.has_model):
            return natural
        return max(natural, rising_speed(run.steps, usual_steps, MOVING_RISING_SECONDS))

    def show_push(self) -> None:
        """Slow down, or let the trial go on, so that what follows can be seen."""
        self._slow_until = time.monotonic() + PUSH_SECONDS
        self._seconds = 0.0

    @property
    def is_too_fast_to_read(self) -> bool:
        run = self.scene.run
        if not run:
            return False
        return bool(run.world.natural_speed) or self._learning_speed(run) > READABLE_SPEED

    @property
    def milestone_text(self) -> str:
        """The sentence of a milestone that has just been met."""
        found = self._milestones.found if self._milestones else []
        return found[-1].text if found and time.monotonic() < self._show_text_until else ""

    @property
    def only_plays(self) -> bool:
        return self._good_trials >= ENOUGH_GOOD_TRIALS

    def _episode_length(self) -> float | None:
        """None if episodes only end at the step limit."""
        point = self.scene.monitor.latest
        ends = point and point.length < 0.9 * self.scene.session.level.options["max_steps"]
        return point.length if point and ends else None

    def _trial_speed(self, trial: Trial[Run]) -> float:
        if trial.last and trial.last.ended:
            return 1 / EPISODE_END_SECONDS
        if natural := trial.world.natural_speed:
            return self.chosen_speed or natural
        whole = (self._episode_length() or 0) / (0.6 * LONGEST_TRIAL_SECONDS)
        return self.chosen_speed or min(FASTEST_TRIAL, max(READING_SPEED, whole))

    def warm_up(self) -> None:
        self.scene.warm_up()

    def advance(self, steps: int) -> bool:
        now = time.monotonic()
        self._seconds += min(now - self._advanced_at, EPISODE_END_SECONDS)  # a pause does not count
        self._advanced_at = now
        run, trial = self.scene.run, self.scene.trial
        if not run:
            return self._sweep(steps)
        if self.training:
            self.worker.do(partial(self._train, run, self.training, steps))
        elif trial:
            self.worker.do(partial(self._play, trial, steps))
        elif self._is_checking:
            self.worker.do(partial(self._check, run))
        else:
            self.worker.do(partial(self._learn, run, steps))
        return True

    def _sweep(self, sweeps: int) -> bool:
        left = math.inf
        if self.training and self.training.steps is not None:
            left = self.training.steps - self.scene.session.steps
        more = self.scene.advance(int(min(sweeps, left))) and left > sweeps
        self.training = self.training if more else None
        return more

    def _train(self, run: Run, training: Training, steps: int) -> None:
        steps = steps if training.steps is None else min(steps, training.steps - run.steps)
        episodes = None if training.episodes is None else training.episodes - run.episodes
        if steps > 0 and (episodes is None or episodes > 0):
            self.scene.monitor.advance(steps, episodes)
        else:
            self.training = None
            self._begin_trial(run)
            self._good_trials = ENOUGH_GOOD_TRIALS

    def _learn(self, run: Run, steps: int) -> None:
        milestones, is_moving = self.milestones(run), bool(run.world.natural_speed)
        if is_moving:
            self.warm_up()
        if milestones.advance(steps):
            self._show_text_until = time.monotonic() + 2 * MILESTONE_SECONDS
            most = MOST_SLOWED_IF_MOVING if is_moving else MOST_SLOWED_MILESTONES
            if run.steps >= FIRST_STEPS and len(milestones.found) <= most:
                self._slow_until = time.monotonic() + MILESTONE_SECONDS
        elif time.monotonic() > self._slow_until and self.scene.monitor.possible:
            grown = run.steps >= GROWTH_BETWEEN_TRIALS * self._trial_step
            due = grown or run.steps < self._trial_step
            longest = LONGEST_WITHOUT_TRIAL * (2 if is_moving else 1)
            is_ready = due and milestones.has_settled
            if is_ready and is_moving:
                self._is_checking = True
            elif is_ready or self._seconds > longest:
                self._begin_trial(run)

    def _check(self, run: Run) -> None:
        """A network changes so fast that it may have got worse since it was last measured."""
        monitor = self.scene.monitor
        monitor.update(now=True)
        if not monitor.possible or (monitor.latest and monitor.latest.step == run.steps):
            self._is_checking = False
            if self.milestones(run).has_settled:
                self._begin_trial(run)

    def _begin_trial(self, run: Run) -> None:
        near_best = self.milestones(run).is_near_best
        self._good_trials = self._good_trials + 1 if near_best else 0
        self._trial_step, self._seconds, self._show_text_until = run.steps, 0.0, 0.0
        self.scene.monitor.update(now=True)
        self.scene.begin_trial(Trial(run, run.seed + run.steps))

    def _play(self, trial: Trial[Run], steps: int) -> None:
        self.scene.monitor.update(now=True)
        between_episodes = (trial.last and trial.last.ended) or self._episode_length() is None
        limit = TRIAL_SECONDS if between_episodes else LONGEST_TRIAL_SECONDS
        if trial.world.natural_speed:
            limit = MOVING_TRIAL_SECONDS * (1 if between_episodes else 2)
        if self._seconds > limit and not self.only_plays:
            self.scene.end_trial()
            self._seconds = 0.0
        else:
            trial.advance(steps if trial.world.natural_speed else 1, episodes=1)
