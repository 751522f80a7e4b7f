"""Splits one line of a log into fields."""

import re
from functools import lru_cache

from rlplay.core.numbers import read_cell

HOW_TO_WRITE = "Write each line as state, action, next, reward; or name the columns in a header."
ARROW = r"(?<=[^\s,;|-]) *+(?:-*->|=>|→|⟶) *+(?=[^\s,;|])"  # alone in a field, it is an action
SEPARATORS = {"\t": "\t", ";": ";", "|": r"\|", ",": ",", "mixed": rf"{ARROW}|[,;|\t]", " ": r"\s+"}
_EPISODE = r"(?:episode|trial|trajectory|ep)"
HEADING = re.compile(rf"(?i)\W*+{_EPISODE}[^\w(]*+(\d*+)(?: of \d+)?[^\w(]*+(?:\([^(),]*\))?\W*+")
# What may stand before a row: a heading, or the mark of a list.
PREFIX = (
    rf"(?i: *+(?:({_EPISODE} *\d+ *[:=] *)|(?:(?:step )?(\d{{1,9}})[.):]|[-*•]) +)(?=[^\s,;|]))"
)
_ENCLOSED = r'"(?:[^"]|"")*+"|\([^()]*+\)|\[[^\[\]]*+\]'  # no separator counts inside these
_TUPLES = (r"[(<⟨]((?:[^()<>⟨⟩]|->|\([^()]*+\))*+)[)>⟩]", r"\[([^\[\]]*+)\]")
_COMMENT = re.compile(rf"({_ENCLOSED})|(?: # |(?<=[\d;)\]]) +#).*")


def read_reward(text: str) -> float | None:
    return read_cell(text.rstrip(";, "), decimal_comma=True)


def _unquoted(field: str) -> str:
    is_quoted = len(field) > 1 and field[0] == field[-1] == '"'
    return field[1:-1].replace('""', '"').strip() if is_quoted else field


def _fields(text: str, separator: str) -> list[str]:
    text = text.strip() if separator == " " else text
    cuts = [x.span() for x in re.finditer(f"{_ENCLOSED}|({SEPARATORS[separator]})", text) if x[1]]
    starts, ends = [0, *(end for _, end in cuts)], [*(start for start, _ in cuts), len(text)]
    fields = [_unquoted(text[i:j].strip()) for i, j in zip(starts, ends, strict=True)]
    if separator == " " and len(fields) > 4:
        return [field for field in fields if field not in ("->", "→")]
    return fields


@lru_cache(2**14)  # a long log repeats its lines
def split(line: str, separator: str) -> list[list[str]]:
    """The rows on a line: one, or one for each tuple, as in `(A, go, B, 1), (B, go, C, 2)`."""
    line = re.sub("[“”]", '"', re.sub(f"^{PREFIX}", "", line))
    line = _COMMENT.sub(r"\1", line) if "#" in line else line
    for pattern in _TUPLES:
        parts = re.split(pattern, line)
        if len(parts) > 1 and re.fullmatch(r"(?:\w+ *=)?[\s,;.\[\]]*", "".join(parts[::2])):
            return [_fields(part, separator) for part in parts[1::2]]
    return [_fields(line, separator)]


def closes_a_list(line: str) -> bool:
    """Whether the line ends a list of tuples, as in `(B, go, C, 2)]`."""
    rest = re.sub(_TUPLES[0], "", line)
    return re.fullmatch(r"(?:\w+ *=)?[\s,\[]*\]\W*", rest) is not None


def trimmed(fields: list[str]) -> list[str]:
    """Without the empty fields at each end."""
    filled = [at for at, field in enumerate(fields) if field]
    return fields[filled[0] : filled[-1] + 1] if filled else []
