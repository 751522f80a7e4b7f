"""Finds a level by its built-in name or its path."""

import os
from importlib import resources
from os import PathLike
from pathlib import Path

from rlplay.core.errors import InputError, printable, unknown, within
from rlplay.core.options import GAMMA, MAX_STEPS, spelling
from rlplay.core.topics import by_topic
from rlplay.lab.files import read_text
from rlplay.lab.gym_level import from_env, from_name, is_env, is_gym_name
from rlplay.lab.level import Level
from rlplay.lab.level_file import read_level, refuse_likely_mistakes
from rlplay.lab.settings import read_level_options, read_seed
from rlplay.worlds import WORLDS
from rlplay.worlds.real_valued import BINS

MOST_MEGABYTES = 16
# In teaching order. A level that is not named here is listed last.
TOPICS = {
    "First grids": "book bridge discount cliff windy",
    "Worlds that move": "crawler mountain-car cart-pole bricks",
    "Games": "blackjack chase-small chase chase-large",
    "Bandits": "broken-toe tea-stall testbed drifting-arms reminders",
    "Mazes and ice": (
        "maze switchback four-rooms frozen-lake frozen-lake-8x8 blocking-maze shortcut-maze"
    ),
    "Planning": "teleports corners racing-car gambler car-rental",
    "Small examples": "cross random-walk river-swim max-bias short-corridor baird",
}
GYM_OPTIONS = (GAMMA.name, MAX_STEPS.name, BINS)
Source = Level | str | PathLike[str]


def _needs_no_file(name: str) -> bool:
    return name in WORLDS and not WORLDS[name].file_keys.__struct_fields__


def built_in_names() -> list[str]:
    files = (file.name for file in resources.files("rlplay.levels").iterdir())
    names = {name.removesuffix(".toml") for name in files if name.endswith(".toml")}
    names |= set(filter(_needs_no_file, WORLDS))
    return list(by_topic(TOPICS, sorted(names)))


def built_in(name: str) -> Level:
    if _needs_no_file(name):
        return read_level(f'kind = "{name}"', name, name)
    text = resources.files("rlplay.levels").joinpath(f"{name}.toml").read_text("utf-8")
    return read_level(text, name, name)


def _find(source: str | PathLike[str]) -> Level:
    if isinstance(source, str) and (name := source.lower().replace("_", "-")) in built_in_names():
        return built_in(name)
    if is_env(source):
        return from_env(source)
    if not isinstance(source, str | PathLike):
        raise InputError(
            f"A level is a built-in name, a path, 'gym:ID' or a gymnasium.Env; "
            f"not a {type(source).__name__}."
        )
    path = Path(source)
    if len(path.parts) <= 1 and not path.suffix and not (source and os.path.lexists(path)):
        raise unknown("level or file", source, built_in_names())
    with within(path):
        level = read_level(read_text(path, MOST_MEGABYTES), printable(str(path)), path.stem)
        refuse_likely_mistakes(level)
    return level


def load(source: Source, /, seed: int | None = None, **options: object) -> Level:
    """A level, by built-in name or path, with any of its options changed.

    The seed matters only to a generated level, and a run replaces it with its own.
    After `gym:ID`, any option that is not the level's own goes to `gymnasium.make`.

    >>> load("cliff", noise=0.1).options["noise"]
    0.1
    """
    if isinstance(source, str) and is_gym_name(source):
        own = {key: options.pop(key) for key in list(options) if spelling(key) in GYM_OPTIONS}
        level, options = from_name(source, options), own
    else:
        level = source if isinstance(source, Level) else _find(source)
    if seed is not None or level is not source:
        level = level.seeded(read_seed(seed))
    return level.with_options(read_level_options(level, options))
