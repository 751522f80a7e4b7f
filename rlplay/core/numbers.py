"""Numbers as people type them, and as the screen shows them."""

import math
import re

from rlplay.core.errors import InputError

LARGEST = 1e12  # keeps every sum and product in a run finite

_DECIMAL = r"(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?"
_NUMBER = re.compile(rf" *+([-+]?) *+({_DECIMAL}) *+(?:/ *+({_DECIMAL})|(%))? *")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_TYPESET = _FULL_WIDTH | str.maketrans("−–—‐‑‒\u00a0\u2009\u202f", "------   ")
_SPACED_THOUSANDS = re.compile(r"(?<=\d) (?=\d{3}\b)")
# Two marks, or one mark twice, leave no doubt which of them groups the thousands.
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}(?=[.,])(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
DOUBTFUL_COMMA = re.compile(r"(?<![\w.,])[1-9]\d{0,2},\d{3}(?![\w.,])")
DOUBTFUL_POINT = re.compile(r"(?<![\w.,])[1-9]\d{0,2}\.\d{3}(?![\w.,])")
DECIMAL_COMMA = re.compile(r"\d,(?:\d\d?|\d{4,})(?![\d.,])|(?<![\d.,])0,\d")


def read_number(given: object) -> float | None:
    """`0.2`, `-1`, `2/3` or `20%` as a number, or None if it is not one."""
    text = str(given)
    match = _NUMBER.fullmatch(text) or _NUMBER.fullmatch(
        _SPACED_THOUSANDS.sub("", text.translate(_TYPESET))
    )
    if not match:
        return None
    sign, digits, denominator, percent_sign = match.groups()
    divisor = 100.0 if percent_sign else float(denominator or 1)
    value = float(sign + digits) / divisor if divisor else math.inf
    return value + 0.0 if math.isfinite(value) else None


def read_cell(text: str, decimal_comma: bool = False) -> float | None:
    """A number in a sheet, in any country's style. `1,000` is none, unless commas are decimal."""
    text = text.strip().removeprefix("'")  # typed so that a spreadsheet keeps the + of +1
    if "," in text:
        if grouped := _GROUPED.fullmatch(text):
            text = text.replace(grouped[1], "")
        elif not decimal_comma and DOUBTFUL_COMMA.search(text):
            return None
    number = read_number(text.replace(",", "."))
    return number if number is not None and abs(number) <= LARGEST else None


def with_point(given: object) -> object:
    """An option typed as `0,5` is 0.5."""
    is_decimal = isinstance(given, str) and given.count(",") == 1 and DECIMAL_COMMA.search(given)
    return str(given).replace(",", ".") if is_decimal else given


def doubtful(number: str) -> InputError:
    """For `1,000`, or for `1.000` beside decimal commas."""
    whole, part = re.split("[.,]", number)
    return InputError(
        f"{number} may be thousands, or a decimal. Write it as {whole}{part} or as {number}0."
    )


def _not_finite(x: float) -> str:
    if math.isnan(x):
        return "-"
    return "∞" if x > 0 else "-∞"


def fixed(x: float, decimals: int = 2, sign: bool = True) -> str:
    """`+0.48`. Zero has no sign."""
    if not math.isfinite(x):
        return _not_finite(x)
    digits = f"{abs(x):.{decimals}f}"
    if not float(digits):
        return digits
    return ("-" if x < 0 else "+" if sign else "") + digits


def short(x: float, digits: int = 3) -> str:
    """`0.9`, `0.00412`, `-13.255`, `41233`: each extra digit adds one more. No trailing zeros."""
    if not math.isfinite(x):
        return _not_finite(x)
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
            if abs(x) >= unit * 0.9995 and len(text) <= min(width, 8):  # not 1000000000k
                return text
    return fit(x, width, decimals, sign=False) if sign and x > 0 else ""


def percent(chance: float) -> str:
    """Only what is certain or impossible reads 100% or 0%."""
    if 0 < chance < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= chance < 1 - 1e-12 else f"{chance:.0%}"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
