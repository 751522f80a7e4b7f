"""TOML as people type and paste it."""

import re
from typing import Any

import rtoml

from rlplay.core.errors import InputError, printable, quote
from rlplay.core.pasted import straight_quotes, tidy

# Three words before a number are no key: `The book grid with noise = 0.2` is the title of a map.
_KEY = re.compile(
    r"""(?m)^[ \t]*+(?:[\w"'.-]++(?: [\w"'-]+)?[ \t]*+=|[\w"' .-]{1,40}+=[ \t]*+["'[{])"""
)
_MENDS = {
    r"= *[-+]?\d+,\d+ *$": "Write a decimal with a point, as in 0.2.",
    r"= *[-+]?\.\d": "Write a 0 before the point, as in 0.2.",
    r"^[^=\[\]]*$": 'Write key = value. A map goes between map = """ and """, and a note after #.',
    r"^[^=]*\w \w[^=]*=": "Write a key as one word, as in living_reward.",
    "": 'Text and fractions need quotes, as in noise = "2/3".',
}


def is_toml(text: str) -> bool:
    return "=" in text and bool(_KEY.search(tidy(text)))


def _refusal(text: str, problem: str) -> InputError:
    place = re.search(r"at line (\d+) column \d+$", problem)
    line = text.split("\n", int(place[1]))[int(place[1]) - 1][:200].strip() if place else ""
    mend = next(mend for sign, mend in _MENDS.items() if re.search(sign, line))
    if "duplicate" in problem:
        mend = "Set each key once."
    problem = printable(problem if len(problem) < 200 else f"{problem[:150]}...{problem[-40:]}")
    return InputError(f"This is not valid TOML: {problem}, in {quote(line)}. {mend}")


def read_toml(text: str) -> dict[str, Any]:
    """It is tidied only if it fails as it stands: within a title, curly quotes are meant."""
    text = re.sub(r"\r\n?", "\n", text).replace("−", "-")
    for attempt in dict.fromkeys((text, tidied := tidy(text), straight_quotes(tidied))):
        try:
            return rtoml.loads(attempt)
        except rtoml.TomlParsingError as error:
            refusal = _refusal(attempt, str(error))
    raise refusal
