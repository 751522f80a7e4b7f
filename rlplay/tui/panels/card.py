"""A lesson's words, on a card above the playground."""

import re
from collections.abc import Sequence

from rlplay.core.errors import printable
from rlplay.course.lesson import CLAIM
from rlplay.tui.canvas import Canvas, Line, Span
from rlplay.tui.look import Ink, Look

GAP = "    "
KNOT = "\u00a0"


def prose(text: str, look: Look, ink: Ink | None = None) -> list[Span]:
    """Claims show only their text. What stands between backticks is a key or a formula."""
    parts = " ".join(printable(CLAIM.sub(r"\1", text)).split()).split("`")
    return [
        (_knit(part), look.good if at % 2 else ink or look.text) for at, part in enumerate(parts)
    ]


def _knit(text: str) -> str:
    """So that a line does not break inside a sum."""
    return re.sub(r" ([-+=←/]) ", rf"{KNOT}\1{KNOT}", text)


def wrap(canvas: Canvas, words: Line, indent: int = 0) -> list[Line]:
    def untied(span: Span) -> Span:
        return span if isinstance(span, str) else (span[0].replace(KNOT, " "), span[1])

    return [list(map(untied, line)) for line in canvas.wrap(words, indent)]


def choice_lines(canvas: Canvas, choices: Sequence[object]) -> list[list[tuple[int, Line]]]:
    """Rows of numbered choices, as many to a row as fit."""
    rows: list[list[tuple[int, Line]]] = []
    room = 0
    for number, choice in enumerate(choices, 1):
        label = (f" {number} ", canvas.look.badge)
        for line in wrap(canvas, [label, " ", *prose(str(choice), canvas.look)], indent=4):
            if canvas.measure(line) > room:
                rows.append([])
                room = canvas.width
            rows[-1].append((number, line))
            room -= canvas.measure([*line, GAP])
    return rows


def leaves(blocks: Sequence[Sequence[object]], height: int) -> list[range]:
    """Which lines go on each leaf of a card. A block is split only if it cannot fit on one."""
    starts, line = [0], 0
    for block in blocks:
        if line > starts[-1] and line + len(block) > starts[-1] + height:
            starts.append(line)
        line += len(block)
        starts += range(starts[-1] + height, line, height)
    return [range(*ends) for ends in zip(starts, [*starts[1:], line], strict=True)]
