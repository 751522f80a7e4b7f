"""Which learner runs with which options: default, level file, flag, AGENT, in that order."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from rlplay.agents import LEARNERS
from rlplay.agents.options import BONUS_WITH_EPSILON, EXPLORE, EXPLORING, STRATEGIES, STRATEGY_OF
from rlplay.agents.own_forms import own_learner
from rlplay.core.arrays import Floats
from rlplay.core.errors import InputError, quote, unknown
from rlplay.core.learner import AgentSpec, Learner
from rlplay.core.options import (
    GAMMA,
    MAX_STEPS,
    Option,
    Value,
    Values,
    defaults,
    hyphenated,
    read_options,
    refuse_unused,
    spelling,
)
from rlplay.core.world import Offer, World
from rlplay.lab.level import Level
from rlplay.lab.user_argument import users_code, without_options
from rlplay.planning.planners import PLANNERS, Planner
from rlplay.worlds import WORLDS
from rlplay.worlds.real_valued import BINS


def _distinct(owners: Iterable[type[Learner] | type[World] | Planner]) -> tuple[Option, ...]:
    """One option of each name: the one that allows the most."""
    options = [option for owner in owners for option in owner.options]
    widest = {option.name: option for option in sorted(options, key=lambda o: len(o.presets))}
    return tuple(widest[name] for name in defaults(options))


LEVEL_OPTIONS = (GAMMA, *_distinct(WORLDS.values()), MAX_STEPS)
LEARNER_OPTIONS = _distinct(LEARNERS.values())
OPTIONS = (*LEVEL_OPTIONS, *_distinct([*LEARNERS.values(), *PLANNERS.values()]))


def read_count(name: str, given: object) -> int:
    number = int(given) if isinstance(given, float) and given.is_integer() else given
    if not isinstance(number, Integral) or not 0 <= int(number) < 2**62:
        raise InputError(f"{name} must be a whole number, 0 or more, not {quote(given)}.")
    return int(number)


def read_seed(given: object) -> int:
    """A fresh seed is short enough to copy from the screen."""
    return int.from_bytes(os.urandom(4)) % 10**6 if given is None else read_count("seed", given)


def find_learner(name: object) -> tuple[type[Learner], dict[str, Value]]:
    """A strategy's name means Q-learning with that strategy."""
    key = hyphenated(name)
    if key in STRATEGIES:
        return LEARNERS["q-learning"], {"explore": key}
    if key in PLANNERS:
        raise InputError(f"{key} plans and does not learn. Use: rlplay solve --method {key}")
    if key not in LEARNERS:
        raise unknown("agent", name, [*LEARNERS, *STRATEGIES])
    return LEARNERS[key], {}


def split_agent(spec: str) -> tuple[str, dict[str, object]]:
    """`NAME[:key=value,...]`, where NAME may be the path of a .py file."""
    name, _, rest = spec.partition(":")
    name = hyphenated(name)
    if own := re.fullmatch(r"(.*?\.py)(?::(.*))?", spec.strip(), re.IGNORECASE):
        name, rest = own.groups("")
    given: dict[str, object] = {}
    for part in filter(str.strip, re.split(r"(?<!\d),|,(?!\d)", rest)):  # but not at 0,5
        key, equals, value = (text.strip() for text in part.partition("="))
        if not equals or spelling(key) in given:
            raise InputError(
                f"Cannot read {quote(part)} in the agent. Give each option once, as in "
                "sarsa:alpha=0.5,epsilon=0.1"
            )
        given[spelling(key)] = value
    return name.strip(), given


def select_strategy(layer: Values) -> dict[str, Value]:
    """Setting ε selects ε-greedy, and so on, unless `explore` is set beside it.

    The bonus has an ε only if one layer names both.
    """
    named = [name for name in STRATEGY_OF if name in layer]
    if "explore" in layer:
        explore = layer["explore"]
    elif not named:
        return dict(layer)
    elif len(named) > 1:
        both_ways = ", or add explore=bonus to use both" if named == ["epsilon", "k"] else ""
        raise InputError(
            f"{named[0]} and {named[1]} belong to different strategies. Set only one{both_ways}."
        )
    else:
        explore = STRATEGY_OF[named[0]]
    both = explore == "bonus" and "epsilon" in layer
    return {**layer, "explore": explore, BONUS_WITH_EPSILON: both}


def read_level_options(level: Level, given: Mapping[str, object]) -> dict[str, Value]:
    values = read_options(given, (*OPTIONS, *level.declared))
    for name in values:
        if name not in level.options:
            raise InputError(
                f"{name} is not an option of this level, which has: {', '.join(level.options)}."
            )
    return values


@dataclass(frozen=True)
class Settings:
    level: Level
    learner_class: type[Learner]
    learner_options: Values  # with those of strategies that are not selected

    @property
    def values(self) -> Values:
        return {**self.level.options, **self.learner_options, **self.learner_class.fixed_options}

    @property
    def _has_both(self) -> bool:
        options = self.learner_options
        return options.get("explore") == "bonus" and bool(options.get(BONUS_WITH_EPSILON))

    @property
    def in_use(self) -> tuple[Option, ...]:
        explore = self.values.get("explore")
        used = list(self.learner_class.options)
        if explore:
            selected = {None, explore, "epsilon-greedy" if self._has_both else None}
            used = [option for option in used if STRATEGY_OF.get(option.name) in selected]
        if self.values.get("policy"):
            used = [option for option in used if option not in EXPLORING]
        unused = None if self.learner_class.uses_table else BINS
        return (*used, *(option for option in self.level.declared if option.name != unused))

    @property
    def options(self) -> Values:
        """The values of those in use."""
        values = self.values
        return {option.name: values[option.name] for option in self.in_use}

    @property
    def compiles(self) -> bool:
        return self.learner_class.compiles and getattr(self.level.world.dynamics, "compiles", True)

    def open_world(self) -> World:
        """For one run. This is the one place that checks a learner against a world."""
        learner, shared = self.learner_class, self.level.world
        needs = learner.needs(self.values)
        is_network = Offer.OBSERVATION in needs and Offer.FEATURES not in needs
        is_network |= learner.is_users_code and not learner.uses_table  # it has its own features
        world = shared.opened_for_network() if is_network else shared.opened(learner.uses_table)
        for offer, advice in needs.items():
            if offer not in world.offers:
                if Offer.FEATURES not in world.offers:  # so the usual advice would fail too
                    advice = f"Try {world.suggested_agent}."
                raise InputError(
                    f"With these options, {learner.name} needs {offer.value}. "
                    f"This world does not offer that. {advice}"
                )
        return world

    def agent_spec(self, world: World, seed: int) -> AgentSpec:
        level = self.level
        known = {name: level.options[name] for name in (GAMMA.name, MAX_STEPS.name)}

        def policy(name: str) -> Floats:
            shape = len(world.action_counts), world.width
            return level.policy(name) if world.has_model else np.ones(shape)  # only `random`

        return AgentSpec(
            action_counts=world.action_counts,
            width=world.width,
            options={**known, **self.learner_options, **self.learner_class.fixed_options},
            names=world,
            seed=seed,
            most_outcomes=world.most_outcomes,
            policy=policy,
            optimal_q=lambda: level.optimal_q,
            features=lambda: world.features,
            observations=world.observations,
            reward_size=lambda: world.reward_size,
            observe=world.observe,
            is_simulated=not world.has_model,
            has_stable_states=world.has_stable_states,
        )

    def overlaid(self, layer: Values) -> "Settings":
        """With those values of the layer that it has a use for."""
        own = {name: layer.get(name, value) for name, value in self.learner_options.items()}
        return Settings(self.level.with_options(layer), self.learner_class, own)

    def changed(self, given: Mapping[str, object]) -> "Settings":
        """During a run. If it has both a bonus and ε, changing one keeps the other."""
        named = {spelling(name) for name in given} & {"explore", *STRATEGY_OF}
        if self._has_both and named in ({"epsilon"}, {"k"}):
            given = {"explore": "bonus", "epsilon": self.learner_options["epsilon"], **given}
        return self.layered(given)

    def layered(self, *given: Mapping[str, object]) -> "Settings":
        """Apply each layer of options in turn. None of them may go unused."""
        known = (*OPTIONS, *self.level.declared, *self.learner_class.options)
        layers = [read_options(layer, known) for layer in given]
        settings = self
        is_own = self.learner_class.is_users_code and EXPLORE not in self.learner_class.options
        for layer in layers if is_own else map(select_strategy, layers):
            if "explore" in layer and "explore" in self.learner_options:
                layer = {"policy": None} | layer  # to explore is to give up a fixed policy
            settings = settings.overlaid(layer)
        settings._refuse_unused({name: value for layer in layers for name, value in layer.items()})
        return settings

    def _refuse_unused(self, given: Values) -> None:
        used = self.options
        for name, value in given.items():
            if self.learner_class.fixed_options.get(name) == value:
                continue
            who = self.learner_class.name
            if name in STRATEGY_OF and "explore" in used:
                who += f" with explore={used['explore']}"
            refuse_unused([name], used, "this level", who)


def _suggested(level: Level, learner: type[Learner]) -> Values:
    """The level's options, without those that could spoil this learner.

    Learners with a table and a choice of strategy are alike, and share them all. To any other, a
    value that was chosen for the level's learner means something else, except ε and the policy.
    """
    own = LEARNERS[level.suggested_agent]
    alike = learner is own or all(x.uses_table and EXPLORE in x.options for x in (learner, own))
    withheld = () if alike else {*defaults(own.options), *own.fixed_options} - {"epsilon", "policy"}
    return {k: v for k, v in level.suggested_options.items() if v is not None and k not in withheld}


def resolve_settings(level: Level, agent: str | None, flags: Mapping[str, object]) -> Settings:
    name, given = split_agent(level.suggested_agent if agent is None else agent)
    learner: type[Learner]
    implied: Values
    suggested: Values
    if code := users_code(agent, name):
        learner = own = own_learner(code, without_options(agent or "", name))
        suggested = _suggested(level, own.like) if own.like else {}
        implied, suggested = {}, {k: x for k, x in suggested.items() if k not in own.own_options}
    else:
        learner, implied = find_learner(name)
        suggested = _suggested(level, learner)
    usual = defaults(learner.options)
    if EXPLORE in learner.options:
        usual[BONUS_WITH_EPSILON] = False
    settings = Settings(level, learner, usual).overlaid(suggested)
    return settings.layered(flags, {**implied, **given})
