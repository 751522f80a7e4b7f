"""Opens a Gymnasium environment that exposes its model, as the toy-text ones do."""

import random
from functools import cached_property
from typing import Any

import numpy as np

from rlplay.core.arrays import Ints
from rlplay.core.board import Board, Cell, Ride
from rlplay.core.step import Step
from rlplay.core.world import ARROWS
from rlplay.worlds.gym_source import import_gymnasium, reported
from rlplay.worlds.table import Row, Table

TRIAL_STEPS = 1000


class Gym(Table):
    """States and actions keep their numbers. An episode ends where a transition says so."""

    symbols: tuple[str, ...] = ()

    def __init__(self, env: Any) -> None:
        self.desc: Any = getattr(env, "desc", None)
        self.locs = getattr(env, "locs", ())
        rows = [
            Row(s, str(a), int(s2), prob, reward, bool(done))
            for s in range(len(env.P))
            for a in sorted(env.P[s])
            for prob, s2, reward, done in env.P[s][a]
        ]
        weights = getattr(env, "initial_state_distrib", None)
        if weights is None:  # the starts are not exposed, so see where it does start
            weights = np.bincount([env.reset(seed=seed)[0] for seed in range(1000)])
        starts = {int(s): float(weights[s]) for s in np.flatnonzero(weights)}
        super().__init__([str(s) for s in range(len(env.P))], rows, starts)
        self.winnable = bool((self.mdp.reward[self.mdp.done] > 0).any())

    def observe(self, s: int, is_present: bool) -> int:
        return s

    def symbol(self, s: int, a: int) -> str:
        return self.symbols[a] if self.symbols else super().symbol(s, a)

    def _board(
        self, shape: tuple[int, int], cells: Any, prizes: Any, states: Any, **more: Any
    ) -> Board:
        compass = tuple(map(self.symbols.index, ARROWS))
        return Board(shape, np.ravel(cells), np.ravel(prizes), states, compass, **more)


class FrozenLake(Gym):
    symbols = tuple("←↓→↑")

    @cached_property
    def _sources(self) -> Ints:
        """The state that each outcome starts from."""
        return np.repeat(self.states, np.diff(self.mdp.first[:: self.mdp.width]))

    def board(self, s: int) -> Board:
        letters = self.desc
        cells = np.where(np.isin(letters, [b"G", b"H"]), Cell.EXIT, Cell.FLOOR)
        prizes, entering = np.zeros(letters.size), self.mdp.done & (self.mdp.to != self._sources)
        prizes[self.mdp.to[entering]] = self.mdp.reward[entering]
        marks = dict.fromkeys(self.mdp.starts.tolist(), "S")
        icy = bool(self.mdp.prob.min() <= 0.5)
        return self._board(letters.shape, cells, prizes, self.states, marks=marks, icy=icy)


class CliffWalking(Gym):
    symbols = tuple("↑→↓←")

    def board(self, s: int) -> Board:
        cells, prizes = np.zeros(48, np.int64), np.full(48, -100.0)
        cells[37:47], cells[47], prizes[47] = Cell.CLIFF, Cell.EXIT, -1
        return self._board((4, 12), cells, prizes, self.states, marks={36: "S"})


class Taxi(Gym):
    """The grid shows the 25 states that differ from the present one only in where the taxi is."""

    symbols = (*"↓↑→←", "pick up", "drop off")
    PER_CELL, STOPS, ABOARD = 20, "RGYB", 4

    def cell(self, s: int) -> int:
        return s // self.PER_CELL

    def describe(self, s: int) -> str:
        passenger, goal = divmod(s % self.PER_CELL, 4)
        where = "aboard" if passenger == self.ABOARD else f"at {self.STOPS[passenger]}"
        return f"passenger {where}, bound for {self.STOPS[goal]}"

    def narrate(self, step: Step) -> str:
        return f"{super().narrate(step)} ({self.describe(step.s2)})"

    def board(self, s: int) -> Board:
        stops = [row * 5 + column for row, column in self.locs]
        passenger, goal = divmod(s % self.PER_CELL, 4)
        fences = np.flatnonzero(np.pad(self.desc[1:-1, 2:-1:2] == b"|", ((0, 0), (0, 1))))
        return self._board(
            (5, 5),
            np.zeros(25, np.int64),
            np.zeros(25),
            np.arange(25) * self.PER_CELL + s % self.PER_CELL,
            marks=dict(zip(stops, self.STOPS, strict=True)),
            ride=Ride(None if passenger == self.ABOARD else stops[passenger], stops[goal]),
            fences=frozenset(fences.tolist()),
        )


def _follows_its_model(env: Any, limit: int) -> bool:
    """A wrapper, or a rule in `step`, may make an environment differ from its P."""
    if getattr(env.unwrapped, "fickle_passenger", False):  # too rare for a short trial to meet
        return False
    model, rng, age = env.unwrapped.P, random.Random(0), 0
    s, _ = env.reset(seed=0)
    for _ in range(TRIAL_STEPS):
        if s not in range(len(model)):
            return False
        a = rng.choice(list(model[s]))
        s2, reward, done, cut_short, _ = env.step(a)
        listed = ((to, r, ends) for chance, to, r, ends in model[s][a] if chance)
        age = 0 if done else (age + 1) % limit
        if (s2, reward, done) not in listed or (cut_short and age):
            return False
        s = s2 if age else env.reset()[0]
    return True


def table_world(env: Any, limit: int) -> Gym | None:
    """None if it has no model that it follows."""
    discrete, inner = import_gymnasium().spaces.Discrete, env.unwrapped
    with reported(f"{type(inner).__name__} failed"):
        if not isinstance(getattr(inner, "P", None), dict | list):
            return None
        spaces = (env.observation_space, env.action_space)
        if not all(isinstance(space, discrete) and space.start == 0 for space in spaces):
            return None
        if env.action_space != inner.action_space or not _follows_its_model(env, limit):
            return None
        kinds = {f"{kind.__name__}Env": kind for kind in (FrozenLake, CliffWalking, Taxi)}
        return kinds.get(type(inner).__name__, Gym)(inner)
