"""Turns the text of a level file into a Level."""

import re
from collections.abc import Callable, Collection, Mapping
from typing import Annotated, Any, NamedTuple

import msgspec

from rlplay.core.errors import InputError, printable, quote, unknown
from rlplay.core.options import GAMMA, MAX_STEPS, Option, Values, defaults, read_options, spelling
from rlplay.core.pasted import tidy
from rlplay.core.world import Blueprint
from rlplay.lab.level import USUAL_EPISODES, Level
from rlplay.lab.settings import LEARNER_OPTIONS, OPTIONS, find_learner, select_strategy
from rlplay.lab.toml_file import convert, is_toml, read_toml, respell
from rlplay.worlds import grid
from rlplay.worlds.bandit import BanditFile, read_bandit
from rlplay.worlds.chase import ChaseBlueprint
from rlplay.worlds.chase_maze import ChaseFile
from rlplay.worlds.grid_layout import GridFile, Layout, Tile, read_layout
from rlplay.worlds.table import Ready, Table, TableFile, read_table, refuse_slip_of_case

SMALL_MAP = 40  # cells that are not walls
MEASURE = Option("measure", "Which curve is shown first.", "return", ("return", "length", "error"))


class Heading(msgspec.Struct):
    """The keys of every kind of level, beside its options."""

    title: str = ""
    about: str = ""
    measure: str = "return"
    episodes: Annotated[int, msgspec.Meta(ge=1, le=100_000)] = USUAL_EPISODES
    agent: dict[str, Any] = {}


class Kind(NamedTuple):
    file: type[msgspec.Struct]
    options: tuple[Option, ...]
    read: Callable[[Any], Blueprint]
    suggested: Values = {}
    learner: str = "q-learning"

    @property
    def declared(self) -> tuple[Option, ...]:
        return (GAMMA, *self.options, MAX_STEPS)

    @property
    def keys(self) -> list[str]:
        return [*Heading.__struct_fields__, *self.file.__struct_fields__, *defaults(self.declared)]


KINDS = {
    "grid": Kind(GridFile, grid.OPTIONS, lambda file: grid.GridBlueprint(read_layout(file))),
    "table": Kind(TableFile, (), read_table),
    "bandit": Kind(BanditFile, (), read_bandit, {"alpha": "1/n", "epsilon": 0.1}),
    "chase": Kind(ChaseFile, ChaseBlueprint.options, ChaseBlueprint, {"epsilon": 0.1}, "linear-q"),
}


def _misplaced(key: str, where: str) -> str:
    """A key may be right, but in the wrong place or in the wrong kind of level."""
    kinds = [name for name, kind in KINDS.items() if key in kind.keys]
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


def _optimism(layout: Layout, options: Values) -> Values:
    """For a large map, where random moves may never find a far goal.

    Every Q starts as high as the best exit, so that an untried action looks best. It falls
    quickly only under a discount and an α near 1, and such an α needs a world with no noise.
    """
    best = max(tile.exit or 0.0 for tile in layout.tiles)
    if best <= 0 or options["noise"] or options["gamma"] == 1 or (~layout.walls).sum() <= SMALL_MAP:
        return {}
    return {"initial_q": best, "alpha": "1000/(999+n)", "epsilon": 0.1}


def level_keys(text: str, lay: bool) -> dict[str, Any]:
    if is_toml(text):
        return read_toml(text)
    walled = "%" in text and re.search(r"^ *+%[,;\t]?%", tidy(text), re.MULTILINE)
    return {"map": text, "kind": "chase" if lay or walled else "grid"}


def read_level(text: str, name: str, title: str) -> Level:
    """`title` serves if the file gives none."""
    table = level_keys(text, lay=name.lower().endswith(".lay"))
    kinds = [table.pop(key) for key in list(table) if spelling(key) == "kind"] or ["grid"]
    if (kind := KINDS.get(spelling(kinds[0]))) is None:
        raise unknown("kind", kinds[0], KINDS)
    if len(kinds) > 1:
        raise InputError("The key kind is set twice. Keep one.")
    table = _respell(table, kind.keys)
    _respell_tiles(table.get("tiles"))
    options = defaults(kind.declared)
    options |= read_options({key: table[key] for key in options if key in table}, kind.declared)

    heading = convert(table, Heading)
    agent = _respell(heading.agent, ["name", *defaults(LEARNER_OPTIONS)], " in [agent]")
    learner, implied = find_learner(agent.pop("name", kind.learner))
    blueprint = kind.read(convert(table, kind.file))
    suggested = dict(kind.suggested)
    if not heading.agent and isinstance(blueprint, grid.GridBlueprint):
        suggested |= _optimism(blueprint.layout, options)
    if table.get("policy"):
        suggested["policy"] = "drawn"
    suggested |= select_strategy(implied | read_options(agent, LEARNER_OPTIONS))
    return Level(
        name=name,
        title=" ".join(printable(heading.title or blueprint.title or title).split())[:200],
        about=" ".join(printable(heading.about[:2000]).split()),
        text=text,
        blueprint=blueprint,
        options=options,
        suggested_agent=learner.name,
        suggested_options=suggested,
        measure=str(MEASURE.read(heading.measure)),
        episodes=heading.episodes,
    )


def refuse_slips(level: Level) -> None:
    """Refuses what has a meaning, but hardly the one intended.

    This is for level files only: nobody can mend the level inside a saved run.
    """
    if isinstance(level.blueprint, Ready) and isinstance(level.world, Table):
        refuse_slip_of_case(level.world)
    if not is_toml(level.text):
        for line in f"{level.text[:2000]}\n{level.text[-2000:]}".splitlines():
            setting = re.fullmatch(r"([\w -]+): *\S+", line.strip(" \t,;"))
            if setting and (key := spelling(setting[1])) in defaults(OPTIONS):
                raise InputError(
                    f"{quote(setting[0])} would be taken for a caption, and set nothing. Delete it "
                    f"and give --{key.replace('_', '-')}, or write the level as TOML."
                )
