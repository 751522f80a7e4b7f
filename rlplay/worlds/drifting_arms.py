"""A bandit whose means take random walks: Exercise 2.5 of Sutton and Barto."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rlplay.core.arrays import Floats, Ints, read_only
from rlplay.core.errors import InputError
from rlplay.core.mdp import Mdp
from rlplay.core.options import Number, Values
from rlplay.core.picture import Arms
from rlplay.core.rng import Rng
from rlplay.core.step import Step
from rlplay.core.world import World

ARMS = tuple(str(arm) for arm in range(1, 11))
DRIFT = Number(
    "drift",
    "The standard deviation of the random change to each arm's mean, before each pull.",
    0.01,
    (0.0, 0.001, 0.003, 0.01, 0.03, 0.1),
    low=0,
    high=1000,
)


class Drift(NamedTuple):
    means: Floats  # [state, arm]
    sd: float

    def start(self, rng: Rng) -> int:
        for arm in range(self.means.shape[1]):
            self.means[0, arm] += self.sd * rng.normal()
        return 0

    def step(self, s: int, a: int, rng: Rng) -> Step:
        return Step(s, a, self.means[0, a] + rng.normal(), s, True, a)


class DriftingArms(World):
    kind = "drifting-arms"
    title = "Drifting arms"
    about = (
        "Ten arms start equal, and their means drift at random. A mean of all past rewards "
        "(α = 1/n) falls behind. A constant α follows the drift. Sutton and Barto, exercise 2.5."
    )
    options = (DRIFT,)
    level_defaults = {"episodes": 10_000, "measure": "best"}
    suggested_options = {"alpha": 0.1, "epsilon": 0.1}
    has_model = False
    has_one_state = is_bandit = True
    episode_word = "pull"
    views = ("arms",)
    usual_steps = 10_000

    def __init__(self, option_values: Values) -> None:
        self.option_values = option_values
        self.states, self.true_means = np.arange(1), np.zeros((1, len(ARMS)))

    def opened(self, tabular: bool) -> World:
        return DriftingArms(self.option_values)

    @property
    def mdp(self) -> Mdp:  # type: ignore[override]
        raise InputError("The arms drift, so there is no model to plan on. Let a learner play it.")

    @property
    def dynamics(self) -> Drift:
        return Drift(self.true_means, float(self.option_values["drift"]))

    @property
    def action_counts(self) -> Ints:
        return read_only(np.array([len(ARMS)]))

    @property
    def width(self) -> int:
        return len(ARMS)

    @property
    def most_outcomes(self) -> int:
        return len(ARMS)

    def name(self, s: int) -> str:
        return "bandit"

    def find(self, name: str) -> int | None:
        return 0 if name == "bandit" else None

    def actions(self, s: int) -> Sequence[str]:
        return ARMS

    def picture(self, s: int) -> Arms:
        return Arms()

    def narrate(self, step: Step) -> str:
        return "was pulled"
