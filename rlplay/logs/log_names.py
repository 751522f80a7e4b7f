"""Which of a log's spellings are one state, or one action."""

import re
from collections.abc import Iterable

import numpy as np

from rlplay.core.arrays import Bools, Ints
from rlplay.core.errors import InputError, printable, quote
from rlplay.lab.files import from_text

_HEADING = re.compile(r"episode *\d+ *: *(?=\S)", re.IGNORECASE)
_BULLET = re.compile(r"(?:\d+[.):]|[-*•]) +(?=\S)")
_WHOLE = re.compile(r"(-?\d+)\.0+")  # as pandas writes a column that has a gap


def name_key(name: str) -> str:
    """Equal for two spellings of one name."""
    if name.endswith("0") and "." in name and (whole := _WHOLE.fullmatch(name)):
        return whole[1]
    return name.casefold().replace(", ", ",")


def without_headings(spellings: Iterable[str]) -> tuple[list[str], Bools]:
    """`Episode 2: B` is B. Also returns which of them had such a heading."""
    found = [(text, _HEADING.match(text) if ":" in text else None) for text in spellings]
    names = [text[heading.end() :] if heading else text for text, heading in found]
    return names, np.array([heading is not None for _, heading in found])


def without_bullets(spellings: list[str], acts: Bools, reached: Bools) -> list[str]:
    """If every line is an item of a list, as in `1. B, east, C, -1`."""
    if (acts & reached).any() or not all(map(_BULLET.match, np.array(spellings, object)[acts])):
        return spellings
    marked = zip(spellings, acts.tolist(), strict=True)
    return [_BULLET.sub("", text, count=1) if is_item else text for text, is_item in marked]


def merge_spellings(spellings: Iterable[str], acts: Iterable[bool]) -> tuple[list[str], Ints]:
    """The names, and each spelling's place among them.

    `c` is `C`, unless both act: then they may be two states, or a slip of the hand.
    """
    names: list[str] = []
    places: dict[str, int] = {}
    merged, acting = [], set[int]()
    for text, does_act in zip(spellings, acts, strict=False):
        if not (name := printable(from_text(text)).strip()):
            raise InputError("A state or an action has only invisible characters. Give it a name.")
        place = places.setdefault(name_key(name), len(names))
        if place == len(names):
            names.append(name)
        elif does_act and place not in acting:
            names[place] = name
        elif does_act and name != names[place] and name.casefold() == names[place].casefold():
            raise InputError(
                f"The states {quote(names[place])} and {quote(name)} differ only in letter "
                "case. Spell them alike, or rename one."
            )
        if does_act:
            acting.add(place)
        merged.append(place)
    return names, np.array(merged)
