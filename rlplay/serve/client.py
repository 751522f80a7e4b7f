"""What an SSH client says about its person and its terminal."""

from collections.abc import Mapping
from typing import NamedTuple

from rlplay.core.errors import printable

LONGEST_NAME = 20
LOCALE = ("LC_ALL", "LC_CTYPE", "LANG")
ACCEPTED_VARIABLES = ("COLORTERM", "NO_COLOR", *LOCALE)  # of a client's environment
# ssh does not pass COLORTERM on unless told to, so the terminal's name is used instead.
TRUE_COLOUR = ("direct", "truecolor", "kitty", "ghostty", "alacritty", "wezterm", "foot")
PLAIN = ("vt52", "vt100", "vt102", "vt220", "dumb")


class Client(NamedTuple):
    name: str
    depth: str
    ascii: bool


def describe_client(user: str, term: str, env: Mapping[str, str]) -> Client:
    """All that is kept of what a client says about itself."""
    if env.get("NO_COLOR") or term in PLAIN:
        depth = "none"
    elif env.get("COLORTERM") in ("truecolor", "24bit") or any(n in term for n in TRUE_COLOUR):
        depth = "true"
    else:
        depth = "256" if "256" in term else "16"
    locale = next((env[name] for name in LOCALE if env.get(name)), "utf-8")
    name = printable(user).strip()[:LONGEST_NAME] or "guest"
    return Client(name, depth, term in PLAIN or "utf" not in locale.lower())
