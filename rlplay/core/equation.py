"""An update written out so that a student with a calculator gets the same digits."""

import math
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from rlplay.core.numbers import short


class Equation(NamedTuple):
    name: str  # Q(B1,→)
    rule: str  # (1 - α)·Q + α·(r + γ·max Q(C1,·))
    working: str  # (1 - 0.5)·0.762 + 0.5·(-0.04 + 0.9·0.841)
    result: str  # 0.739

    @property
    def assigns(self) -> bool:
        """Whether it changes a stored number. One such as δ is only worked out."""
        return self.name[0] in "QVwθ"

    @property
    def lead(self) -> str:
        return self.name + (" ← " if self.assigns else " = ")


def worked(
    name: str,
    rule: str,
    template: str,
    compute: Callable[..., float],
    numbers: Sequence[float],
    value: float,
) -> Equation:
    """Fill `template` with the fewest digits of `numbers` from which `compute` gives `value`."""
    result = short(value)
    for digits in range(3, 16):
        shown = [short(x, digits) for x in numbers]
        if "∞" in "".join(shown) or short(compute(*map(float, shown))) == result:
            break
    else:  # more digits do not help on a rounding boundary, but they do where terms cancel
        on_boundary = math.isclose(compute(*map(float, shown)), value, rel_tol=1e-9)
        shown = [short(x, 4 if on_boundary else 17) for x in numbers]
    working = re.sub(r"(·|[-+] )(-[\d.∞]+(?:e-\d+)?)", r"\1(\2)", template.format(*shown))
    return Equation(name, rule, working, result)
