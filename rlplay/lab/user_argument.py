"""Marks an AGENT as one that the user gave. No other text can name Python code to run."""

import inspect
import pickle
import re
from collections.abc import Callable
from os import PathLike
from typing import Any, Self, overload

from rlplay.agents.own_file import Code, FileCode
from rlplay.core.errors import InputError, printable, quote

Agent = str | Callable[..., Any]  # a name or a file, or else a class or a function


class UserArgument(str):
    """Typed on the command line, or passed to the Python API. Text from a file is never one."""


class UserObject(UserArgument):
    """The name of a class or a function that was passed to the Python API."""

    thing: Any

    def __new__(cls, thing: Any) -> Self:
        name = super().__new__(cls, thing.__name__)
        name.thing = thing
        return name

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process cannot import what a notebook or a script defines, so it is sent."""
        import cloudpickle

        try:
            return _received, (cloudpickle.dumps(self.thing),)
        except Exception as error:
            raise InputError(
                f"{self} cannot be sent to a worker: {printable(str(error))}. Put it in a file."
            ) from error


def _received(sent: bytes) -> UserObject:
    return UserObject(pickle.loads(sent))


@overload
def from_user(agent: None) -> None: ...
@overload
def from_user(agent: Agent) -> UserArgument: ...
def from_user(agent: object) -> UserArgument | None:
    if agent is None or isinstance(agent, UserArgument):
        return agent
    if inspect.isclass(agent) or inspect.isfunction(agent):
        return UserObject(agent)
    if not isinstance(agent, str | PathLike):
        hint = f" Leave out the (): {type(agent).__name__}." if hasattr(agent, "learn") else ""
        raise InputError(
            "agent must be a name, such as 'sarsa', a class, or the path of a .py file; "
            f"not {quote(agent)}.{hint}"
        )
    return UserArgument(agent)


def users_code(agent: str | None, name: str) -> Code | None:
    """The one place that loads code. `name` is the agent without its options."""
    if isinstance(agent, UserObject):
        return Code(agent.thing)
    if not name.lower().endswith(".py"):
        return None
    if not isinstance(agent, UserArgument):
        raise InputError(f"A file runs no code, so it cannot name the agent {quote(name)}.")
    if re.search(r"[\ud800-\udfff]", name):  # no report could name it
        raise InputError(f"The name of {quote(name)} is not UTF-8. Rename the file.")
    return FileCode(name)


def without_options(agent: str, name: str) -> UserArgument:
    """For an agent whose code was loaded."""
    return agent if isinstance(agent, UserObject) else UserArgument(name)
