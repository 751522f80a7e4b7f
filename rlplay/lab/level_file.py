"""Turns the text of a level file into a Level."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, TypeVar

import msgspec
import rtoml

from rlplay.core.errors import InputError, printable, unknown
from rlplay.core.options import GAMMA, MAX_STEPS, Option, Values, defaults, read_options, spelling
from rlplay.core.world import Blueprint
from rlplay.lab.level import Level
from rlplay.lab.settings import LEARNER_OPTIONS, find_learner, select_strategy
from rlplay.worlds import grid
from rlplay.worlds.bandit import BanditFile, read_bandit
from rlplay.worlds.chase import ChaseBlueprint
from rlplay.worlds.chase_maze import ChaseFile
from rlplay.worlds.grid_layout import GridFile, Tile, read_layout
from rlplay.worlds.table import TableFile, read_table

T = TypeVar("T")


class Heading(msgspec.Struct):
    """The keys of every kind of level, beside its options."""

    title: str = ""
    about: str = ""
    agent: dict[str, Any] = {}


class Kind(NamedTuple):
    file: type[msgspec.Struct]
    options: tuple[Option, ...]
    read: Callable[[Any], Blueprint]
    suggested: Values = {}
    learner: str = "q-learning"


KINDS = {
    "grid": Kind(GridFile, grid.OPTIONS, lambda file: grid.GridBlueprint(read_layout(file))),
    "table": Kind(TableFile, (), read_table),
    "bandit": Kind(BanditFile, (), read_bandit, {"alpha": "1/n", "epsilon": 0.1}),
    "chase": Kind(ChaseFile, ChaseBlueprint.options, ChaseBlueprint, {"epsilon": 0.1}, "linear-q"),
}
# Tables whose entries have names of the user's choosing, and keys of ours.
ENTRIES: dict[str, type[msgspec.Struct]] = {"tiles": Tile}


def _respell(table: Mapping[str, Any], known: Iterable[str], where: str = "") -> dict[str, Any]:
    respelled = {}
    for key, value in table.items():
        if spelling(key) not in known:
            raise unknown(f"key{where}", key, known)
        if spelling(key) in respelled:
            raise InputError(f"The key {spelling(key)} is set twice{where}. Keep one.")
        respelled[spelling(key)] = value
    return respelled


def _convert(table: Mapping[str, Any], struct: type[T]) -> T:
    try:
        return msgspec.convert(table, struct, strict=False)
    except msgspec.ValidationError as error:
        problem, _, path = str(error).replace("`", "").partition(" - at $.")
        problem = problem.replace("Object missing required field", "The file needs the key")
        raise InputError(f"{path}: {problem.lower()}." if path else f"{problem}.") from None


def _parse(text: str, lay: bool) -> dict[str, Any]:
    text = re.sub(r"\A\s*sep=.\s*\n", "", text)  # a spreadsheet's hint, not a key
    if not re.search(r"^[ \t]*[\w\"' .-]{1,40}=", text, re.MULTILINE):
        return {
            "map": text,
            "kind": "chase" if lay or re.search("^ *%%", text, re.MULTILINE) else "grid",
        }
    try:
        table: dict[str, Any] = rtoml.loads(re.sub(r"\r\n?", "\n", text).replace("−", "-"))
    except rtoml.TomlParsingError as error:
        raise InputError(
            f"This is not valid TOML: {printable(str(error))[:200]}. "
            'Text and fractions need quotes, as in noise = "2/3".'
        ) from None
    return table


def read_level(text: str, name: str, title: str) -> Level:
    """`title` serves if the file gives none."""
    table = _parse(text, lay=name.lower().endswith(".lay"))
    kinds = [table.pop(key) for key in list(table) if spelling(key) == "kind"] or ["grid"]
    if (kind := KINDS.get(spelling(kinds[0]))) is None:
        raise unknown("kind", kinds[0], KINDS)
    declared = (GAMMA, *kind.options, MAX_STEPS)
    options = defaults(declared)
    table = _respell(table, [*Heading.__struct_fields__, *kind.file.__struct_fields__, *options])
    for key, struct in ENTRIES.items():
        if isinstance(entries := table.get(key), dict):
            for entry, keys in entries.items():
                if isinstance(keys, dict):
                    where = f" in [{key}.{printable(entry)}]"
                    entries[entry] = _respell(keys, struct.__struct_fields__, where)
    options |= read_options({key: table[key] for key in options if key in table}, declared)

    heading = _convert(table, Heading)
    agent = _respell(heading.agent, ["name", *defaults(LEARNER_OPTIONS)], " in [agent]")
    learner, implied = find_learner(agent.pop("name", kind.learner))
    blueprint = kind.read(_convert(table, kind.file))
    suggested = {**kind.suggested, **({"policy": "drawn"} if table.get("policy") else {})}
    return Level(
        name=name,
        title=" ".join(printable(heading.title or blueprint.title or title).split())[:200],
        about=" ".join(printable(heading.about[:2000]).split()),
        text=text,
        blueprint=blueprint,
        options=options,
        suggested_agent=learner.name,
        suggested_options=suggested
        | select_strategy(implied | read_options(agent, LEARNER_OPTIONS)),
    )
