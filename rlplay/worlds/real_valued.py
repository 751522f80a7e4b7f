"""The base of a world whose state is a few real numbers. See docs/adding-a-world.md."""

from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar, Protocol, Self

import numpy as np

from rlplay.core.arrays import Floats, Ints, read_only
from rlplay.core.features import Features
from rlplay.core.options import Number, Values
from rlplay.core.picture import Axis, Point
from rlplay.core.rng import Rng
from rlplay.core.state import Stateful
from rlplay.core.step import Step
from rlplay.core.world import ARROWS, direction_named
from rlplay.worlds.real_states import (
    TILINGS,
    Bins,
    Tiles,
    most_bins,
    new_bins,
    new_tiles,
)
from rlplay.worlds.simulated import Simulated

__all__ = ["Axis", "Outcome", "RealValued"]

Outcome = tuple[Sequence[float], float, bool]  # the next state, the reward, and whether it ends

PATH_STEPS = 500  # the latest, which are drawn
BINS, USUAL_BINS = "bins", 12
BINS_ABOUT = (
    "A learner with a table cuts each number of the state into this many equal bins. After a "
    "change, each new bin starts with the values of the old bin that holds its centre."
)


def bins_option(axes: int) -> Number:
    most = most_bins(axes)
    presets = tuple(n for n in (2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64) if n <= most)
    usual = min(USUAL_BINS, most)
    return Number(BINS, BINS_ABOUT, usual, presets, low=1, high=most, whole=True)


class Physics(Protocol):
    """A world's `reset` and `move`, where an action is its number. A NamedTuple is compiled."""

    def reset(self, rng: Rng) -> Sequence[float]: ...
    def move(self, state: Floats, a: int, rng: Rng) -> Outcome: ...


class PlainPhysics:
    def __init__(self, world: "RealValued") -> None:
        self.world = world

    def reset(self, rng: Rng) -> Sequence[float]:
        return self.world.reset(rng)

    def move(self, state: Floats, a: int, rng: Rng) -> Outcome:
        return self.world.move(tuple(state.tolist()), self.world.action_names[a], rng)


class Simulation(Stateful):
    """Holds the state, and with two axes the path of this episode."""

    not_state: ClassVar[tuple[str, ...]] = ("physics",)

    def __init__(self, physics: Physics, numbering: Bins | Tiles) -> None:
        self.physics, self.numbering = physics, numbering
        self.now, self.before = np.zeros((2, len(numbering.ranges)))
        self.path = np.zeros((PATH_STEPS if len(self.now) == 2 else 0, 2))  # filled in a circle
        self.visited = np.zeros(1, np.int64)  # states in this episode
        self.mark_as_built()

    def arrive(self, state: Sequence[float]) -> int:
        for i in range(len(self.now)):
            self.before[i], self.now[i] = self.now[i], state[i]
        if len(self.path):
            row = self.visited[0] % PATH_STEPS
            self.path[row, 0], self.path[row, 1] = state[0], state[1]
        self.visited[0] += 1
        return self.numbering.number(self.now)

    def start(self, rng: Rng) -> int:
        self.visited[0] = 0
        return self.arrive(self.physics.reset(rng))

    def step(self, s: int, a: int, rng: Rng) -> Step:
        state, reward, done = self.physics.move(self.now, a, rng)
        return Step(s, a, float(reward), self.arrive(state), bool(done), 0)


class CompiledSimulation(Simulation, compiles=True):
    not_state = ()


class RealValued(Simulated):
    """A subclass writes `reset` and `move`. To be compiled, it writes `physics` instead."""

    axes: ClassVar[tuple[Axis, ...]]
    action_names: ClassVar[tuple[str, ...]]
    stays_in_range: ClassVar[bool] = False  # whether no number ever leaves its axis
    suggested_options = {"epsilon": 0.1}

    def reset(self, rng: Rng) -> Sequence[float]:
        """The first state of an episode."""
        raise NotImplementedError

    def move(self, state: tuple[float, ...], action: str, rng: Rng) -> Outcome:
        raise NotImplementedError

    def physics(self) -> Physics:
        return PlainPhysics(self)

    def __init_subclass__(cls) -> None:
        """Adds the option `bins`, whose limit depends on the number of axes."""
        bins = bins_option(len(cls.axes))
        cls.options = (*(option for option in cls.options if option.name != bins.name), bins)
        cls.views = ("values", "policy", "visits") if len(cls.axes) == 2 else Simulated.views

    def __init__(
        self, option_values: Values, tabular: bool = False, tilings: int = TILINGS
    ) -> None:
        self.option_values, self.has_stable_states = option_values, tabular
        self._tilings = tilings
        self._numbering = new_bins(self.axes, option_values[BINS]) if tabular else self._tiles
        physics = self.physics()
        simulation = CompiledSimulation if isinstance(physics, tuple) else Simulation
        self._simulation = simulation(physics, self._numbering)
        self._action_counts = read_only(np.full(self._numbering.size, self.width))
        self.states = self._numbering.all.ravel() if tabular else np.zeros(0, np.int64)

    def opened(self, tabular: bool) -> Self:
        return type(self)(self.option_values, tabular)

    def opened_for_network(self) -> Self:
        return type(self)(self.option_values, tilings=0)

    @property
    def now(self) -> Floats:
        """The present state."""
        return self._simulation.now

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
        return new_tiles(self.axes, self.width, self._tilings)

    @cached_property
    def features(self) -> Features:
        return self._tiles.features(self.action_names)

    def gym_observation(self, s: int) -> tuple[Floats, Floats | float, Floats | float]:
        low, high = self._numbering.ranges.T if self.stays_in_range else (-np.inf, np.inf)
        return self.now.copy(), low, high

    def observe(self, s: int, is_present: bool) -> tuple[float, ...]:
        return tuple((self.now if is_present else self._numbering.point(s, self.now)).tolist())

    def is_sound(self, s: int) -> bool:
        simulation = self._simulation
        is_finite = all(
            np.isfinite(x).all() for x in (self.now, simulation.before, simulation.path)
        )
        return bool(is_finite and simulation.visited[0] > 0 and self._numbering.is_sound())

    def picture(self, s: int) -> Point:
        if len(self.axes) != 2:
            return Point(self.axes, self.now.tolist())
        visited, numbering = int(self._simulation.visited[0]), self._numbering
        rows = np.arange(max(0, visited - PATH_STEPS), visited) % PATH_STEPS
        path = [(x, y) for x, y in self._simulation.path[rows].tolist()]
        return Point(self.axes, self.now.tolist(), numbering.all, path, numbering.lit(self.now))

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
