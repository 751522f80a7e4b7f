"""A Gymnasium environment with no model that can be trusted, so that its steps are simulated."""

import random
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple, Self, cast

import numpy as np
from numpy.typing import NDArray

from rlplay.core.arrays import Floats, Ints, read_only
from rlplay.core.errors import InputError
from rlplay.core.features import Features, fixed_features
from rlplay.core.mdp import Mdp
from rlplay.core.options import Values, defaults
from rlplay.core.picture import Axis, Drawing, Paint, Point, box
from rlplay.core.step import Step
from rlplay.core.world import Blueprint, Offer, World
from rlplay.worlds.cart_pole import CartPole
from rlplay.worlds.gym_simulation import Connection, GymSimulation
from rlplay.worlds.gym_source import Maker, reported
from rlplay.worlds.gym_spaces import NO_BOUND, Counted, Reader, Rows, list_actions
from rlplay.worlds.mountain_car import MountainCar
from rlplay.worlds.real_states import Bins, Tiles, new_bins, new_tiles
from rlplay.worlds.real_valued import BINS, RealValued, bins_option
from rlplay.worlds.simulated import Simulated

SURVEY_STEPS = 500
MOST_AXES = 8  # for bins and tiles
MOST_GAUGES, LEAST_IMAGE_SIDE = 10, 4
SHADES: tuple[Paint, ...] = ("night", "dark blue", "blue", "white")
# What Gymnasium's manual calls the numbers of an observation, and the actions.
NAMES = {
    "CartPoleEnv": ("position,speed,angle,spin", "←,→"),
    "MountainCarEnv": ("position,speed", "←,coast,→"),
    "AcrobotEnv": ("cos θ1,sin θ1,cos θ2,sin θ2,spin 1,spin 2", "←,none,→"),
    "BlackjackEnv": ("your sum,dealer's card,usable ace", "stick,hit"),
    "TaxiEnv": ("state", "↓,↑,→,←,pick up,drop off"),
}
# These lend their axes, their drawing, their pace and their learner.
BUILT_IN: dict[str, type[RealValued]] = {"CartPoleEnv": CartPole, "MountainCarEnv": MountainCar}


class Survey(NamedTuple):
    """What its spaces say of an environment, and what a little random play shows."""

    connection: Connection
    axes: tuple[Axis, ...]
    action_names: tuple[str, ...]
    symbols: tuple[str, ...]
    reward_size: float
    repeats: bool  # whether the same seed and actions give the same episode
    has_table: bool  # a model P, which its steps do not follow
    like: type[RealValued] | None  # the built-in world with the same states and actions
    goal_return: float | None
    max_steps: int


def _random_play(connection: Connection, env: Any, limit: int) -> Floats:
    """[step, the reward and then the observation]"""
    rng, age, rows = random.Random(0), 0, []
    for step in range(SURVEY_STEPS):
        if not age:
            rows.append(np.append(0, connection.reset(env, step)))
        state, reward, *ends = connection.step(env, rng.randrange(len(connection.actions)))
        rows.append(np.append(reward, state))
        age = 0 if any(ends) else (age + 1) % limit
    return np.array(rows)


def survey(maker: Maker, env: Any, limit: int) -> Survey:
    with reported(f"{maker.title} failed"):
        actions = list_actions(env.action_space, maker.title)
        read, inner = Reader(env.observation_space, maker.title), env.unwrapped
        connection = Connection(maker, read, tuple(actions.values()))
        first, second = (_random_play(connection, env, limit) for _ in range(2))
        names, symbols = (x.split(",") for x in NAMES.get(type(inner).__name__, ("", "")))
        is_named = type(inner).__module__.startswith("gymnasium.") and symbols != [""]
        keeps_names = is_named and env.observation_space == inner.observation_space
        keeps_symbols = is_named and env.action_space is inner.action_space
        like = BUILT_IN.get(type(inner).__name__) if keeps_names and keeps_symbols else None
        is_as_registered = env.spec is not None and not env.spec.additional_wrappers
        goal = like.goal_return if like else env.spec and env.spec.reward_threshold
        return Survey(
            connection,
            like.axes if like else read.axes(names if keeps_names else (), first[:, 1:]),
            tuple(actions),
            tuple(symbols if keeps_symbols else actions),
            reward_size=float(np.abs(first[:, 0]).max()) or 1.0,
            repeats=np.array_equal(first, second),
            has_table=hasattr(inner, "P"),
            like=like,
            goal_return=goal if is_as_registered else None,
            max_steps=limit,
        )


class GymWorld(Simulated):
    """Its observations are real numbers, or too many to count. Only a network can read them."""

    suggested_agent = "ppo"
    has_stable_states = False
    usual_steps = 50_000

    def __init__(self, found: Survey, numbering: Any = None) -> None:
        self.found, self.reward_size = found, found.reward_size
        self.numbering: Any = numbering or Rows.over(found.axes)
        self.simulation = GymSimulation(found.connection, self.numbering, len(found.axes))
        self._action_counts = read_only(np.full(self.numbering.size, self.width))
        self.states = np.zeros(0, np.int64)
        self.goal_return = found.goal_return
        self.level_defaults = {"max_steps": found.max_steps}  # type: ignore[misc]

    def opened(self, tabular: bool) -> Self:
        return type(self)(self.found)

    @property
    def mdp(self) -> Mdp:  # type: ignore[override]
        title = self.found.connection.maker.title
        why = (
            "has a rule or a wrapper that its model (P) leaves out"
            if self.found.has_table
            else "does not expose a model (P)"
        )
        raise InputError(
            f"{title} {why}, so it cannot be solved and has no known optimum. Let a learner play "
            f"it, such as {self.suggested_agent}."
        )

    @property
    def offers(self) -> set[Offer]:
        return {Offer.OBSERVATION}

    @property
    def dynamics(self) -> GymSimulation:
        return self.simulation

    @property
    def action_counts(self) -> Ints:
        return self._action_counts

    @property
    def width(self) -> int:
        return len(self.found.action_names)

    def observations(self) -> NDArray[Any]:
        return np.asarray(self.numbering.inputs)

    def gym_observation(self, s: int) -> tuple[Floats, Floats, Floats]:
        return self.simulation.now.copy(), *self.found.connection.read.bounds()

    def _numbers_of(self, s: int) -> Floats:
        return self.simulation.observation(s)

    def observe(self, s: int, is_present: bool) -> object:
        numbers = self.simulation.now if is_present else self._numbers_of(s)
        return self.found.connection.read.as_given(numbers)

    def is_sound(self, s: int) -> bool:
        return bool(self.numbering.is_sound() and self.simulation.is_sound())

    def picture(self, s: int) -> Point:
        numbers = self.simulation.observation(s)[:MOST_GAUGES]
        return Point(self.found.axes[:MOST_GAUGES], numbers.tolist())

    def drawing(self, s: int, last_action: int | None, total: float) -> Drawing | None:
        """An observation of [row, column] or [row, column, channel], in four shades."""
        shape = self.found.connection.read.space.shape or ()
        if len(shape) not in (2, 3) or min(shape[:2]) < LEAST_IMAGE_SIDE:
            return None
        light = self.simulation.observation(s).reshape(*shape[:2], -1).mean(axis=2)
        shades = np.rint((light - light.min()) / (np.ptp(light) or 1) * (len(SHADES) - 1))
        shapes = []
        for y, row in enumerate(shades[::-1].astype(int).tolist()):
            for shade, run in groupby(range(len(row)), row.__getitem__):
                columns = list(run)
                shapes.append(box(SHADES[shade], columns[0], y, columns[-1] + 1, y + 1))
        return Drawing((0, 0, light.shape[1], len(light)), shapes, background="grey")

    def name(self, s: int) -> str:
        return str(self.numbering.name(s))

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {self.name(s): s for s in self.states.tolist()}

    def find(self, name: str) -> int | None:
        return self._numbers.get(name)

    def actions(self, s: int) -> Sequence[str]:
        return self.found.action_names

    def symbol(self, s: int, a: int) -> str:
        return self.found.symbols[a]

    def narrate(self, step: Step) -> str:
        return f"led to {self.name(step.s2)}"


class CountedGymWorld(GymWorld):
    """Its observations are discrete, and few enough for a table."""

    suggested_agent = "q-learning"
    has_stable_states = True

    def __init__(self, found: Survey) -> None:
        ranges = found.connection.read.ranges or ()
        super().__init__(found, Counted(tuple(x[0] for x in ranges), tuple(map(len, ranges))))
        self.states = np.arange(self.numbering.size)

    @property
    def offers(self) -> set[Offer]:
        return set(Offer) - {Offer.MODEL}

    @cached_property
    def features(self) -> Features:
        axes = list(np.unravel_index(self.states, self.numbering.shape))
        return fixed_features([self.one_hot()], (len(self.states), self.width), axes, "one-hot")

    def observations(self) -> NDArray[Any]:
        return self.features.inputs()

    def _numbers_of(self, s: int) -> Floats:
        return np.array(self.name(s).split(","), float)

    def picture(self, s: int) -> Point:
        return Point(self.found.axes, [int(x) for x in self._numbers_of(s)])


class BinnedGymWorld(GymWorld):
    """Its observations are a few real numbers, so bins and tiles can cover them."""

    options = (bins_option(1),)
    suggested_options = {"epsilon": 0.1}

    def __init__(self, found: Survey, bins: int, numbering: Any = None) -> None:
        super().__init__(found, numbering or new_tiles(found.axes, len(found.symbols)))
        self.bins, self.has_stable_states = bins, isinstance(numbering, Bins)
        self.has_map = len(found.axes) == 2 and not isinstance(numbering, Rows)
        if self.has_stable_states:
            self.states = self.numbering.all.ravel()
        if self.has_map:
            self.views = ("values", "policy", "visits")
        if like := found.like:
            self.natural_speed, self.hand_speed = like.natural_speed, like.hand_speed
            self.action_without_key, self.usual_steps = like.action_without_key, like.usual_steps

    def opened(self, tabular: bool) -> Self:
        bins = new_bins(self.found.axes, self.bins) if tabular else None
        return type(self)(self.found, self.bins, bins)

    def opened_for_network(self) -> Self:
        """Tiles give the screen a map, but they cut off a number that leaves its axis."""
        axes, bounds = self.found.axes, self.found.connection.read.bounds()
        if len(axes) == 2 and np.abs(bounds).max() < NO_BOUND:
            return type(self)(self.found, self.bins, new_tiles(axes, self.width, tilings=0))
        return type(self)(self.found, self.bins, Rows.over(axes))

    @property
    def offers(self) -> set[Offer]:
        return set(Offer) - {Offer.MODEL, None if self.has_stable_states else Offer.STABLE_STATES}

    @cached_property
    def features(self) -> Features:
        return cast(Tiles, self.numbering).features(self.found.symbols)

    def picture(self, s: int) -> Point:
        point = super().picture(s)
        if not self.has_map:
            return point
        return point._replace(map=self.numbering.all, lit=self.numbering.lit(point.numbers))

    def _numbers_of(self, s: int) -> Floats:
        if isinstance(self.numbering, Rows):
            return super()._numbers_of(s)
        return np.asarray(self.numbering.point(s, self.simulation.now))

    def drawing(self, s: int, last_action: int | None, total: float) -> Drawing | None:
        if self.found.like is None:
            return None
        like = self.found.like({BINS: 1}, tabular=True)
        like.now[:] = self.simulation.observation(s)
        return like.drawing(s, last_action, total)


class GymBlueprint(Blueprint):
    def __init__(self, found: Survey) -> None:
        few = BinnedGymWorld if len(found.axes) <= MOST_AXES else GymWorld
        super().__init__(CountedGymWorld if found.connection.read.ranges else few)
        self.found = found

    @property
    def usual_options(self) -> Values:
        return defaults([bins_option(len(self.found.axes))] if self.world_class.options else [])

    def build(self, options: Values, seed: int) -> World:
        if self.world_class is not BinnedGymWorld:
            return cast(type[GymWorld], self.world_class)(self.found)
        bins_option(len(self.found.axes)).read(options[BINS])  # more axes allow fewer
        return BinnedGymWorld(self.found, options[BINS])
