"""One learner's answer to a log."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rlplay.core.agent import Sighting
from rlplay.core.equation import Equation
from rlplay.core.options import Values


class Worked(NamedTuple):
    """A transition of the log, and the updates that it caused."""

    episode: int
    transition: tuple[str, str, str, float]
    updates: list[Equation]


@dataclass(frozen=True)
class Learned:
    agent: str
    options: Values
    seed: int | None  # if the learner drew anything at random
    steps: int
    episodes: int
    values: dict[str, float | None]
    q: dict[str, dict[str, float | None]] | None
    sightings: dict[str, dict[str, list[tuple[str, Sighting]]]] | None = field(repr=False)
    working: list[Worked] = field(repr=False)
    sums: list[Equation] = field(repr=False)  # of a solved model

    @property
    def model(self) -> dict[str, dict[str, dict[str, float]]] | None:
        """T̂, as {state: {action: {next: probability}}}."""
        if self.sightings is None:
            return None
        model: dict[str, dict[str, dict[str, float]]] = {}
        for state, actions in self.sightings.items():
            for action, seen in actions.items():
                chances = model.setdefault(state, {}).setdefault(action, {})
                for after, sighting in seen:
                    chances[after] = chances.get(after, 0.0) + sighting.prob
        return model

    def report(self) -> dict[str, Any]:
        """What `rlplay learn --json` prints."""
        keys = ("agent", "options", "seed", "steps", "episodes", "values", "q", "model")
        report = {key: value for key in keys if (value := getattr(self, key)) is not None}
        updates = [equation._asdict() for step in self.working for equation in step.updates]
        updates += [equation._asdict() for equation in self.sums]
        return report | ({"updates": updates} if self.working else {})
