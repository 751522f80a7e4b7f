"""A level: a world's blueprint, the options chosen for it, and the truth about it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rlplay.core.arrays import Floats
from rlplay.core.options import GAMMA, MAX_STEPS, Option, Values
from rlplay.core.world import Blueprint, World
from rlplay.planning.bellman import Bellman
from rlplay.planning.graph import Graph
from rlplay.planning.optimum import Solved, best_return, optimum


@dataclass(frozen=True, eq=False, repr=False)
class Level:
    name: str  # a built-in's name, or a path
    title: str
    about: str
    blueprint: Blueprint
    options: Values  # a value for each of `declared`
    suggested_agent: str
    suggested_options: Values  # they apply to any learner that has them

    def __repr__(self) -> str:
        return f"<Level {self.name} {dict(self.options)}>"

    @property
    def declared(self) -> tuple[Option, ...]:
        return (GAMMA, *self.blueprint.options, MAX_STEPS)

    def with_options(self, changes: Values) -> "Level":
        """The level with those of `changes` that are its own."""
        changed = {name: changes[name] for name in self.options.keys() & changes.keys()}
        changed = {name: value for name, value in changed.items() if value != self.options[name]}
        if not changed:
            return self
        level = replace(self, options={**self.options, **changed})
        if "world" in vars(self) and changed.keys() <= {GAMMA.name, MAX_STEPS.name}:
            vars(level)["world"] = self.world
        return level

    @cached_property
    def world(self) -> World:
        return self.blueprint.build(self.options)

    @property
    def model(self) -> Bellman:
        """Not kept, because a large one holds hundreds of megabytes."""
        return Bellman(self.world.mdp, self.options["gamma"])

    @cached_property
    def optimum(self) -> Solved:
        """Raises NoOptimumError."""
        return optimum(self.model)

    @cached_property
    def optimal_q(self) -> Floats:
        return self.model.q(self.optimum.v)

    @cached_property
    def best_return(self) -> float | None:
        return best_return(self.world.mdp, self.options["max_steps"])

    @cached_property
    def exit_is_cut_off(self) -> bool:
        """Whether the world has a way to end, but none that a start leads to."""
        mdp = self.world.mdp
        has_exit = mdp.done.any() or not mdp.choices[self.world.states].all()
        return bool(has_exit and not np.any(Graph(self.model).can_end().states[mdp.starts]))
