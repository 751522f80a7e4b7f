"""A Gymnasium environment with no model that can be trusted, so that its steps are simulated."""

import random
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from rlplay.core.arrays import Floats, Ints, read_only
from rlplay.core.errors import InputError
from rlplay.core.features import Features, fixed_features
from rlplay.core.mdp import Mdp
from rlplay.core.picture import Axis, Point
from rlplay.core.step import Step
from rlplay.core.world import Offer
from rlplay.worlds.gym_simulation import Connection, GymSimulation
from rlplay.worlds.gym_source import Maker, reported
from rlplay.worlds.gym_spaces import Counted, Reader, Rows, list_actions
from rlplay.worlds.simulated import Simulated

SURVEY_STEPS = 500
# What Gymnasium's manual calls the numbers of an observation, and the actions.
NAMES = {
    "CartPoleEnv": ("position,speed,angle,turning speed", "←,→"),
    "MountainCarEnv": ("position,speed", "←,none,→"),
    "AcrobotEnv": ("cos θ1,sin θ1,cos θ2,sin θ2,speed 1,speed 2", "←,none,→"),
    "BlackjackEnv": ("your sum,dealer's card,usable ace", "stick,hit"),
    "TaxiEnv": ("state", "↓,↑,→,←,pick up,drop off"),
}


class Survey(NamedTuple):
    """What its spaces say of an environment, and what a little random play shows."""

    connection: Connection
    axes: tuple[Axis, ...]
    action_names: tuple[str, ...]
    symbols: tuple[str, ...]
    reward_size: float
    repeats: bool  # whether the same seed and actions give the same episode
    has_table: bool  # a model P, which its steps do not follow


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
        return Survey(
            connection,
            read.axes(names if keeps_names else (), first[:, 1:]),
            tuple(actions),
            tuple(symbols if keeps_symbols else actions),
            reward_size=float(np.abs(first[:, 0]).max()) or 1.0,
            repeats=np.array_equal(first, second),
            has_table=hasattr(inner, "P"),
        )


class GymWorld(Simulated):
    """Its observations are real numbers, or too many to count. Only a network can read them."""

    suggested_agent = "dqn"
    has_stable_states = False

    def __init__(self, found: Survey) -> None:
        self.found, self.reward_size = found, found.reward_size
        self.numbering = self._new_numbering()
        self.simulation = GymSimulation(found.connection, self.numbering, len(found.axes))
        self._action_counts = read_only(np.full(self.numbering.size, self.width))
        self.states = np.arange(self.numbering.size if self.has_stable_states else 0)

    def _new_numbering(self) -> Any:
        return Rows.over(self.found.axes)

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

    def is_sound(self, s: int) -> bool:
        return self.simulation.is_sound()

    def picture(self, s: int) -> Point:
        return Point(self.found.axes, self.numbering.points[s].tolist())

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

    def _new_numbering(self) -> Counted:
        ranges = self.found.connection.read.ranges or ()
        return Counted(tuple(values[0] for values in ranges), tuple(map(len, ranges)))

    @property
    def offers(self) -> set[Offer]:
        return set(Offer) - {Offer.MODEL}

    @cached_property
    def features(self) -> Features:
        axes = list(np.unravel_index(self.states, self.numbering.shape))
        return fixed_features([self.one_hot()], (len(self.states), self.width), axes, "one-hot")

    def observations(self) -> NDArray[Any]:
        return self.features.inputs()

    def picture(self, s: int) -> Point:
        return Point(self.found.axes, [int(x) for x in self.name(s).split(",")])


def gym_world(found: Survey) -> GymWorld:
    return (CountedGymWorld if found.connection.read.ranges else GymWorld)(found)
