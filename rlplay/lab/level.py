"""A level: a world's blueprint, the options chosen for it, and its true values."""

from bisect import bisect_right
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from rlplay.core.arrays import Floats
from rlplay.core.errors import InputError
from rlplay.core.mdp import best_actions, evenly
from rlplay.core.options import GAMMA, MAX_STEPS, Option, Values, is_given_policy
from rlplay.core.reading import Reading
from rlplay.core.world import Blueprint, World
from rlplay.lab.given_policy import read_policy
from rlplay.lab.html_pages import level_page
from rlplay.planning.bellman import Bellman
from rlplay.planning.graph import Graph
from rlplay.planning.optimum import Solved, best_return, optimum

USUAL_EPISODES = 500


@dataclass(frozen=True, eq=False, repr=False)
class Level:
    name: str  # a built-in's name, or a path
    title: str
    about: str
    blueprint: Blueprint
    options: Values  # a value for each of `declared`
    suggested_agent: str
    suggested_options: Values  # they apply to any learner that has them
    text: str = ""  # of its file
    seed: int = 0  # of a generated world
    measure: str = "return"  # which curve it shows first
    episodes: int = USUAL_EPISODES  # how long a comparison is, unless it is told
    reading: Reading = field(default_factory=Reading)  # how its text was read
    why_not_saved: str = ""  # a sentence, if a run of it cannot be saved
    why_not_back: str = ""  # the same, if it cannot step back
    stage: int = 0  # how many times its walls have moved

    def __repr__(self) -> str:
        return f"<Level {self.name} {dict(self.options)}>"

    def _repr_html_(self) -> str:
        return level_page(self)

    @property
    def declared(self) -> tuple[Option, ...]:
        return (*self.shaping, MAX_STEPS)

    @property
    def shaping(self) -> tuple[Option, ...]:
        """The options that make the MDP."""
        return (GAMMA, *self.blueprint.world_class.options)

    def seeded(self, seed: int) -> "Level":
        return replace(self, seed=seed) if self.blueprint.generated and seed != self.seed else self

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
    def _stages(self) -> dict[int, "Level"]:
        """Shared by them all, so that each is built and solved once."""
        return {self.stage: self}

    def at(self, step: int) -> "Level":
        """As it stands when a run has taken so many steps."""
        stage = bisect_right(self.blueprint.change_steps, step)
        if stage == self.stage:
            return self
        if stage not in self._stages:
            self._stages[stage] = replace(self, stage=stage)
            vars(self._stages[stage])["_stages"] = self._stages
        return self._stages[stage]

    @property
    def next_change(self) -> int | None:
        """The step at which its walls next move."""
        return next(iter(self.blueprint.change_steps[self.stage :]), None)

    @property
    def last_change(self) -> int | None:
        return self.blueprint.change_steps[self.stage - 1] if self.stage else None

    @cached_property
    def world(self) -> World:
        blueprint = self.blueprint.after(self.stage) if self.stage else self.blueprint
        return blueprint.build(self.options, self.seed)

    @property
    def has_model(self) -> bool:
        return self.world.has_model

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

    def policy(self, name: str) -> Floats:
        """π(a|s) of the optimal, random or drawn policy, or of one that is given by state."""
        if is_given_policy(name):
            return read_policy(self.world, name)
        if name == "optimal":
            return evenly(best_actions(self.optimal_q))
        actions, drawn = self.model.legal, self.world.drawn
        if name == "drawn":
            if drawn is None:
                raise InputError("This level draws no policy. Set policy to optimal or random.")
            actions = np.where(drawn.any(axis=1, keepdims=True), drawn, actions)
        return evenly(actions)

    @cached_property
    def best_return(self) -> float | None:
        if not self.has_model:
            return None
        return best_return(self.world.mdp, self.options["max_steps"])

    @cached_property
    def cut_off(self) -> str:
        """A remark if the world has an exit or a goal, but no start leads to one."""
        if not (self.has_model and self.world.has_start):
            return ""
        mdp, graph = self.world.mdp, Graph(self.model)
        has_exit = mdp.done.any() or not mdp.action_counts[self.world.states].all()
        if has_exit and not graph.can_end.states[mdp.starts].any():
            return "No exit can be reached from the start."
        paying = np.zeros(len(mdp.action_counts), bool)  # the states where a step may pay
        paying[graph.model.pair[mdp.reward > 0] // mdp.width] = True
        if not paying[mdp.starts].any() and (paying.any() or self.world.winnable):
            leads_to_one = graph.search(paying, graph.model.legal, end=False).states
            if not leads_to_one[mdp.starts].any():
                return "The goal cannot be reached from the start: no route has a reward above 0."
        return ""
