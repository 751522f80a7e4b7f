"""How the text of a level was read, so that its author can check it."""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from rlplay.core.errors import printable

MOST_LISTED = 8


class Reading(NamedTuple):
    form: str = ""  # such as "a drawn box"
    facts: tuple[str, ...] = ()  # its size, start and ends
    captions: tuple[str, ...] = ()  # the lines of titles and notes, which set nothing
    skipped: tuple[str, ...] = ()  # all else that was left out, in words
    doubt: str = ""  # why a file is refused. The level inside a saved run must still open.

    @property
    def text(self) -> str:
        left_out = [*(f"'{printable(line[:70])}'" for line in self.captions), *self.skipped]
        lines = [f"Read as {self.form}: {'; '.join(self.facts)}."] if self.form else []
        return "\n".join(lines + [f"Skipped: {'; '.join(left_out)}."] * bool(left_out))


def listed(noun: str, names: Iterable[str], count: int) -> str:
    """`exits A1, B2 and 5 more`. Only the first names are asked for."""
    more = f" and {count - MOST_LISTED:,} more" * (count > MOST_LISTED)
    shown = ", ".join(islice(names, MOST_LISTED))
    return f"{noun}{'s' * (count > 1)} {shown}{more}" if count else f"no {noun}"
