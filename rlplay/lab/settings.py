"""Settles which learner runs with which options: default, level file, flag, AGENT, in that order."""

from collections.abc import Mapping
from dataclasses import dataclass

from rlplay.agents import LEARNERS
from rlplay.agents.options import STRATEGIES, STRATEGY_OF
from rlplay.core.agent import Brief, Learner
from rlplay.core.errors import InputError, quote, unknown
from rlplay.core.options import GAMMA, MAX_STEPS, Option, Value, Values, defaults, read_options
from rlplay.lab.level import Level
from rlplay.worlds import grid

LEVEL_OPTIONS = (GAMMA, *grid.OPTIONS, MAX_STEPS)
LEARNER_OPTIONS = tuple(dict.fromkeys(o for learner in LEARNERS.values() for o in learner.options))
OPTIONS = (*LEVEL_OPTIONS, *LEARNER_OPTIONS)


def find_learner(name: object) -> tuple[Learner, dict[str, Value]]:
    """A strategy's name means Q-learning with that strategy."""
    key = str(name).strip().lower().replace("_", "-")
    if key in STRATEGIES:
        return LEARNERS["q-learning"], {"explore": key}
    if key not in LEARNERS:
        raise unknown("agent", name, [*LEARNERS, *STRATEGIES])
    return LEARNERS[key], {}


def read_agent(spec: str) -> tuple[Learner, dict[str, Value]]:
    """`NAME[:key=value,...]`"""
    name, _, rest = spec.partition(":")
    learner, implied = find_learner(name)
    given: dict[str, object] = {}
    for part in filter(str.strip, rest.split(",")):
        key, equals, value = (text.strip() for text in part.partition("="))
        if not equals or key in given:
            raise InputError(
                f"Cannot read {quote(part)} in the agent. Give each option once, as in "
                "sarsa:alpha=0.5,epsilon=0.1"
            )
        given[key] = value
    return learner, implied | read_options(given, OPTIONS)


def select_strategy(layer: Values) -> dict[str, Value]:
    """Setting ε selects ε-greedy, and so on, unless `explore` is set beside it."""
    named = [name for name in STRATEGY_OF if name in layer]
    if not named or "explore" in layer:
        return dict(layer)
    if len(named) > 1:
        raise InputError(f"{named[0]} and {named[1]} belong to different strategies. Set only one.")
    return {**layer, "explore": STRATEGY_OF[named[0]]}


def read_level_options(level: Level, given: Mapping[str, object]) -> dict[str, Value]:
    values = read_options(given, OPTIONS)
    for name in values.keys() - level.options.keys():
        raise InputError(
            f"{name} is not an option of this level, which has: {', '.join(level.options)}."
        )
    return values


@dataclass(frozen=True)
class Settings:
    level: Level
    learner: Learner
    learner_options: Values  # with those of strategies that are not selected

    @property
    def values(self) -> Values:
        return {**self.level.options, **self.learner_options, **self.learner.fixed}

    @property
    def in_use(self) -> tuple[Option, ...]:
        explore = self.values.get("explore")
        used = (o for o in self.learner.options if STRATEGY_OF.get(o.name, explore) == explore)
        return (*used, *self.level.declared)

    @property
    def brief(self) -> Brief:
        level, mdp = self.level, self.level.world.mdp
        known = {name: level.options[name] for name in (GAMMA.name, MAX_STEPS.name)}
        options = {**known, **self.learner_options, **self.learner.fixed}
        return Brief(mdp.choices, mdp.width, options, lambda: level.optimal_q)

    def overlaid(self, layer: Values) -> "Settings":
        """With those values of the layer that it has a use for."""
        own = {name: layer.get(name, value) for name, value in self.learner_options.items()}
        return Settings(self.level.with_options(layer), self.learner, own)

    def changed(self, *layers: Values) -> "Settings":
        """Apply each layer of checked values in turn. None of them may go unused."""
        settings = self
        for layer in layers:
            settings = settings.overlaid(select_strategy(layer))
        used = defaults(settings.in_use)
        for name, value in {k: v for layer in layers for k, v in layer.items()}.items():
            if name not in used and self.learner.fixed.get(name) != value:
                who = self.learner.name
                if name in STRATEGY_OF and "explore" in used:
                    who += f" with explore={settings.values['explore']}"
                raise InputError(
                    f"Nothing here uses {name}. On this level, {who} has: {', '.join(used)}."
                )
        return settings


def settle(level: Level, agent: str | None, flags: Mapping[str, object]) -> Settings:
    learner, given = read_agent(level.suggested_agent if agent is None else agent)
    suggested = Settings(level, learner, defaults(learner.options)).overlaid(level.suggested_options)
    return suggested.changed(read_options(flags, OPTIONS), given)
