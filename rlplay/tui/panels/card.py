"""A lesson's words, on a card above the playground."""

import re
from collections.abc import Mapping, Sequence

from rlplay.core.errors import printable
from rlplay.course.lessons.lesson import CLAIM
from rlplay.tui.canvas import Canvas, Line, Span
from rlplay.tui.theme import Ink, Theme

Row = list[tuple[str, Line]]  # its parts, each with its letter if it is a choice
GAP = "    "
LONGEST_UNBROKEN = 50
NO_BREAK_SPACE = "\u00a0"


def _parts(text: str) -> list[str]:
    """Claims show only their text. Every second part is a key or a formula."""
    return " ".join(printable(CLAIM.sub(r"\1", text)).split()).split("`")


def plain(text: str) -> str:
    return "".join(_parts(text))


def styled(text: str, theme: Theme, ink: Ink | None = None) -> list[Span]:
    return [
        (_keep_together(part, at % 2 == 1), theme.good if at % 2 else ink or theme.text)
        for at, part in enumerate(_parts(text))
    ]


def _keep_together(text: str, is_formula: bool) -> str:
    """So that a line does not break inside a sum."""
    if is_formula and len(text) <= LONGEST_UNBROKEN:
        return text.replace(" ", NO_BREAK_SPACE)
    return re.sub(r" ([-+=/]) ", rf"{NO_BREAK_SPACE}\1{NO_BREAK_SPACE}", text)


def wrap(canvas: Canvas, words: Line, indent: int = 0) -> list[Line]:
    def with_plain_spaces(span: Span) -> Span:
        return span if isinstance(span, str) else (span[0].replace(NO_BREAK_SPACE, " "), span[1])

    return [list(map(with_plain_spaces, line)) for line in canvas.wrap(words, indent)]


def choice_rows(canvas: Canvas, choices: Mapping[str, str]) -> list[Row]:
    """As many to a row as fit."""
    rows: list[Row] = []
    room = 0
    for letter, choice in choices.items():
        label = (f" {letter} ", canvas.theme.badge)
        for line in wrap(canvas, [label, " ", *styled(choice, canvas.theme)], indent=4):
            if canvas.measure(line) > room:
                rows.append([])
                room = canvas.width
            rows[-1].append((letter, line))
            room -= canvas.measure([*line, GAP])
    return rows


def split_into_cards(blocks: Sequence[Sequence[object]], height: int) -> list[range]:
    """Which lines go on each card of a page. A block is split only if it cannot fit on one."""
    starts, line = [0], 0
    for block in blocks:
        if line > starts[-1] and line + len(block) > starts[-1] + height:
            starts.append(line)
        line += len(block)
        starts += range(starts[-1] + height, line, height)
    return [range(*ends) for ends in zip(starts, [*starts[1:], line], strict=True)]
