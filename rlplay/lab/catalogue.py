"""Finds a level by its built-in name or its path."""

from importlib import resources
from os import PathLike
from pathlib import Path

from rlplay.core.errors import InputError, printable, unknown
from rlplay.lab.level import Level
from rlplay.lab.level_file import read_level
from rlplay.lab.settings import read_level_options
from rlplay.lab.text_file import read_text

MOST_MEGABYTES = 16
# In teaching order. A level that is not named here is listed last.
ORDER = (
    "book bridge discount cliff windy maze switchback four-rooms frozen-lake frozen-lake-8x8 "
    "teleports corners"
)
Source = Level | str | PathLike[str]


def built_in_names() -> list[str]:
    files = (file.name for file in resources.files("rlplay.levels").iterdir())
    names = {name.removesuffix(".toml") for name in files if name.endswith(".toml")}
    return [*ORDER.split(), *sorted(names - set(ORDER.split()))]


def built_in(name: str) -> Level:
    text = resources.files("rlplay.levels").joinpath(f"{name}.toml").read_text("utf-8")
    return read_level(text, name, name)


def _find(source: str | PathLike[str]) -> Level:
    if isinstance(source, str) and (name := source.lower().replace("_", "-")) in built_in_names():
        return built_in(name)
    path = Path(source)
    if len(path.parts) <= 1 and not path.suffix and len(path.name) < 200 and not path.exists():
        raise unknown("level or file", source, built_in_names())
    try:
        level = read_level(read_text(path, MOST_MEGABYTES), str(path), path.stem)
    except InputError as error:
        raise InputError(f"{printable(str(path))}: {error}") from None
    return level


def load(source: Source, /, **options: object) -> Level:
    """A level, by built-in name or path, with any of its options changed.

    >>> load("cliff", noise=0.1).options["noise"]
    0.1
    """
    level = source if isinstance(source, Level) else _find(source)
    return level.with_options(read_level_options(level, options))
