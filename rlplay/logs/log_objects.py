"""Reads a log that is a list or a DataFrame. It is written out as text, and read like a file."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from numbers import Real
from os import PathLike
from typing import Any

import numpy as np

from rlplay.core.errors import InputError, printable, quote
from rlplay.logs.log_columns import GYM_ORDER, USUAL_ORDER, as_header
from rlplay.logs.log_file import Log, open_log, read_log
from rlplay.logs.log_lines import HOW_TO_WRITE
from rlplay.logs.log_text import HOW_TO_COMMENT

HOW_TO_GIVE = (
    "A log is a path, a DataFrame, a list of tuples (state, action, next, reward), "
    "or a list of episodes that are such lists."
)
HOW_TO_NAME = 'Name the fields in a first tuple, such as ("state", "action", "reward", "next").'
_CONTAINERS = (tuple, list, dict, np.ndarray)
Row = tuple[int, int, Any]  # the number of its episode or 0, its own number, and its fields


def _text(field: object) -> str:
    if isinstance(field, str):
        return printable(field)
    if isinstance(field, np.ndarray | np.generic):
        field = field.tolist()
    if isinstance(field, tuple | list):
        return f"({', '.join(map(_text, field))})"
    if isinstance(field, float):
        return "" if math.isnan(field) else repr(field).removesuffix(".0")
    return printable(str(field))


def _line(fields: Iterable[object]) -> str:
    return ",".join('"' + _text(field).replace('"', '""') + '"' for field in fields)


def _place(row: Row) -> str:
    return f"Episode {row[0]}, row {row[1]}" if row[0] else f"Row {row[1]}"


def _rows(items: Iterable[Any]) -> Iterator[Row]:
    """A row has a reward, so a list that holds only lists is an episode."""
    episode = number = 0
    for item in items:
        if not isinstance(item, _CONTAINERS):
            raise InputError(f"{quote(item)} is not a transition. {HOW_TO_GIVE}")
        if isinstance(item, dict) or not all(isinstance(x, _CONTAINERS) for x in item):
            yield 0, (number := number + 1), item
        else:
            episode += 1
            yield from ((episode, at, row) for at, row in enumerate(item, 1))


def _header_by_types(rows: list[Row]) -> tuple[str, ...]:
    """Nothing, unless the types show which field is the reward."""
    if {len(fields) for *_, fields in rows} not in ({4}, {5}, {6}):
        return ()
    _, _, third, fourth, *more = (
        set(map(type, x)) for x in zip(*(row[2] for row in rows), strict=True)
    )
    if not all(types <= {bool, np.bool_} for types in more):
        return ()
    numeric = [all(issubclass(x, Real) for x in types) for types in (third, fourth)]
    decimal = [any(issubclass(x, float | np.floating) for x in types) for types in (third, fourth)]
    for is_third, is_fourth in (numeric, decimal):
        if is_third != is_fourth:
            return (*(GYM_ORDER if is_third else USUAL_ORDER), *("done", "truncated")[: len(more)])
    return ()


def _table(given: Any) -> tuple[Iterable[object], list[Row]]:
    """The header, which may be empty, and the rows."""
    if hasattr(given, "itertuples"):
        frame = given.reset_index() if any(given.index.names) else given
        cells = frame.astype(object).where(frame.notna(), math.nan)
        rows = [(0, at, row) for at, row in enumerate(cells.itertuples(False, None), 1)]
        if any(isinstance(title, str) for title in frame.columns):
            return frame.columns, rows
    elif isinstance(given, Iterable) and not isinstance(given, Mapping | bytes):
        rows = list(_rows(given))
    else:
        raise InputError(f"{HOW_TO_GIVE} This is a {type(given).__name__}.")
    first = rows[0][2] if rows else ()
    if isinstance(first, dict):
        for row in rows:
            if not isinstance(row[2], dict) or row[2].keys() != first.keys():
                raise InputError(f"{_place(row)}: its keys are not those of the first row.")
        return first, [(e, at, [row[key] for key in first]) for e, at, row in rows]
    if as_header(_line(first), ","):
        return first, rows[1:]
    names = getattr(first, "_fields", ())
    return names if as_header(_line(names), ",") else _header_by_types(rows), rows


def log_from(given: object) -> Log:
    if isinstance(given, Log):
        return given
    if isinstance(given, str | PathLike):
        return open_log(given)
    header, rows = _table(given)
    if not rows:
        raise InputError(f"The log has no transitions. {HOW_TO_GIVE}")
    lines, by_line, episode = [_line(header)], {}, rows[0][0]
    for row in rows:
        if row[0] != episode:
            lines.append("---")
        lines.append(_line(row[2]))
        by_line[len(lines)], episode = row, row[0]
    try:
        log = read_log("\n".join(lines))
    except InputError as error:
        if not (found := re.fullmatch(r"Line (\d+): (.*)", str(error))):
            raise InputError(str(error).replace(HOW_TO_WRITE, HOW_TO_NAME)) from None
        at = by_line.get(int(found[1]))
        problem = re.sub(r"Put a header on top.*", HOW_TO_NAME, found[2])
        problem = problem.replace(HOW_TO_COMMENT, "").strip()
        raise InputError(f"{_place(at) if at else 'The columns'}: {problem}") from None
    for number in sorted(by_line.keys() - set(log.line.tolist()))[:1]:  # a file may have notes
        problem = f"{quote(by_line[number][2])} is not a whole transition."
        raise InputError(f"{_place(by_line[number])}: {problem}")
    return log
