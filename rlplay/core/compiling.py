"""Runs the same source as plain Python or as machine code, with results identical to the bit.

Code that can be compiled is a function marked `@compilable`, a method of a NamedTuple, or a method
of a class that says `compiles=True`. It uses numbers, `math`, loops, and arrays one element at a
time. It never makes an array, counts an index from the end, or assigns to an attribute.
"""

import importlib
import inspect
import linecache
import logging
import math
import time
import traceback
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn, TypeVar, cast

import numpy as np

from rlplay.core import code_cache
from rlplay.core.errors import HaltError
from rlplay.core.job import Job
from rlplay.core.state import Stateful

F = TypeVar("F", bound=Callable[..., Any])
Ask = Callable[[Callable[..., Any], Sequence[object]], bool]  # returns whether it was heard

_COMPILABLE_TYPES = (int, float, tuple, np.ndarray, np.generic)
COMPILABLE: list[Callable[..., Any]] = []
_compiled: dict[str, Callable[..., Any]] = {}
_compiling: dict[str, Job[Any]] = {}
_prepared: "_PreparedCode | None" = None  # in a process that must not compile
why_slow = ""  # set once it is found that Numba cannot be used

# Roughly how long it takes to load Numba. The other waits are multiples of that: to read machine
# code from the cache, and to compile a few loops or a whole learner.
NUMBA_LOAD_SECONDS = 0.4
READING, FEW_LOOPS, A_LEARNER = 0.1, 1.0, 4.0
COMPILERS_TURN: float | None = 0.25  # seconds. Only one thread can run Python at a time.
LOOK_AGAIN_SECONDS = 0.25  # for code that another process compiles
RULES = "Remove compiles=True, or see Compiling in adding-a-learner.md."


class CompileError(HaltError):
    """A class asks to be compiled, and its code does not allow that."""


class NotPreparedError(Exception):
    """The cache does not have the machine code, and this process must not compile it."""


def compilable(function: F) -> F:
    """Lets compiled code call this function. Returns it unchanged."""
    COMPILABLE.append(function)
    return function


class _PreparedCode:
    def __init__(self, ask: Ask) -> None:
        self._ask = ask
        self._asked: set[str] = set()
        self._look_at: dict[str, float] = {}

    def is_due(self, key: str) -> bool:
        return key not in _compiled and time.monotonic() >= self._look_at.get(key, 0)

    def look_for(self, function: Callable[..., Any], args: Sequence[object], key: str) -> None:
        """Loads it from the cache, or else asks for it. It never waits for the compiler."""
        if not self.is_due(key):
            return
        self._look_at[key] = math.inf  # one thread at a time
        if code_cache.holds(key):
            with suppress(NotPreparedError):  # it is damaged, or for another processor
                compiled(function, args)
        if key not in _compiled and key not in self._asked and self._ask(function, args):
            self._asked.add(key)
        self._look_at[key] = time.monotonic() + LOOK_AGAIN_SECONDS


def forbid_compiling(ask: Ask) -> None:
    """For good, in this process. It reads the cache, and may `ask` another process to add to it."""
    global _prepared
    _prepared = _PreparedCode(ask)


def _compiled_classes(value: object) -> list[type]:
    if isinstance(value, tuple):
        return [kind for part in value for kind in _compiled_classes(part)]
    return [type(value)] if isinstance(value, Stateful) and value.compiles else []


def cannot_compile(args: object, places: Iterable[tuple[str, int]]) -> CompileError | None:
    """Points at the first of these lines that is in the file of a class that asks to compile."""
    files = {Path(inspect.getfile(kind)).name: kind for kind in _compiled_classes(args)}
    for file, line in places:
        if kind := files.get(name := Path(file).name):
            code = linecache.getline(inspect.getfile(kind), line).strip()
            problem = f"{kind.__name__} asks to be compiled, but this line cannot be"
            return CompileError(f"{name}, line {line}: {problem}:\n    {code}\n{RULES}")
    return None


def out_of_bounds(args: object) -> CompileError | None:
    names = " or ".join(kind.__name__ for kind in _compiled_classes(args))
    advice = "Compiled code cannot count from the end, as in x[-1]. To see the line, remove"
    return CompileError(f"{names} used a wrong index. {advice} compiles=True.") if names else None


def compiled_attributes(thing: Stateful) -> dict[str, Any]:
    attributes = thing.attributes()
    for name, value in attributes.items():
        if name[0] == "_" or not isinstance(value, _COMPILABLE_TYPES):
            file = inspect.getfile(type(thing))
            lines = enumerate(linecache.getlines(file), 1)
            places = [(file, number) for number, line in lines if f"self.{name}" in line]
            raise cannot_compile(thing, places) or CompileError(
                f"{name} cannot be compiled. {RULES}"
            )
    return attributes


def _describe(value: object) -> str:
    """Values with the same description can share machine code."""
    if isinstance(value, np.ndarray):
        return f"{value.dtype.char}{value.ndim}{value.flags.writeable:d}"
    if isinstance(value, Stateful):
        parts = (name + _describe(x) for name, x in compiled_attributes(value).items())
        kind: type = type(value)
        return f"{code_cache.versioned_name(kind)}({','.join(parts)})"
    if isinstance(value, tuple):
        return f"{type(value).__qualname__}({','.join(map(_describe, value))})"
    return type(value).__qualname__


def _key(function: Callable[..., Any], args: Sequence[object]) -> str:
    return function.__qualname__ + _describe(tuple(args))


@cache
def _unassignable(kind: type) -> type:
    def refuse(self: object, name: str, value: object) -> NoReturn:
        raise AttributeError(name)

    return type(kind.__name__, (kind,), {"__setattr__": refuse})


def with_memoryviews(value: Any) -> Any:
    """Python's own numbers are twice as quick as NumPy's. Only compilable code can use these."""
    if isinstance(value, np.ndarray):
        return value.data
    if isinstance(value, tuple):
        return tuple.__new__(type(value), map(with_memoryviews, value))
    if isinstance(value, Stateful) and value.compiles:
        kind: type = type(value)
        copy: Any = object.__new__(_unassignable(kind))
        vars(copy).update((k, with_memoryviews(x)) for k, x in compiled_attributes(value).items())
        return copy
    return value


def run_plain(function: Callable[..., Any], *args: object) -> Any:
    try:
        return function(*map(with_memoryviews, args))
    except (AttributeError, NotImplementedError, TypeError) as error:
        frame = traceback.extract_tb(error.__traceback__)[::-1]
        places = ((place.filename, place.lineno or 0) for place in frame)
        raise cannot_compile(args, places) or error from None


def backend() -> ModuleType | None:
    """The module that uses Numba, which is slow to load. If it cannot be, this says so once."""
    global why_slow
    try:
        return None if why_slow else importlib.import_module("rlplay.core.numba_backend")
    except (ImportError, OSError) as error:
        reason, *_ = str(error).split("\n")
        if not why_slow:  # another thread may have tried too
            why_slow = f"Long runs are slow without Numba. {reason.rstrip('.')}."
            logging.getLogger("rlplay").warning("rlplay: %s", why_slow)
        return None


def compiled(function: F, args: Sequence[object]) -> F:
    """`function` as machine code for arguments like these, or as plain Python without Numba."""
    key = _key(function, args)
    if key not in _compiled:
        if not (numba := backend()):
            return cast(F, partial(run_plain, function))
        _compiled[key] = numba.compile_for(function, args, key, may_compile=not _prepared)
    return cast(F, _compiled[key])


def worth_compiling(
    function: Callable[..., Any],
    args: Sequence[object],
    plain_seconds: float,
    effort: float = A_LEARNER,
) -> bool:
    """Whether machine code would sooner finish a job that takes `plain_seconds` without it."""
    key = _key(function, args)
    if _prepared:
        _prepared.look_for(function, args, key)
    if key in _compiled or _prepared:
        return key in _compiled
    loading = 0 if _compiled else 1  # Numba is loaded once
    is_long = plain_seconds >= (loading + effort) * NUMBA_LOAD_SECONDS or (
        plain_seconds >= (loading + READING) * NUMBA_LOAD_SECONDS and code_cache.holds(key)
    )
    return is_long and backend() is not None


def quickest(
    function: F,
    args: Sequence[object],
    plain_seconds: float,
    effort: float = A_LEARNER,
    asks_again: bool = False,
) -> F:
    """`function`, plain or compiled.

    A caller that `asks_again` after a little work goes on, taking turns with the compiler.
    """
    if _compiled and (ready := _compiled.get(_key(function, args))):
        return cast(F, ready)
    if plain_seconds >= READING * NUMBA_LOAD_SECONDS and worth_compiling(
        function, args, plain_seconds, effort
    ):
        job = compile_in_background(function, args) if asks_again else None
        if not job or job.wait(COMPILERS_TURN):
            return compiled(function, args)
    return cast(F, partial(run_plain, function))


def compile_in_background(function: Callable[..., Any], args: Sequence[object]) -> Job[Any] | None:
    def refuse(error: CompileError, *args: object) -> NoReturn:
        raise error

    def work() -> None:
        try:
            compiled(function, args)
        except CompileError as error:  # the next step shows it
            _compiled[key] = partial(refuse, error)

    key = _key(function, args)
    if _prepared:
        if _prepared.is_due(key):
            Job(partial(_prepared.look_for, function, args, key))
    elif not (key in _compiled or key in _compiling):
        _compiling[key] = Job(work)
    return _compiling.get(key)


def is_compiling() -> bool:
    return any(not job.is_done for job in _compiling.values())
