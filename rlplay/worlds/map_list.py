"""A map as a Python list: of strings, or of lists of cells. It is matched, and never run."""

import re

from rlplay.core.pasted_text import straight_quotes
from rlplay.worlds.cells import MOST_CELLS_A_SIDE, refuse_past, too_large

_START = re.compile(
    r"""^ *+(?:([\w.]++)(?:: [\w\[\]]++)? *+= *+)?(?:\w+\.array\()?\[""", re.MULTILINE
)
_STRING = r""""[^"\n\\]*+"|'[^'\n\\]*+'"""
_ITEM = rf"{_STRING}|[-+\w./]++"
_ROW = rf"{_STRING}|\[(?:[\s,]++|{_ITEM})*+\]"
_BODY = re.compile(rf"((?:[\s,]++|{_ROW})++)\][ ),;]*+$", re.MULTILINE)
_REMARK = re.compile(rf"({_STRING})|#.*")


def list_name(text: str) -> str | None:
    """The name that the text gives to its list, if that is all that it sets."""
    start = _START.search(text)
    return start[1] if start and not re.search(r"(?m)^[^#\n=]*+=", text[start.end() :]) else None


def _line(row: str) -> str:
    if not row.startswith("["):
        return row[1:-1] if row[1:-1].strip() else "." * (len(row) - 2)
    refuse_past(width=row.count(",") - 1)
    return "\t".join(item.strip("\"' ") or "." for item in re.findall(_ITEM, row))


def without_list(text: str) -> tuple[str, list[str]] | None:
    """The text with a plain row for each item of its list, and the remarks in that list."""
    if not (start := _START.search(text)):
        return None
    rest, remarks = straight_quotes(text[start.end() :]), []
    if rest.count(",") > 2 * MOST_CELLS_A_SIDE**2:
        raise too_large(f"{rest.count(','):,} commas")
    if "#" in rest:
        remarks = [found[0] for found in _REMARK.finditer(rest) if not found[1]]
        rest = _REMARK.sub(r"\1", rest) if remarks else rest
    if not (body := _BODY.match(rest)):
        return None
    rows = re.findall(_ROW, body[1])
    refuse_past(len(rows))
    return "\n".join([text[: start.start()], *map(_line, rows), rest[body.end() :]]), remarks
