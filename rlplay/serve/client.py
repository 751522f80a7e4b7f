"""What an SSH client says about its person and its terminal."""

import unicodedata
from collections.abc import Mapping
from typing import NamedTuple

from rich.cells import cell_len

from rlplay.core.errors import printable
from rlplay.tui.theme import ASCII_TERMINALS

LONGEST_NAME = 20  # in columns
MOST_CHARACTERS = 3 * LONGEST_NAME  # a mark on a letter may take no column
LOCALE = ("LC_ALL", "LC_CTYPE", "LANG")
ACCEPTED_VARIABLES = ("COLORTERM", "NO_COLOR", *LOCALE)  # of a client's environment
# ssh does not pass COLORTERM on unless told to, so the terminal's name is used instead.
TRUE_COLOUR = ("direct", "truecolor", "kitty", "ghostty", "alacritty", "wezterm", "foot")
NO_COLOUR = ("vt52", "vt100", "vt102", "vt220", "dumb")


class Client(NamedTuple):
    name: str
    depth: str
    ascii: bool


def _columns(text: str) -> int:
    """The most that a terminal may use: some give a column to a vowel sign, and Rich does not."""
    return cell_len(text) + sum(unicodedata.category(c) == "Mc" for c in text)


def _clean_name(user: str) -> str:
    """A long name is cut before a letter, never between a letter and its marks."""
    text = " ".join(unicodedata.normalize("NFC", printable(user[:1000])).split())
    letters = [at for at, c in enumerate(text + " ") if unicodedata.category(c)[0] != "M"]
    names = (text[letters[0] : end].strip() for end in reversed(letters) if end <= MOST_CHARACTERS)
    return next((name for name in names if _columns(name) <= LONGEST_NAME), "") or "guest"


def _is_utf8(locale: str) -> bool:
    """A locale that names no encoding, such as en_IN, is taken to be UTF-8."""
    language, _, encoding = locale.lower().partition(".")
    if encoding:
        return encoding.replace("-", "").startswith("utf8")
    return language not in ("c", "posix") and not language.endswith("@euro")


def describe_client(user: str, term: str, env: Mapping[str, str]) -> Client:
    """All that is kept of what a client says about itself."""
    if env.get("NO_COLOR") or term in NO_COLOUR:
        depth = "none"
    elif env.get("COLORTERM") in ("truecolor", "24bit") or any(n in term for n in TRUE_COLOUR):
        depth = "true"
    else:
        depth = "256" if "256" in term else "16"
    locale = next((env[name] for name in LOCALE if env.get(name)), "utf-8")
    return Client(
        _clean_name(user), depth, term.startswith(ASCII_TERMINALS) or not _is_utf8(locale)
    )
