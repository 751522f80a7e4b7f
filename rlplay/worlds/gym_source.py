"""Reads the name of a Gymnasium environment, and makes a fresh one for each run."""

import importlib
import json
import math
import pickle
import re
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from copy import deepcopy
from functools import partial
from types import ModuleType
from typing import Any, NamedTuple, Self

from rlplay.core.errors import InputError, printable, quote

# No colon, slash or dot in a word, so that no argument in a file can name a module or a path.
_WORD, _NUMBER = r"[\w-]+", r"-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_CONSTANTS = {"true": "true", "false": "false", "none": "null", "null": "null"}
LONGEST_NAME = 20_000


def import_gymnasium() -> ModuleType:
    try:
        import gymnasium
    except ImportError:
        raise InputError(
            'This needs Gymnasium. In rlplay\'s folder: pip install ".[gym]"'
        ) from None
    return gymnasium


@contextmanager
def reported(what: str) -> Iterator[None]:
    """An environment is other people's code, so it may raise anything."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{what}: {problem(error)}") from None


def problem(error: Exception) -> str:
    return printable(str(error)[:300]) or type(error).__name__


def _as_json(token: re.Match[str]) -> str:
    word = token[0]
    if re.fullmatch(_NUMBER, word):
        return json.dumps(int(word) if word.lstrip("-").isdecimal() else float(word))
    bare = word[1:-1] if word[0] == word[-1] and word[0] in "'\"" else word
    if not re.fullmatch(_WORD, bare):
        raise ValueError(word)
    return _CONSTANTS.get(word.lower(), json.dumps(bare))


def _read_arguments(text: str) -> dict[str, Any]:
    arguments: dict[str, Any] = {}
    for part in re.split(r",(?=\s*\w+\s*=)", text) if text.strip() else ():
        key, _, value = (side.strip() for side in part.partition("="))
        try:
            if key in arguments or not key.isidentifier():
                raise ValueError(key)
            value = value.replace("(", "[").replace(")", "]")
            arguments[key] = json.loads(re.sub(r"[^\s,\[\]]+", _as_json, value))
        except (ValueError, RecursionError):
            raise InputError(
                f"Cannot read {quote(part)}. Give each argument once, as a number, a word, true, "
                "false or a [list], as in gym:FrozenLake-v1:is_slippery=false,map_name=8x8"
            ) from None
    return arguments


class GymName(NamedTuple):
    """`[MODULE:]ID[:key=value,...]`"""

    module: str
    id: str
    arguments: Mapping[str, Any]

    @classmethod
    def read(cls, text: str) -> Self:
        if len(text) > LONGEST_NAME:
            raise InputError(f"The name of an environment is limited to {LONGEST_NAME:,} letters.")
        before, equals, after = text.partition("=")
        name, _, key = before.rpartition(":") if equals else (text, "", "")
        module, _, env_id = name.rpartition(":")
        if not env_id:
            raise InputError("Name an environment, as in gym:FrozenLake-v1:is_slippery=false")
        return cls(module, env_id, _read_arguments(key + equals + after))

    @property
    def text(self) -> str:
        given = ",".join(f"{key}={_spelled(value)}" for key, value in self.arguments.items())
        return ":".join(filter(None, (self.module, self.id, given)))

    @property
    def is_all_in_text(self) -> bool:
        """From Python, an argument may be any object."""
        with suppress(InputError):
            return _spelled(self.read(self.text).arguments) == _spelled(self.arguments)
        return False


def _spelled(value: object) -> str:
    """As `_read_arguments` reads it. It refuses the … that stands for any other object."""
    if isinstance(value, Mapping):
        return repr({key: _spelled(item) for key, item in value.items()})
    if isinstance(value, list | tuple):
        return f"[{','.join(map(_spelled, value))}]"
    if isinstance(value, str):
        is_plain = re.fullmatch(_WORD, value) and not re.fullmatch(_NUMBER, value)
        return value if is_plain and value.lower() not in _CONSTANTS else json.dumps(value)
    return json.dumps(value) if isinstance(value, int | float | None) else "…"


def layers(env: Any) -> Iterator[Any]:
    """Each wrapper from the outside in, and then the environment."""
    yield env
    if env is not env.unwrapped:
        yield from layers(env.env)


class Maker:
    """Makes an environment with no time limit, since `max_steps` takes the place of that."""

    def __init__(self, make: Callable[[], Any], title: str) -> None:
        self.make, self.title = make, title

    @classmethod
    def by_name(cls, name: GymName) -> Self:
        gymnasium = import_gymnasium()
        with reported(f"Gymnasium cannot open {quote(name.id)}"):
            if name.module:
                importlib.import_module(name.module)
            known = (known for known in gymnasium.registry if known.lower() == name.id.lower())
            env_id = next(known, name.id)
        # Another process has the same spec, even if it has not registered it.
        spec = gymnasium.registry.get(env_id, env_id)
        return cls(partial(gymnasium.make, spec, **name.arguments), env_id)

    @classmethod
    def by_copying(cls, env: Any) -> Self:
        title = env.spec.id if env.spec else type(env.unwrapped).__name__
        with reported(f"Each run needs its own {title}. Register it, since it cannot be copied"):
            return cls(partial(deepcopy, deepcopy(env)), title)

    def with_limit(self) -> tuple[Any, int | None]:
        """An environment, and the time limit that it had."""
        time_limit = import_gymnasium().wrappers.TimeLimit
        with reported(f"Gymnasium cannot open {quote(self.title)}"):
            env = self.make()
        limits = []
        for layer in layers(env):
            if isinstance(layer, time_limit):
                limits.append(int(layer._max_episode_steps))
                layer._max_episode_steps = math.inf
        if env.unwrapped.render_mode == "human":  # each step would wait for a window
            env.unwrapped.render_mode = None
        return env, min(limits, default=None)

    def __call__(self) -> Any:
        return self.with_limit()[0]

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        """For other processes. Unlike pickle, this takes a script's own classes and lambdas."""
        import cloudpickle

        with reported(f"{self.title} cannot be sent to another process"):
            return _unpickled, (cloudpickle.dumps(self.make), self.title)


def _unpickled(make: bytes, title: str) -> Maker:
    return Maker(pickle.loads(make), title)
