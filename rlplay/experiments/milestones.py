"""Finds the important moments of a run, describes each, and says when learning has settled."""

import math
from typing import NamedTuple

import numpy as np

from rlplay.core.arrays import Floats
from rlplay.core.numbers import percent, plural, short
from rlplay.experiments.monitor import TRIAL_EPISODES, Measurement, Monitor
from rlplay.lab.run import Run
from rlplay.lab.run_stats import LAST_LENGTH, REWARDED, WINS

BEST, NEAR, GOOD = 1 - 1e-9, 0.98, 0.9  # levels of skill
CLEAR_GAIN = 0.15  # in skill: less is not worth a sentence
LASTING = 2  # measurements in a row
STEPS_PER_ACTION = 100  # roughly what it takes to learn a table
LEAST_USUAL_STEPS = 1500
WALLS_MOVED = "The walls have moved. The learner is not told."


class Milestone(NamedTuple):
    step: int
    text: str


def usual_steps(run: Run) -> int:
    """A first guess at how long learning will take, from the size of the world."""
    if not run.level.has_model:
        return run.world.usual_steps
    return max(LEAST_USUAL_STEPS, STEPS_PER_ACTION * int(run.world.action_counts.sum()))


def number_text(x: float) -> str:
    decimals = 0 if abs(x) >= 100 else 1 if abs(x) >= 10 else 2
    text = short(round(x, decimals))
    return f"+{text}" if x > 0 and text != "0" else text


def _steps(length: float) -> str:
    return plural(round(length), "step") if length >= 20 else f"{short(round(length, 1))} steps"


class Milestones:
    """For one run under one set of the level's options."""

    def __init__(self, monitor: Monitor) -> None:
        self.monitor, self.run, self.level = monitor, monitor.run, monitor.run.level
        self.found: list[Milestone] = []
        if change := self.level.last_change:
            self.found.append(Milestone(change, WALLS_MOVED))
        self.your_best: float | None = None  # a person's score
        self._passed: float | None = None  # the last such score that the learner passed
        self.usual_steps = usual_steps(self.run)
        self._first_step = self._improved_at = self._last_seen_step = self.run.steps
        self._best_skill = 0.0
        self._best_arm, self._growth = (
            -1,
            3,
        )  # the last best arm told of, and the next growth to tell
        self._described: Measurement | None = None  # the last one described, or else the first
        self._start_value: float | None = None  # V of the start, until that has risen
        self._has_gains = self._has_gains_before_end = self.run.world.winnable
        if self.level.has_model:
            mdp = self.run.world.mdp
            self._has_gains = bool((mdp.reward > 0).any())
            self._has_gains_before_end = bool(((mdp.reward > 0) & ~mdp.done).any())
        self._awaits_reward = not self._may_have_had_reward()
        self._first_start_value = self._value_at_start()

    def _may_have_had_reward(self) -> bool:
        clock = self.run.run_state.stats.clock
        world = self.run.world
        if world.natural_speed or (world.is_bandit and not world.has_model):
            # Its first reward, or its first ending, is no success.
            return True
        if not self._has_gains:
            return self.run.episodes > 0
        return bool(clock[REWARDED if self._has_gains_before_end else WINS])

    def _value_at_start(self) -> float:
        if not self.level.has_model:
            return math.nan
        return float(np.max(self.run.readouts["values"].read(self.run.world.mdp.starts)))

    @property
    def _noun(self) -> str:
        world = self.run.world
        if len(world.action_counts) == 1:
            return "action"
        return "route" if world.board(self.run.s) and self._ends_episodes else "policy"

    @property
    def _ends_episodes(self) -> bool:
        best = self.monitor.optimum
        return best is None or best.length < 0.99 * self.level.options["max_steps"]

    def advance(self, steps: int) -> bool:
        """Let the learner go on, but not past a milestone. Returns whether it met one."""
        run, monitor = self.run, self.monitor
        if run.steps != self._last_seen_step:  # something else has moved the run
            self.found = [milestone for milestone in self.found if milestone.step <= run.steps]
            self._awaits_reward = not self._may_have_had_reward()
        last_step, text = run.steps + steps, ""
        while run.steps < last_step and not text:
            chunk = monitor.steps_to_next(last_step - run.steps)
            if self._awaits_reward:  # stop at each step that may give one
                monitor.advance(1 if self._has_gains_before_end else chunk, episodes=1)
            else:
                monitor.advance(chunk)
            self._last_seen_step = run.steps
            text = self._passed_you() or self._news()
        if text:
            self.found.append(Milestone(run.steps, text))
        return bool(text)

    def _news(self) -> str:
        if self.run.level.stage > self.level.stage:
            return WALLS_MOVED
        return self._first_reward() or self._start_value_rose() or self._change()

    def _change(self) -> str:
        if self.run.world.is_bandit and not self.level.has_model:
            return self._new_best_arm()
        return self._error_grew() or self._improvement()

    def _new_best_arm(self) -> str:
        """Early on, and when two arms are close, it changes too often to tell of each time."""
        best, steps = int(self.run.world.true_means.argmax()), self.run.steps
        if best == self._best_arm or steps < 1.5 * (self.found[-1].step if self.found else 100):
            return ""
        self._best_arm = best
        arm, mean = self.run.world.symbol(0, best), self.run.world.true_means[0, best]
        return f"The arms have drifted: the best is now arm {arm}, at {number_text(mean)}."

    def _error_grew(self) -> str:
        now, why = self.monitor.latest, self.run.learner.why_unstable
        if not (why and now and now.error > self._growth * self.monitor.points[0].error > 0):
            return ""
        self._growth *= 10
        return f"V is wrong by {now.error:,.0f}, and diverges. {why}"

    def _chance_text(self, chances: Floats) -> str:
        a = int(np.argmax(self.run.world.best_if_alike))  # type: ignore[arg-type]
        return f"{self.run.world.symbol(self.run.s, a)} {percent(chances[a])} of the time"

    def _mix_text(self, now: Measurement) -> str:
        chances = self.run.learner.learned_policy(np.array([self.run.s]))[0]
        return f"It goes {self._chance_text(chances)}, and gets {now.total:.2f}."

    def _stays_above(self, total: float) -> bool:
        recent = self.monitor.points[-LASTING:]
        return len(recent) == LASTING and all(point.total > total for point in recent)

    def _passed_you(self) -> str:
        now, yours = self.monitor.latest, self.your_best
        if now is None or yours is None or yours == self._passed:
            return ""
        # It must be learning that did it, and not the luck of one measurement.
        if not self._stays_above(max(yours, self.monitor.points[0].total)):
            return ""
        self._passed, self._described = yours, now
        scores = number_text(yours), number_text(now.total)
        return "It has passed your best score of {}: its average is now {}.".format(*scores)

    def _first_reward(self) -> str:
        last = self.run.last
        if not (self._awaits_reward and last):
            return ""
        if not (last.step.r > 0 if self._has_gains else last.step.done):
            return ""
        self._awaits_reward = False
        if not self._has_gains:
            length = plural(int(self.run.run_state.stats.clock[LAST_LENGTH]), "step")
            return f"It reached the end for the first time, in an episode of {length}."
        if self._value_at_start() == self._first_start_value:
            self._start_value = self._first_start_value
        return f"It got its first positive reward, {number_text(last.step.r)}."

    def _start_value_rose(self) -> str:
        if self._start_value is None or (value := self._value_at_start()) <= self._start_value:
            return ""
        self._start_value = None
        now = "just above 0" if 0 < value < 0.001 else short(value, 2)
        return f"Value has spread back to the start, where V is now {now}."

    def _improvement(self) -> str:
        now = self.monitor.latest
        if now is None or math.isnan(now.skill):
            return ""
        if now.skill > self._best_skill + 0.01:
            self._best_skill, self._improved_at = now.skill, now.step
        before = self._described = self._described or now
        if self._awaits_reward or before.skill >= BEST:
            return ""
        if now.skill < min(BEST, before.skill + CLEAR_GAIN) or not self._gain_has_lasted(now.skill):
            return ""
        if now.skill < BEST and not self._looks_better(before, now):
            return ""
        self._described = now
        return self._describe_gain(before, now)

    def _looks_better(self, before: Measurement, now: Measurement) -> bool:
        """Skill is discounted, so it can rise although the return of a long episode does not."""
        best = self.monitor.optimum
        if best is None or not self.run.world.natural_speed:
            return True
        return now.total - before.total >= CLEAR_GAIN * abs(best.total)

    def _gain_has_lasted(self, skill: float) -> bool:
        """A gain that is lost at the next measurement was luck."""
        recent = self.monitor.points[-3:] if self.level.has_model else self.monitor.points[-1:]
        return all(point.skill >= skill - 0.01 for point in recent)

    def _describe_gain(self, before: Measurement, now: Measurement) -> str:
        if self.run.options.get("policy"):
            change = f"from {short(before.error, 2)} to {short(now.error, 2)}"
            return f"Its error in V has fallen {change}."
        if self.monitor.limit:
            return f"A better policy. {self._mix_text(now)}"
        if not self.level.has_model:
            return f"It plays better: it won {self._games(now)} without exploring."
        if now.skill >= BEST:
            return f"It has found the best {self._noun}: {self._result(now.total, now.length)}."
        better = f"A better {self._noun}"
        if now.total > before.total + 0.05 * abs(before.total) and self.level.measure != "length":
            old, new = number_text(before.total), number_text(now.total)
            if old != new:
                return f"{better}: its average return rose from {old} to {new}."
        if now.length < before.length:
            return f"{better}: {_steps(now.length)} on average, down from {before.length:,.0f}."
        return f"{better}: {self._result(now.total, now.length)}."

    @staticmethod
    def _games(point: Measurement) -> str:
        return f"{round(point.skill * TRIAL_EPISODES)} of {TRIAL_EPISODES} test games"

    def _result(self, total: float, length: float) -> str:
        if self.run.world.is_bandit:
            return f"an average reward of {number_text(total)}"
        return f"an average return of {number_text(total)} in {_steps(length)}"

    @property
    def is_near_best(self) -> bool:
        now = self.monitor.latest
        return now is not None and now.skill >= (NEAR if self.level.has_model else GOOD)

    @property
    def has_settled(self) -> bool:
        """It has been near the best for a while, or has long stopped getting better."""
        now, steps = self.monitor.latest, self.run.steps
        if now is None or steps - self._first_step < self.usual_steps / 5 or self.level.next_change:
            return False
        recent = (point for point in self.monitor.points if point.step >= now.step / 1.5)
        if self.is_near_best and all(point.skill >= GOOD for point in recent):
            return True
        wait_factor = 8 if now.skill >= GOOD else 50
        stuck = steps >= max(self.usual_steps, wait_factor * self._improved_at)
        return stuck and now.skill >= max(CLEAR_GAIN, self._best_skill - 0.05)

    def verdict(self) -> str:
        """How the learner now compares with the optimum. Empty until that is measured."""
        now, best = self.monitor.latest, self.monitor.optimum
        if now is None or now.step != self.run.steps:
            return ""
        if self.run.options.get("policy"):
            return f"Its values differ from the true ones by about {short(now.error, 2)}."
        if best and self.monitor.limit and (chances := self.run.world.best_if_alike) is not None:
            limit = f"the best is {self._chance_text(chances)}, for {best.total:.2f}"
            return f"{self._mix_text(now)} While the states look alike, {limit}."
        if not self.level.has_model and self.run.world.winnable:
            mean = f"with an average return of {number_text(now.total)}"
            return f"It won {self._games(now)}, {mean}. The optimum is not known here."
        ours = f"It gets {self._result(now.total, now.length)}."
        if not self.level.has_model and best is None:
            return f"{ours} The optimum is not known here."
        if best is None:
            return f"{ours} This world has no optimum."
        if now.skill >= BEST or (math.isclose(now.total, best.total) and math.isnan(now.skill)):
            return f"{ours} That is the optimum."
        if now.skill >= NEAR and now.total >= best.total - 2 * (1 - NEAR) * abs(best.total):
            return f"{ours} That is within {percent(max(0.01, 1 - now.skill))} of the optimum."
        in_steps = "" if self.run.world.is_bandit else f" in {_steps(best.length)}"
        # With a discount, a quicker policy can be the better one though it earns a little less.
        quicker = "faster: " if best.total <= now.total and best.length < now.length else ""
        return f"{ours} The optimum is {quicker}{number_text(best.total)}{in_steps}."
