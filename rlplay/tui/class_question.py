"""A question on the screen, in the form in which a whole class can be asked it."""

from collections.abc import Callable, Hashable, Mapping
from typing import NamedTuple


class ClassQuestion(NamedTuple):
    identity: Hashable  # a class answers each question only once
    text: str
    choices: Mapping[str, str]  # by the key that chooses each. With none, the answer is typed.
    go_on: Callable[[str | None], object]  # it gets the most common answer, if there is one
    solution: str | None = None  # None if no answer is wrong
    read: Callable[[str], str] = str  # gives a typed answer its usual form, or an InputError
    is_shown: bool = True  # False while a part of it is still to be read
