"""The base of a world whose state is a few real numbers. See docs/adding-a-world.md."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from rlplay.core.arrays import Floats, Ints, read_only
from rlplay.core.features import Features
from rlplay.core.options import Number, Values
from rlplay.core.picture import Axis, Point
from rlplay.core.rng import Rng
from rlplay.core.state import Stateful
from rlplay.core.step import Step
from rlplay.core.world import ARROWS, direction_named
from rlplay.worlds.real_states import Bins, Tiles, most_bins
from rlplay.worlds.simulated import Simulated

__all__ = ["Axis", "RealValued"]

USUAL_BINS = 12
BINS_ABOUT = (
    "A learner with a table cuts each number of the state into this many equal bins. After a "
    "change, it must learn most bins again."
)


class Simulation(Stateful):
    """Holds the state, and runs the world's `reset` and `move` as plain Python."""

    not_state = ("world",)

    def __init__(self, world: "RealValued", numbering: Bins | Tiles) -> None:
        self.world, self.numbering = world, numbering
        self.now = np.zeros(len(world.axes))
        self.mark_as_built()

    def _arrive(self, state: Sequence[float]) -> int:
        self.now[:] = state
        return self.numbering.number(state)

    def start(self, rng: Rng) -> int:
        return self._arrive(self.world.reset(rng))

    def step(self, s: int, a: int, rng: Rng) -> Step:
        world = self.world
        state, reward, done = world.move(tuple(self.now.tolist()), world.action_names[a], rng)
        return Step(s, a, float(reward), self._arrive(state), bool(done), 0)


class RealValued(Simulated):
    axes: ClassVar[tuple[Axis, ...]]
    action_names: ClassVar[tuple[str, ...]]
    suggested_options = {"epsilon": 0.1}

    @abstractmethod
    def reset(self, rng: Rng) -> Sequence[float]:
        """The first state of an episode."""

    @abstractmethod
    def move(
        self, state: tuple[float, ...], action: str, rng: Rng
    ) -> tuple[Sequence[float], float, bool]:
        """The next state, the reward, and whether that state is terminal."""

    def __init_subclass__(cls) -> None:
        """Adds the option `bins`, whose limit depends on the number of axes."""
        most = most_bins(len(cls.axes))
        presets = tuple(n for n in (2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64) if n <= most)
        usual = min(USUAL_BINS, most)
        bins = Number("bins", BINS_ABOUT, usual, presets, low=1, high=most, whole=True)
        cls.options = (*(option for option in cls.options if option.name != bins.name), bins)
        cls.views = ("values", "policy", "visits") if len(cls.axes) == 2 else Simulated.views

    def __init__(self, option_values: Values, tabular: bool = False) -> None:
        self.option_values, self.has_stable_states = option_values, tabular
        self._numbering = Bins(self.axes, option_values["bins"]) if tabular else self._tiles
        self._simulation = Simulation(self, self._numbering)
        self._action_counts = read_only(np.full(self._numbering.size, self.width))
        self.states = self._numbering.all.ravel() if tabular else np.zeros(0, np.int64)

    def opened(self, tabular: bool) -> Self:
        return type(self)(self.option_values, tabular)

    @property
    def dynamics(self) -> Simulation:
        return self._simulation

    @property
    def action_counts(self) -> Ints:
        return self._action_counts

    @property
    def width(self) -> int:
        return len(self.action_names)

    @cached_property
    def _tiles(self) -> Tiles:
        return Tiles(self.axes, [self.symbol(0, a) for a in range(self.width)])

    @cached_property
    def features(self) -> Features:
        return self._tiles.features()

    def gym_observation(self, s: int) -> tuple[Floats, Floats, Floats]:
        low, high = np.array([(axis.low, axis.high) for axis in self.axes], float).T
        return self._simulation.now.clip(low, high), low, high

    def is_sound(self, s: int) -> bool:
        is_finite = bool(np.isfinite(self._simulation.now).all())
        return is_finite and (self.has_stable_states or self._tiles.is_sound())

    def picture(self, s: int) -> Point:
        states = self._numbering.all if len(self.axes) == 2 else None
        return Point(self.axes, self._simulation.now.tolist(), states)

    def name(self, s: int) -> str:
        return self._numbering.name(s)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {self.name(s): s for s in self.states.tolist()}

    def find(self, name: str) -> int | None:
        return self._numbers.get(name)

    def actions(self, s: int) -> Sequence[str]:
        return self.action_names

    def symbol(self, s: int, a: int) -> str:
        way = direction_named(self.action_names[a])
        return self.action_names[a] if way is None else ARROWS[way]

    def narrate(self, step: Step) -> str:
        return f"led to {self.name(step.s2)}"
