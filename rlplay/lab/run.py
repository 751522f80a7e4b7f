"""A run: one learner on one level, from one seed, and what it has learned."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from rlplay.agents.follower import RANDOM, follow
from rlplay.core.agent import Readout
from rlplay.core.arrays import Bools, Floats, Ints
from rlplay.core.errors import InputError
from rlplay.core.mdp import evenly
from rlplay.core.options import Option, Values
from rlplay.core.world import World
from rlplay.lab import by_state, ledger
from rlplay.lab.by_state import ByState
from rlplay.lab.catalogue import Source, load
from rlplay.lab.engine import Engine
from rlplay.lab.level import Level
from rlplay.lab.settings import Settings, read_seed, settle
from rlplay.planning.optimum import evaluate
from rlplay.planning.undiscounted import NoOptimumError


class Run(Engine):
    """Step it by hand or let it learn. Its mappings are copies, which later steps do not change.

    >>> run = Run("cliff", agent="sarsa:alpha=0.5", seed=7)
    >>> run.step("north")
    >>> run.visits["A4"]["north"]
    1
    """

    def __init__(
        self, level: Source, agent: str | None = None, seed: int | None = None, **options: object
    ) -> None:
        seed = read_seed(seed)
        super().__init__(settle(load(level, seed), agent, options), seed)

    def __repr__(self) -> str:
        return f"<Run {self.agent} on {self.level.name}, seed {self.seed}, step {self.steps}>"

    @property
    def level(self) -> Level:
        return self.settings.level

    @property
    def world(self) -> World:
        return self.level.world

    @property
    def agent(self) -> str:
        return self.settings.learner.name

    @property
    def in_use(self) -> tuple[Option, ...]:
        return self.settings.in_use

    @property
    def options(self) -> Values:
        return {option.name: self.settings.values[option.name] for option in self.in_use}

    @property
    def state(self) -> str:
        return self.world.name(self.s)

    @property
    def curve(self) -> ledger.Curve:
        return ledger.curve(self.rig.ledger)

    @property
    def readouts(self) -> Mapping[str, Readout]:
        return self.settings.learner.readouts(self.rig.agent)

    def greedy(self, states: Ints) -> Bools:
        return self.settings.learner.policy(self.rig.agent, states)

    def chances(self, s: int) -> Floats:
        return self.settings.learner.chances(self.rig.agent, s, self.episodes + 1)

    @property
    def _everywhere(self) -> Ints:
        return np.arange(len(self.world.mdp.choices))

    def _whole(self, name: str) -> Floats:
        return self.readouts[name].read(self._everywhere)

    @property
    def values(self) -> ByState[float]:
        return by_state.state_values(self.world, self._whole("values"))

    @property
    def q(self) -> ByState[dict[str, float]]:
        """Empty for a learner that keeps only V."""
        if "q" not in self.readouts:
            return ByState(self.world, self.world.states[:0], lambda s: {})
        return by_state.action_values(self.world, self._whole("q"))

    @property
    def visits(self) -> ByState[dict[str, int]]:
        counts = np.nan_to_num(self._whole("visits")).astype(np.int64)
        return by_state.action_values(self.world, counts)

    @property
    def bonus(self) -> ByState[dict[str, float]]:
        """0 under a strategy that has none."""
        bonus = self._whole("bonus") if "bonus" in self.readouts else self._whole("visits") * 0
        return by_state.action_values(self.world, bonus)

    @property
    def policy(self) -> ByState[list[str]]:
        return by_state.action_lists(self.world, self.greedy(self._everywhere))

    @property
    def policy_value(self) -> float | None:
        """The exact value of the greedy policy, from the start."""
        model = self.level.model
        v = evaluate(model, evenly(self.greedy(self._everywhere))).v
        value: float | None = by_state.finite(model.from_start(v))
        return value

    @property
    def optimal_value(self) -> float | None:
        try:
            return self.level.model.from_start(self.level.optimum.v)
        except NoOptimumError:
            return None

    def evaluate(self, episodes: int) -> dict[str, float]:
        """Play greedy episodes on the side. The run does not learn from them or move on."""
        if episodes < 1:
            raise InputError("evaluate needs at least 1 episode.")
        pi = evenly(self.greedy(self._everywhere))
        greedy = replace(RANDOM, build=lambda brief: follow(brief, pi))
        trial = Engine(Settings(self.level, greedy, {}), self.seed + 1)
        trial.advance(episodes=episodes)
        books = trial.rig.ledger
        result = {"mean_return": float(books.returns.sum()) / episodes}
        if self.world.winnable:
            result["win_rate"] = int(books.clock[ledger.WINS]) / episodes
        return result

    def report(self) -> dict[str, Any]:
        """What `rlplay train --json` prints."""
        tables = ("values", "q", "policy", "visits", "bonus")
        facts = ("agent", "options", "seed", "steps", "episodes", "policy_value", "optimal_value")
        return {name: getattr(self, name) for name in facts} | {
            name: getattr(self, name).to_dict() for name in tables
        }
