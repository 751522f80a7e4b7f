"""Reads TOML as people type and paste it, and explains its errors in plain words."""

import re
from collections.abc import Collection, Mapping
from typing import Any, TypeVar

import msgspec
import rtoml

from rlplay.core.errors import InputError, printable, quote, unknown
from rlplay.core.options import spelling
from rlplay.core.pasted_text import straight_quotes, tidy

T = TypeVar("T")

# Three words before a number are no key: `The book grid with noise = 0.2` is the title of a map.
_KEY = re.compile(
    r"""(?m)^[ \t]*+(?:[\w"'.-]++(?: [\w"'-]+)?[ \t]*+=|[\w"' .-]{1,40}+=[ \t]*+["'[{])"""
)
_ADVICE = {
    r"= *[-+]?\d+,\d+ *$": "Write a decimal with a point, as in 0.2.",
    r"= *[-+]?\.\d": "Write a 0 before the point, as in 0.2.",
    r"^[^=\[\]]*$": 'Write key = value. A map goes between map = """ and """, and a note after #.',
    r"^[^=]*\w \w[^=]*=": "Write a key as one word, as in living_reward.",
    "": 'Text and fractions need quotes, as in noise = "2/3".',
}
PLAIN_TYPES = {
    "str": "text in quotes",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "array": "a list",
    "object": "a [table]",
}


def is_toml(text: str) -> bool:
    return "=" in text and bool(_KEY.search(tidy(text)))


def _refusal(text: str, problem: str) -> InputError:
    place = re.search(r"at line (\d+) column \d+$", problem)
    line = text.split("\n", int(place[1]))[int(place[1]) - 1][:200].strip() if place else ""
    advice = next(advice for pattern, advice in _ADVICE.items() if re.search(pattern, line))
    if "duplicate" in problem:
        advice = "Set each key once."
    problem = printable(problem if len(problem) < 200 else f"{problem[:150]}...{problem[-40:]}")
    return InputError(f"This is not valid TOML: {problem}, in {quote(line)}. {advice}")


def read_toml(text: str) -> dict[str, Any]:
    """It is tidied only if it fails as it stands: within a title, curly quotes are meant."""
    text = re.sub(r"\r\n?", "\n", text).replace("−", "-")
    tidied = tidy(text)
    for attempt in dict.fromkeys((text, tidied, straight_quotes(tidied))):
        try:
            return rtoml.loads(attempt)
        except rtoml.TomlParsingError as error:
            refusal = _refusal(attempt, str(error))
    raise refusal


def respell(table: Mapping[str, Any], known: Collection[str], where: str = "") -> dict[str, Any]:
    """The table with its keys in their usual spelling. An unknown one is an error."""
    respelled = {}
    for key, value in table.items():
        if spelling(key) not in known:
            raise unknown(f"key{where}", key, known)
        if spelling(key) in respelled:
            raise InputError(f"The key {spelling(key)} is set twice{where}. Keep one.")
        respelled[spelling(key)] = value
    return respelled


def convert(table: Mapping[str, Any], struct: type[T]) -> T:
    try:
        return msgspec.convert(table, struct, strict=False)
    except msgspec.ValidationError as error:
        problem, _, path = str(error).replace("`", "").partition(" - at $.")
        problem = problem.replace("Object missing required field", "The file needs the key")
        for jargon, plain in PLAIN_TYPES.items():
            problem = re.sub(rf"\b{jargon}\b", plain, problem.replace(" | null", ""))
        raise InputError(f"{path}: {problem.lower()}." if path else f"{problem}.") from None
