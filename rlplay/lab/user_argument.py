"""Marks an AGENT as one that the user gave. No other text can name a Python file to run."""

from os import PathLike
from typing import overload

from rlplay.core.errors import InputError, quote


class UserArgument(str):
    """Typed on the command line, or passed to the Python API. Text from a file is never one."""


@overload
def from_user(agent: None) -> None: ...
@overload
def from_user(agent: str) -> UserArgument: ...
def from_user(agent: object) -> UserArgument | None:
    if agent is not None and not isinstance(agent, str | PathLike):
        raise InputError(
            f"agent must be a name, such as 'sarsa', or the path of a .py file; not {quote(agent)}."
        )
    return None if agent is None else UserArgument(agent)
