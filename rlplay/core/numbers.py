"""Numbers as people type them, and as the screen shows them."""

import math
import re

from rlplay.core.errors import InputError

LARGEST = 1e12  # keeps every sum and product in a run finite

_DECIMAL = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_NUMBER = re.compile(rf"([-+]?{_DECIMAL})(?:/({_DECIMAL})|(%))?")
_DASHES = str.maketrans("−–—", "---", " ")


def read_number(given: object) -> float | None:
    """`0.2`, `-1`, `2/3` or `20%` as a number, or None if it is no such thing."""
    match = _NUMBER.fullmatch(str(given).translate(_DASHES))
    if not match:
        return None
    divisor = 100.0 if match[3] else float(match[2] or 1)
    value = float(match[1]) / divisor if divisor else math.inf
    return value + 0.0 if math.isfinite(value) else None


def read_cell(text: str) -> float | None:
    """A number in a sheet, which may have a decimal comma. `1,000` is ambiguous, so is none."""
    number = read_number(re.sub(r",(?!\d{3}$)|(?<=^0),|(?<=^-0),", ".", text.strip()))
    return number if number is not None and abs(number) <= LARGEST else None


def refuse_mixed_decimals(text: str) -> None:
    """For a sheet whose commas do not separate cells."""
    if (
        "," in text
        and re.search(r"\d,\d", text)
        and (doubt := re.search(r"(?<![\w.])[1-9]\d{0,2}\.\d{3}\b", text))
    ):
        raise InputError(
            f"Beside decimal commas, {doubt[0]} may be thousands. Write it with no point."
        )


def _special(x: float) -> str:
    return "-" if math.isnan(x) else "∞" if x > 0 else "-∞"


def fixed(x: float, decimals: int = 2, sign: bool = True) -> str:
    """`+0.48`. Zero has no sign."""
    if not math.isfinite(x):
        return _special(x)
    digits = f"{abs(x):.{decimals}f}"
    if not float(digits):
        return digits
    return ("-" if x < 0 else "+" if sign else "") + digits


def short(x: float, digits: int = 3) -> str:
    """`0.9`, `0.00412`, `-13.255`, `41233`: each extra digit adds one more, less trailing zeros."""
    if not math.isfinite(x):
        return _special(x)
    if abs(x) < 1:
        return f"{x + 0.0:.{digits}g}"
    decimals = digits - max(0, int(math.log10(abs(x))) - 1)
    return f"{x:.{decimals}f}".rstrip("0").rstrip(".") if decimals > 0 else f"{x:.0f}"


def fit(x: float, width: int, decimals: int = 2, sign: bool = True) -> str:
    """The most exact form of x within `width` characters, or nothing if none fits."""
    for places in range(decimals, -1, -1):
        text = fixed(x, places, sign)
        for form in (text, re.sub(r"^([-+]?)0\.", r"\1.", text)):
            if len(form) <= width:
                return form
    for unit, suffix in ((1e3, "k"), (1e6, "M"), (1e9, "G"), (1e12, "T")):
        for places in (1, 0):
            text = fixed(x / unit, places, sign) + suffix
            if abs(x) >= unit * 0.9995 and len(text) <= width:
                return text
    return fit(x, width, decimals, sign=False) if sign and x > 0 else ""


def percent(chance: float) -> str:
    """Only what is certain or impossible reads 100% or 0%."""
    if 0 < chance < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= chance < 1 - 1e-12 else f"{chance:.0%}"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
