"""Milestones in a world that has a goal for the return, in place of an optimum."""

from rlplay.experiments.milestones import Milestones, number_text
from rlplay.experiments.monitor import Measurement, Monitor

CLEAR_SHARE = 0.2  # of the way from the first return to the goal: less is not worth a sentence


class ScoreMilestones(Milestones):
    def __init__(self, monitor: Monitor, goal: float) -> None:
        super().__init__(monitor)
        self.goal, self._has_met_goal = goal, False

    def _lasts(self, total: float) -> bool:
        return self._stays_above(total - 1e-9)

    def _doing(self, point: Measurement) -> str:
        if words := self.run.world.return_words:
            return words.format(number_text(abs(point.total)).lstrip("+"))
        return f"gets a return of {number_text(point.total)}"

    def _news(self) -> str:
        now = self.monitor.latest
        if now is None:
            return ""
        before = self._described = self._described or now
        first = self.monitor.points[0].total
        if not self._has_met_goal and self._lasts(self.goal):
            self._has_met_goal, self._described = True, now
            return f"It has reached the goal: it {self._doing(now)}."
        gain = CLEAR_SHARE * max(self.goal - first, before.total - first)
        if gain > 0 and self._lasts(before.total + gain):
            self._described = now
            return f"It plays better: it now {self._doing(now)}."
        return ""

    @property
    def is_near_best(self) -> bool:
        """It has reached the goal, and the person's best score."""
        return self._lasts(self.goal if self.your_best is None else max(self.goal, self.your_best))

    @property
    def has_settled(self) -> bool:
        return self.monitor.latest is not None and self._lasts(self.goal)

    def verdict(self) -> str:
        now = self.monitor.latest
        if now is None or now.step != self.run.steps:
            return ""
        rival = f"The goal is a return of {number_text(self.goal)}."
        if self.your_best is not None:
            rival = f"Your best score is {number_text(self.your_best)}."
        return f"On average it {self._doing(now)}. {rival}"


def milestones_of(monitor: Monitor) -> Milestones:
    world, max_steps = monitor.run.world, monitor.run.level.options["max_steps"]
    if world.goal_return is None or max_steps != world.level_defaults.get("max_steps", max_steps):
        return Milestones(monitor)
    return ScoreMilestones(monitor, world.goal_return)
