"""Turns the text of a level file into a Level."""

import re
from collections.abc import Collection, Mapping
from typing import Annotated, Any

import msgspec

from rlplay.core.errors import InputError, printable, quote, unknown
from rlplay.core.options import (
    GAMMA,
    MAX_STEPS,
    Option,
    defaults,
    hyphenated,
    read_options,
    spelling,
)
from rlplay.core.pasted_text import tidy
from rlplay.core.world import World
from rlplay.lab.level import USUAL_EPISODES, Level
from rlplay.lab.settings import LEARNER_OPTIONS, OPTIONS, find_learner, select_strategy
from rlplay.lab.toml_file import convert, is_toml, read_toml, respell
from rlplay.worlds import WORLDS
from rlplay.worlds.grid_layout import Change, Tile
from rlplay.worlds.map_list import list_name
from rlplay.worlds.table_text import HEADER, read_transitions

MEASURE = Option(
    "measure", "Which curve is shown first.", "return", ("return", "length", "error", "best")
)
NOT_A_LEVEL = (
    "This is not a level. A level is a map such as S . . 1, a CSV file with the columns "
    f"{HEADER}, a .lay maze, or TOML with a map or transitions. For a log, use: rlplay learn"
)
# With a number beside it, one of these says something about the world.
_SETTING_WORD = re.compile(
    r"(?i:(?<![^\W_])(?:gamma|γ|discount|noise|slip|reward|cost|penalty|pay|worth|wind|prob|"
    r"probability|alpha|α|epsilon|ε|start|goal|exit|wall)s?(?![^\W\d_]))|\b[SGHF] *[:=]|\b[SGHF] is"
)


class Heading(msgspec.Struct):
    """The keys of every kind of level, beside its options."""

    title: str = ""
    about: str = ""
    measure: str = "return"
    episodes: Annotated[int, msgspec.Meta(ge=1, le=100_000)] = USUAL_EPISODES
    agent: dict[str, Any] = {}


def _declared(kind: type[World]) -> tuple[Option, ...]:
    return (GAMMA, *kind.options, MAX_STEPS)


def keys_of(kind: type[World]) -> list[str]:
    fields = (*Heading.__struct_fields__, *kind.file_keys.__struct_fields__)
    return [*fields, *defaults(_declared(kind))]


def _misplaced(key: str, where: str) -> str:
    """A key may be right, but in the wrong place or in the wrong kind of level."""
    kinds = [name for name, kind in WORLDS.items() if key in keys_of(kind)]
    if where and (kinds or key == "kind"):
        return f"The key {key} is{where}. Move it above the first [heading]."
    if kinds:
        return f'This kind of level has no key {key}. It goes with kind = "{kinds[0]}".'
    if not where and key in defaults(LEARNER_OPTIONS):
        return f"The key {key} is a learner's. Move it under [agent]."
    return ""


def _respell(table: Mapping[str, Any], known: Collection[str], where: str = "") -> dict[str, Any]:
    for key in map(spelling, table):
        if key not in known and (problem := _misplaced(key, where)):
            raise InputError(problem)
    return respell(table, known, where)


def _respell_tiles(tiles: object) -> None:
    """Their names are the user's, but their keys are ours. `convert` refuses any other shape."""
    if isinstance(tiles, dict):
        for letter, keys in tiles.items():
            if isinstance(keys, dict):
                where = f" in [tiles.{printable(letter)}]"
                tiles[letter] = _respell(keys, Tile.__struct_fields__, where)


def _respell_changes(changes: object) -> None:
    if isinstance(changes, list):
        for at, keys in enumerate(changes):
            if isinstance(keys, dict):
                changes[at] = _respell(keys, Change.__struct_fields__, " in [[change]]")


def level_keys(text: str, lay: bool) -> dict[str, Any]:
    if is_toml(text) and not _is_named_list(text):
        table = read_toml(text)
        rows = table.get("map")
        if isinstance(rows, list) and all(isinstance(row, str) for row in rows):
            table["map"] = "\n".join(rows)
        return table
    walled = "%" in text and re.search(r"^ *+%[,;\t]?%", tidy(text), re.MULTILINE)
    return {"map": text, "kind": "chase" if lay or walled else "grid"}


def _is_named_list(text: str) -> bool:
    """`lake = ["SF", "FG"]` is Python, though it is also TOML."""
    name = list_name(text) if text.count("=") < 50 else None
    if name is None or is_toml(text[: text.index(name)]):
        return False
    return spelling(name) == "map" or not any(
        spelling(name) in keys_of(kind) for kind in WORLDS.values()
    )


def _is_other_text(text: str) -> bool:
    """Most lines have words, and none has a cell that only a map would have."""
    lines = [line for line in text[:5000].splitlines() if line.strip()]
    with_words = sum(bool(re.search(r"(?![SFGH]+\b)[^\W\d_]{3}", line)) for line in lines)
    cells = re.search(r"(?m)(^|[\s,;|'\"])([S._]|[#.SFGH%]{3,})($|[\s,;|'\"])", text[:5000])
    return 2 * with_words > len(lines) and not cells


def read_level(text: str, name: str, title: str) -> Level:
    """`title` serves if the file gives none."""
    sheet = None if is_toml(text) else read_transitions(text)
    lay = name.lower().endswith(".lay")
    table, of_sheet = sheet or (level_keys(text, lay), None)
    kinds = [table.pop(key) for key in list(table) if spelling(key) == "kind"] or ["grid"]
    if (kind := WORLDS.get(hyphenated(kinds[0]))) is None:
        raise unknown("kind", kinds[0], WORLDS)
    if len(kinds) > 1:
        raise InputError("The key kind is set twice. Keep one.")
    table = {**kind.level_defaults, **_respell(table, keys_of(kind))}
    _respell_tiles(table.get("tiles"))
    _respell_changes(table.get("change"))
    options = defaults(_declared(kind))
    options |= read_options({key: table[key] for key in options if key in table}, _declared(kind))

    heading = convert(table, Heading)
    agent = _respell(heading.agent, ["name", *defaults(LEARNER_OPTIONS)], " in [agent]")
    learner, implied = find_learner(agent.pop("name", kind.suggested_agent))
    try:
        blueprint = kind.read(convert(table, kind.file_keys))
    except InputError:
        if table.get("map") is text and not lay and _is_other_text(text):
            raise InputError(NOT_A_LEVEL) from None
        raise
    suggested = read_options(kind.suggested_options, LEARNER_OPTIONS)
    if not heading.agent:
        suggested |= blueprint.suggested_options(options)
    if table.get("policy"):
        suggested["policy"] = "drawn"
    suggested |= select_strategy(implied | read_options(agent, LEARNER_OPTIONS))
    title = heading.title or blueprint.title or kind.title or title
    reading = blueprint.reading
    return Level(
        name=name,
        title=" ".join(printable(title).split())[:200],
        about=" ".join(printable(heading.about[:2000] or kind.about).split()),
        text=text,
        blueprint=blueprint,
        options=options,
        suggested_agent=learner.name,
        suggested_options=suggested,
        measure=str(MEASURE.read(heading.measure)),
        episodes=heading.episodes,
        reading=of_sheet._replace(facts=reading.facts) if of_sheet else reading,
    )


def refuse_likely_mistakes(level: Level) -> None:
    """Refuses what is valid, but probably not what the author meant.

    This is for level files only: nobody can correct the level inside a saved run.
    """
    level.blueprint.refuse_likely_mistakes()
    for line in level.reading.captions:
        setting = re.fullmatch(r"([\w -]+): *\S+", line)
        key = spelling(setting[1]) if setting else ""
        is_option = key in defaults(OPTIONS)
        if is_option or (_SETTING_WORD.search(line) and re.search(r"\d", line)):
            flag = (
                f"--{key.replace('_', '-')}" if is_option else "a flag such as --gamma or --noise"
            )
            raise InputError(
                f"{quote(line)} would be taken for a title or a note, and set nothing. Delete it "
                f"and give {flag}, or write the level as TOML."
            )
    if level.reading.doubt:
        raise InputError(level.reading.doubt)
