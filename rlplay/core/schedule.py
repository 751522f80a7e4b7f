"""A rate, such as α or ε, that is constant or shrinks with a count n."""

import math
import re
from typing import NamedTuple

from rlplay.core.numbers import read_number

_X = r"[0-9.]+"
_BASE = rf"(?:n|\((?P<before>{_X})\+n\)|\(n\+(?P<after>{_X})\)|\(n\))"
_FORMS = (
    rf"(?P<scale>{_X})/{_BASE}(?:\^(?P<power>{_X}))?",
    rf"(?P<scale>{_X})/(?P<root>sqrt|√){_BASE}",
    rf"(?:(?P<scale>{_X})\*)?{_BASE}\^\(?-(?P<power>{_X})\)?",
)


class Schedule(NamedTuple):
    """scale / (shift + n) ^ power. One that shrinks is never above 1."""

    scale: float
    shift: float = 0.0
    power: float = 0.0

    def at(self, n: int) -> float:
        if self.power == 0.0:
            return self.scale
        base = self.shift + n
        if self.power == 0.5:  # pow alone takes as long as a whole step
            base = math.sqrt(base)
        elif self.power != 1.0:
            base = math.pow(base, self.power)
        return min(1.0, self.scale / base)


def read_schedule(given: object) -> Schedule | None:
    """`0.5`, `1/n`, `50/(49+n)`, `1/sqrt(n)` or `n^-0.6`; None if it is no such thing."""
    if (number := read_number(given)) is not None:
        return Schedule(number) if number >= 0 else None
    text = str(given).lower().replace(" ", "").replace("**", "^").replace("−", "-")
    for form in _FORMS:
        if match := re.fullmatch(form, text):
            parts = match.groupdict()
            scale = read_number(parts["scale"] or 1)
            shift = read_number(parts["before"] or parts["after"] or 0)
            power = read_number(parts.get("power") or (0.5 if "root" in parts else 1))
            if scale and shift is not None and power and power <= 4 and shift < 1e15:
                return Schedule(scale, shift, power)
    return None
