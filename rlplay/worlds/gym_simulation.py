"""Steps a Gymnasium environment, and takes it back to an earlier step.

An environment cannot be copied or stored in general. So a run keeps the seed and the actions of its
episode, and a fresh environment plays those again.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from rlplay.core.arrays import Floats
from rlplay.core.errors import HaltError, InputError, printable
from rlplay.core.rng import Rng
from rlplay.core.state import Stateful
from rlplay.core.step import TRUNCATED, Step
from rlplay.worlds.gym_source import Maker, problem
from rlplay.worlds.gym_spaces import Reader

SEEDS = 2**31
DOES_NOT_REPEAT = "does not repeat an episode from the same seed and actions"


class Numbering(Protocol):
    @property
    def size(self) -> int: ...
    def number(self, state: Floats) -> int: ...
    def name(self, s: int) -> str: ...


class Connection(NamedTuple):
    """All that it takes to play an environment by numbers."""

    maker: Maker
    read: Reader
    actions: Sequence[Any]

    def reset(self, env: Any, seed: int) -> Floats:
        return self.read(env.reset(seed=seed)[0])

    def step(self, env: Any, a: int) -> tuple[Floats, float, bool, bool]:
        observation, reward, done, truncated, _ = env.step(self.actions[a])
        state = self.read(observation)
        if not math.isfinite(reward + state.sum()):
            raise ValueError("its reward or its observation is not a finite number")
        return state, float(reward), bool(done), bool(truncated)


class _Live:
    """`env` stands at the end of the episode. As a slot, it is left out of a saved run."""

    __slots__ = ("env",)
    env: Any


@dataclass
class Episode(_Live):
    seed: int
    actions: list[int]
    fault: str = ""  # why it cannot go on

    def __post_init__(self) -> None:
        self.env = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Episode, (self.seed, self.actions, self.fault)


class GymSimulation(Stateful):
    not_state = ("connection", "env")

    def __init__(self, connection: Connection, numbering: Numbering, numbers: int) -> None:
        self.connection, self.numbering = connection, numbering
        self.env: Any = None
        self.episode = Episode(0, [])
        self.now, self.before = np.zeros(numbers), np.zeros(numbers)
        self.latest = np.zeros(2, np.int64)  # the states that those two are
        self.mark_as_built()

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "env": None}

    def _arrive(self, state: Floats) -> int:
        self.before[:], self.now[:] = self.now, state
        s = int(self.numbering.number(self.now))
        self.latest[1], self.latest[0] = self.latest[0], s
        return s

    def observation(self, s: int) -> Floats:
        """The present one, unless s is the state before, such as the last of an episode."""
        return self.before if self.latest[0] != s == self.latest[1] else self.now

    def _failure(self, error: Exception) -> HaltError:
        self.episode.env = None
        self.episode.fault = f"{self.connection.maker.title} failed: {problem(error)}"
        return HaltError(self.episode.fault)

    def _own_env(self) -> Any:
        if self.env is None:
            self.env = self.connection.maker()
        return self.env

    def start(self, rng: Rng) -> int:
        if self.episode.env is not None and self.episode.env is not self.env:
            with suppress(Exception):  # another run's, whose wrappers may have learned a scale
                self.env = deepcopy(self.episode.env)
        env, self.episode = self._own_env(), Episode(rng.below(SEEDS), [])
        try:
            s = self._arrive(self.connection.reset(env, self.episode.seed))
        except Exception as error:
            raise self._failure(error) from error
        self.episode.env = env
        return s

    def replay(self) -> None:
        """Brings an environment to the end of the episode."""
        if self.episode.fault:
            raise HaltError(printable(str(self.episode.fault)))
        env, connection = self._own_env(), self.connection
        try:
            state, over = connection.reset(env, self.episode.seed), False
            for a in self.episode.actions:
                state, _, done, truncated = connection.step(env, a)
                if over := done or truncated:
                    break
        except Exception as error:
            raise self._failure(error) from error
        if over or not np.allclose(state, self.now):
            raise InputError(f"{connection.maker.title} {DOES_NOT_REPEAT}. Start a new run.")
        self.episode.env = env

    def step(self, s: int, a: int, rng: Rng) -> Step:
        if self.episode.env is None:
            self.replay()
        self.env = self.episode.env  # after a change of options, that of the earlier world
        try:
            state, reward, done, truncated = self.connection.step(self.env, a)
            s2 = self._arrive(state)
        except Exception as error:
            raise self._failure(error) from error
        self.episode.actions.append(int(a))
        return Step(s, a, reward, s2, done, TRUNCATED if truncated else 0)

    def is_sound(self) -> bool:
        episode, actions = self.episode, range(len(self.connection.actions))
        if self.python_state().keys() != {"episode"} or not isinstance(episode, Episode):
            return False
        if not (type(episode.actions) is list and all(a in actions for a in episode.actions)):
            return False
        self.replay()
        return bool(np.isfinite(self.before).all())
