"""Makes a level of a Gymnasium environment, which is given by name or as an object."""

import sys
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from rlplay.core.errors import InputError, printable, quote
from rlplay.core.options import GAMMA, MAX_STEPS, read_options
from rlplay.core.world import Ready
from rlplay.lab.level import Level
from rlplay.lab.settings import LEARNER_OPTIONS
from rlplay.worlds.from_gym import table_world
from rlplay.worlds.gym_simulation import DOES_NOT_REPEAT
from rlplay.worlds.gym_source import GymName, Maker
from rlplay.worlds.gym_world import GymBlueprint, survey

PREFIX = "gym:"
SIMULATED_GAMMA, USUAL_MAX_STEPS = 0.99, 1000


def is_gym_name(source: object) -> bool:
    return isinstance(source, str) and source.lower().startswith(PREFIX)


def is_env(source: object) -> bool:
    gymnasium = sys.modules.get("gymnasium")  # whoever has an environment has imported it
    return gymnasium is not None and isinstance(source, gymnasium.Env)


def refuse_import(source: str) -> None:
    """For the name of a level that a file gives."""
    if is_gym_name(source) and (module := GymName.read(source[len(PREFIX) :]).module):
        raise InputError(
            f"A file runs no code, so it cannot import {quote(module)}. It may give just the ID, "
            "as in gym:Taxi-v4."
        )


def _level(maker: Maker, name: str, why_not_saved: str) -> Level:
    env, limit = maker.with_limit()
    limit = limit or USUAL_MAX_STEPS
    options = {GAMMA.name: GAMMA.default, MAX_STEPS.name: limit}
    name, title = PREFIX + printable(name), printable(maker.title)
    if table := table_world(env, limit):
        about = "From Gymnasium. Its states and actions keep their numbers."
        level = Level(name, title, about, Ready(table), options, "q-learning", {})
        return replace(level, why_not_saved=why_not_saved)
    found = survey(maker, env, limit)
    blueprint = GymBlueprint(found)
    world, options = found.like or blueprint.world_class, {**options, **blueprint.usual_options}
    options[GAMMA.name] = float(world.level_defaults.get(GAMMA.name, SIMULATED_GAMMA))
    about = "From Gymnasium. The learner sees its observation, and its actions keep their numbers."
    suggested = world.suggested_agent, read_options(world.suggested_options, LEARNER_OPTIONS)
    level = Level(name, title, about, blueprint, options, *suggested)
    if found.repeats:
        return replace(level, why_not_saved=why_not_saved)
    why = f"{title} {DOES_NOT_REPEAT}, so a run of it cannot step back or be saved."
    return replace(level, about=f"{about} {why}", why_not_saved=why, why_not_back=why)


def from_name(source: str, arguments: Mapping[str, object]) -> Level:
    name = GymName.read(source[len(PREFIX) :])
    name = name._replace(arguments={**name.arguments, **arguments})
    why = ""
    if name.module:
        why = "This run cannot be saved, because a saved run may not import a module."
    elif not name.is_all_in_text:
        why = "This run cannot be saved, because an argument is not a number, a word or a list."
    return _level(Maker.by_name(name), name.text, why)


def from_env(env: Any) -> Level:
    maker = Maker.by_copying(env)
    why = "This run cannot be saved, because its environment was given as an object, not by name."
    return _level(maker, maker.title, why)
