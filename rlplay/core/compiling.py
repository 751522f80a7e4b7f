"""Kernels: plain Python that can also be compiled, with results identical to the bit.

To stay identical, a kernel uses `math` and loops rather than NumPy's functions.
It never makes an array, counts an index from the end, or lets a signed integer overflow.
"""

import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar, cast

import numpy as np

from rlplay.core import code_cache
from rlplay.core.job import Job

F = TypeVar("F", bound=Callable[..., Any])

KERNELS: list[Any] = []
_compiled: dict[str, Callable[..., Any]] = {}
_compiling: dict[str, Job[Any]] = {}
_forbidden = threading.Event()

# Roughly how long it takes to load Numba. The other waits are multiples of that: to read machine
# code from the cache, and to compile a few loops or a whole learner.
NUMBA_LOAD_SECONDS = 0.4
READING, FEW_LOOPS, A_LEARNER = 0.1, 1.0, 6.0


def compilable(thing: F) -> F:
    """Mark a function or a NamedTuple class as compilable. Returns it unchanged."""
    KERNELS.append(thing)
    return thing


def forbid_compiling() -> None:
    """For good, in this process. What has been compiled already is still used."""
    _forbidden.set()


def _kind(value: object) -> str:
    if isinstance(value, tuple):
        return f"{type(value).__qualname__}({','.join(map(_kind, value))})"
    return type(value).__qualname__


def _key(function: Callable[..., Any], args: Sequence[object]) -> str:
    return function.__qualname__ + _kind(tuple(args))


def with_memoryviews(value: Any) -> Any:
    """With memoryviews for arrays: Python's own numbers are twice as quick as NumPy's."""
    if isinstance(value, tuple):
        return type(value)(*map(with_memoryviews, value))
    return value.data if isinstance(value, np.ndarray) else value


def _run_plain(function: Callable[..., Any], *args: object) -> Any:
    return function(*map(with_memoryviews, args))


def compiled(function: F, args: Sequence[object]) -> F:
    """`function` as machine code for arguments like these."""
    key = _key(function, args)
    if key not in _compiled:
        from rlplay.core import numba_backend

        _compiled[key] = numba_backend.compile_for(function, args, key)
    return cast(F, _compiled[key])


def worth_compiling(
    function: Callable[..., Any],
    args: Sequence[object],
    plain_seconds: float,
    effort: float = A_LEARNER,
) -> bool:
    """Whether machine code would sooner finish a job that takes `plain_seconds` without it."""
    key = _key(function, args)
    if key in _compiled or _forbidden.is_set():
        return key in _compiled
    loading = 0 if _compiled else 1  # Numba is loaded once
    if plain_seconds >= (loading + effort) * NUMBA_LOAD_SECONDS:
        return True
    return plain_seconds >= (loading + READING) * NUMBA_LOAD_SECONDS and code_cache.holds(key)


def quickest(
    function: F, args: Sequence[object], plain_seconds: float, effort: float = A_LEARNER
) -> F:
    """`function`, plain or compiled."""
    if ready := _compiled.get(_key(function, args)):
        return cast(F, ready)
    if worth_compiling(function, args, plain_seconds, effort):
        return compiled(function, args)
    return cast(F, partial(_run_plain, function))


def compile_in_background(function: Callable[..., Any], args: Sequence[object]) -> None:
    key = _key(function, args)
    if not (key in _compiled or key in _compiling or _forbidden.is_set()):
        _compiling[key] = Job(partial(compiled, function, args))


def is_compiling() -> bool:
    return any(not job.is_done for job in _compiling.values())
