"""The one kind of error that users see, and help in wording it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice

MOST_SUGGESTED_FROM = 5000  # comparing a name with a million others takes many seconds


class InputError(ValueError):
    """Something the user gave cannot be used. The message says why, and what to do."""


class HaltError(InputError):
    """A run cannot usefully continue. It stays usable, at the step where that became clear."""


def printable(text: str) -> str:
    """Users' text without the control characters that a terminal would obey."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else " " if c.isspace() else "" for c in text)


def quote(value: object) -> str:
    text = printable(str(value)[:41])
    return f"'{text}'" if len(text) <= 40 else f"'{text[:37]}...'"


def unknown(what: str, given: object, known: Iterable[str]) -> InputError:
    import difflib

    names = list(islice(known, MOST_SUGGESTED_FROM))
    by_lower = {name.lower(): name for name in names}
    close = difflib.get_close_matches(str(given)[:80].lower(), by_lower, n=1)
    listed = f"Choose from: {', '.join(names[:40])}."
    advice = f"Did you mean {by_lower[close[0]]}?" if close else listed
    return InputError(f"Unknown {what} {quote(given)}. {printable(advice)}")


@contextmanager
def within(place: object) -> Iterator[None]:
    """Puts the name of a file, or of a part of one, before any error's message."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{printable(str(place))}: {error}") from None
