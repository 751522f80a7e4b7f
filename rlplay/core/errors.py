"""The one kind of error that users see, and help in wording it."""

from collections.abc import Iterable


class InputError(ValueError):
    """Something the user gave cannot be used. The message names the cause and the mend."""


class HaltError(InputError):
    """A run cannot usefully go on. It is left whole, at the step where that became clear."""


def printable(text: str) -> str:
    """Users' text without the control characters that a terminal would obey."""
    return "".join(c if c.isprintable() else " " if c.isspace() else "" for c in text)


def quote(value: object) -> str:
    text = printable(str(value)[:41])
    return f"'{text}'" if len(text) <= 40 else f"'{text[:37]}...'"


def unknown(what: str, given: object, known: Iterable[str]) -> InputError:
    import difflib

    names = list(known)
    close = difflib.get_close_matches(str(given)[:80].lower(), names, n=1)
    mend = f"Did you mean {close[0]}?" if close else f"Choose from: {', '.join(names[:40])}."
    return InputError(f"Unknown {what} {quote(given)}. {mend}")
