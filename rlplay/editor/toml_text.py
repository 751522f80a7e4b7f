"""TOML as a person would type it: maps in aligned blocks, and 2/3 as a fraction."""

import json
import re
from collections.abc import Mapping, Sequence
from fractions import Fraction

import rtoml

_STRINGS = re.compile(r"""(?s)"{3}(?:\\.|.)*?"{3,5}|'{3}.*?'{3,5}|"(?:\\.|[^"])*"|'[^']*'|(#)""")


def number_text(x: float) -> str:
    """It reads back as the very same number."""
    text, ratio = repr(x + 0.0).removesuffix(".0"), Fraction(x).limit_denominator(100)
    return str(ratio) if len(text) > 14 and float(ratio) == x else text


def signed(x: float) -> str:
    return ("+" if x > 0 else "") + number_text(x)


def aligned(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    gap = " " * min(2, max(widths))
    return "".join(gap.join(map(str.ljust, row, widths)).rstrip() + "\n" for row in rows)


def _escaped(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1].replace("\x7f", r"\u007f")


def _value(value: object) -> str:
    if isinstance(value, Mapping):
        return f"{{ {', '.join(pairs(value))} }}" if value else "{}"
    if isinstance(value, str) and "\n" in value:
        return '"""\n' + "\n".join(map(_escaped, value.split("\n"))) + '"""'
    if isinstance(value, str):
        return f'"{_escaped(value)}"'
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return json.dumps(value, ensure_ascii=False)


def pairs(table: Mapping[str, object]) -> list[str]:
    keys = (key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _value(key) for key in table)
    return [f"{key} = {_value(value)}" for key, value in zip(keys, table.values(), strict=True)]


def is_valid_toml(text: str) -> bool:
    try:
        return bool(rtoml.loads(text))
    except rtoml.TomlParsingError:
        return False


def has_comments(toml: str) -> bool:
    return any(match[1] for match in _STRINGS.finditer(toml))
