"""What one learner has learned from a log."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from rlplay.core.arrays import Floats
from rlplay.core.equation import Equation
from rlplay.core.learner import Learner
from rlplay.core.options import Values
from rlplay.logs.episode_log import EpisodeLog
from rlplay.logs.log_names import SEEN


class WorkedStep(NamedTuple):
    """A transition of the log, and the updates that it caused."""

    episode: int
    transition: tuple[str, str, str, float]
    updates: list[Equation]


class Outcome(NamedTuple):
    state: str
    action: str
    next: str
    times: int
    prob: float
    reward: float


@dataclass(frozen=True, eq=False)
class Learned:
    """A long log has millions of entries, so they get their names only when they are asked for."""

    learner: type[Learner] = field(repr=False)
    options: Values
    seed: int | None  # if the learner drew anything at random
    log: EpisodeLog = field(repr=False)
    v: Floats = field(repr=False)
    q_array: Floats | None = field(repr=False)
    has_model: bool = field(repr=False)
    working: list[WorkedStep] = field(repr=False)
    sums: list[Equation] = field(repr=False)  # of a solved model
    # The answer if a max counts only the actions seen in a state, where that is another answer.
    seen_only: "Learned | None" = field(default=None, repr=False)

    @property
    def agent(self) -> str:
        return self.learner.name

    @property
    def steps(self) -> int:
        return len(self.log.steps.s)

    @property
    def episodes(self) -> int:
        return int(self.log.steps.episode[-1])

    @cached_property
    def values(self) -> dict[str, float]:
        return dict(zip(self.log.names, self.v.tolist(), strict=True))

    def q_by_state(self) -> Iterator[tuple[str, dict[str, float]]]:
        if (q := self.q_array) is not None:
            for s, actions in self.log.acting():
                yield self.log.name(s), dict(zip(actions, q[s].tolist(), strict=False))

    @cached_property
    def q(self) -> dict[str, dict[str, float]] | None:
        return None if self.q_array is None else dict(self.q_by_state())

    def outcomes(self, most: int | None = None) -> Iterator[Outcome]:
        names = self.log.names
        columns = (part[:most].tolist() for part in self.log.counts)
        previous, actions = -1, []
        for s, a, s2, _, times, prob, reward in zip(*columns, strict=True):
            if s != previous:
                previous, actions = s, self.log.actions(s)
            yield Outcome(names[s], actions[a], names[s2], times, prob, reward)

    @cached_property
    def model(self) -> dict[str, dict[str, dict[str, float]]] | None:
        """T̂, as {state: {action: {next: probability}}}."""
        if not self.has_model:
            return None
        model: dict[str, dict[str, dict[str, float]]] = {
            self.log.name(s): {action: {} for action in actions} for s, actions in self.log.acting()
        }
        for outcome in self.outcomes():
            chances = model[outcome.state][outcome.action]
            chances[outcome.next] = chances.get(outcome.next, 0.0) + outcome.prob
        return model

    def report(self) -> dict[str, Any]:
        """What `rlplay learn --json` prints."""
        keys = ("agent", "options", "seed", "steps", "episodes", "values", "q", "model")
        report = {key: value for key in keys if (value := getattr(self, key)) is not None}
        report = {"input": self.log.summary(), **report}
        if self.q_array is not None:
            report["actions"] = list(self.log.shared) or SEEN
        if self.seen_only:
            report["seen_only"] = {"values": self.seen_only.values, "q": self.seen_only.q}
        if self.working:
            updates = [equation for step in self.working for equation in step.updates]
            report["updates"] = [equation._asdict() for equation in (*updates, *self.sums)]
        return report
