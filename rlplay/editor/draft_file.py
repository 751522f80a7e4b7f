"""Turns a draft into the text of a level file, and so into a Level."""

from itertools import compress

import msgspec
import numpy as np

from rlplay.core.board import EAST, SOUTH
from rlplay.core.errors import InputError
from rlplay.editor.draft import OPTIONS, Draft
from rlplay.editor.draft_world import DraftWorld
from rlplay.editor.toml_text import aligned, number_text, pairs
from rlplay.lab.level import USUAL_EPISODES, Level
from rlplay.lab.level_file import read_level
from rlplay.worlds.cells import cell_name
from rlplay.worlds.grid_layout import FLOOR, POINTERS, Tile


def tile_keys(tile: Tile) -> dict[str, object]:
    keys = msgspec.structs.asdict(tile)
    return {key: value for key, value in keys.items() if value is not getattr(FLOOR, key)}


def _policy(draft: Draft) -> str:
    if draft.arrows is None:
        return ""
    draft_world, signs = DraftWorld(draft), [way[0] for way in POINTERS]
    arrows = (draft.arrows.reshape(-1, 4) & draft_world.is_floor[:, None]).tolist()
    cells = ["".join(compress(signs, ways)) or "." for ways in arrows]
    return aligned(np.where(draft_world.is_wall, "#", cells).reshape(draft.shape).tolist())


def _walls_between(draft: Draft) -> list[str]:
    """The lines of that key, with a few walls on each."""
    walls = [
        f'"{cell_name(y, x)} {cell_name(y + (side == SOUTH), x + (side == EAST))}",'
        for y, x, side in sorted(draft.inner_walls)
    ]
    lines = ["  " + " ".join(walls[at : at + 6]) for at in range(0, len(walls), 6)]
    return ["walls_between = [", *lines, "]"] if walls else []


def level_text(draft: Draft) -> str:
    """Only what differs from the defaults."""
    table: dict[str, object] = {"title": draft.title, "about": draft.about}
    if draft.measure != "return":
        table["measure"] = draft.measure
    if draft.episodes != USUAL_EPISODES:
        table["episodes"] = draft.episodes
    for option in OPTIONS:
        if (value := draft.options[option.name]) != option.default:
            fraction = isinstance(value, float) and "/" in (text := number_text(value))
            table[option.name] = text if fraction else value
    letters = np.array(list(draft.legend), object)
    table |= {
        "start": draft.start or "",
        "wind": draft.wind if any(draft.wind) else "",
        "map": aligned(letters[draft.cells].tolist()),
        "policy": _policy(draft),
    }
    lines = pairs({key: value for key, value in table.items() if value != ""})
    lines += _walls_between(draft)
    for change in draft.changes:
        keys = msgspec.structs.asdict(change)
        lines += ["", "[[change]]", *pairs({key: x for key, x in keys.items() if x})]
    tiles = draft.own | {
        key: tile for key, tile in draft.used.items() if key in draft.added_letters
    }
    sections = {"tiles": {key: tile_keys(tiles[key]) for key in tiles}, "agent": draft.agent}
    for name, section in sections.items():
        lines += ["", f"[{name}]", *pairs(section)] if section else []
    return "\n".join(lines) + "\n"


def level_of(draft: Draft, name: str = "", title: str = "") -> Level:
    """By way of its text, so that what is solved and played is what would be saved."""
    if problem := DraftWorld(draft).problem:
        raise InputError(problem)
    level = read_level(level_text(draft), name, title)
    if level.blueprint.layout.shape != draft.shape:
        raise InputError("This map would be misread. Add a column of floor or walls.")
    return level
