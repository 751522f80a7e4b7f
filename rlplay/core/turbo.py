"""Compiles kernels. The only module that imports Numba, and it is loaded on demand."""

import functools
import hashlib
import inspect
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core import cgutils, types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.errors import NumbaError
from numba.core.typing.templates import infer_getattr, make_overload_method_template
from numba.cpython import slicing
from numba.extending import intrinsic, overload, register_jitable

from rlplay.core.kernel import KERNELS

OPTIONS: dict[str, Any] = {
    "forceinline": True,
    "boundscheck": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}

_taught: set[object] = set()


def _uncounted(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, types.BaseTuple):
        for i, member in enumerate(kind):
            part = _uncounted(context, builder, member, builder.extract_value(value, i))
            value = builder.insert_value(value, part, i)
    elif isinstance(kind, types.Array):
        i = context.data_model_manager[kind].get_field_position("meminfo")
        value = builder.insert_value(value, value.type.elements[i](None), i)
        shape = context.make_array(kind)(context, builder, value).shape
        for length in cgutils.unpack_tuple(builder, shape):  # halves each bounds check
            builder.assume(builder.icmp_signed(">=", length, length.type(0)))
    return value


@intrinsic  # type: ignore[untyped-decorator]
def _borrow(typing_context: Any, kind: Any) -> Any:
    """The same value without reference counts, which cost ten times the work of a step.

    This is safe because the Python caller keeps every argument alive.
    """
    return kind(kind), lambda context, builder, _, args: _uncounted(context, builder, kind, args[0])


def _teach_method(name: str, example: Callable[..., Any]) -> None:
    """Make `some_namedtuple.name(...)` call the method of that tuple's own class."""

    @functools.wraps(example)  # Numba reads the signature, so one name has one signature
    def resolve(self: Any, *args: Any) -> Any:
        return getattr(self.instance_class, name, None)

    general = make_overload_method_template(types.BaseNamedTuple, name, resolve, inline="never")

    class OnlyKernels(general):  # type: ignore[misc,valid-type]
        """Leaves alone other tuples, which may have a field of this name."""

        def _resolve(self, kind: Any, attribute: str) -> Any:
            own = kind.instance_class in KERNELS and attribute not in kind.fields
            return super()._resolve(kind, attribute) if own else None

    infer_getattr(OnlyKernels)
    overload(resolve, strict=False, jit_options=OPTIONS)(resolve)


def _teach_kernels() -> None:
    for thing in KERNELS:
        if inspect.isclass(thing):
            for name, method in vars(thing).items():
                if inspect.isfunction(method) and name[0] != "_" and name not in _taught:
                    _taught.add(name)
                    _teach_method(name, method)
        elif thing not in _taught:
            _taught.add(thing)
            register_jitable(**OPTIONS)(thing)


@functools.cache
def _cache_root() -> Path:
    """Numba misses edits to the functions that a kernel calls, so key on all the sources."""
    package = Path(__file__).parent.parent
    digest = hashlib.sha256(numba.__version__.encode())
    for part in ("core", "planning", "worlds", "agents", "lab"):
        for source in sorted((package / part).rglob("*.py")):
            digest.update(source.read_bytes())
    return platformdirs.user_cache_path("rlplay") / digest.hexdigest()[:16]


@contextmanager
def _our_settings(cache: Path) -> Iterator[None]:
    """Numba's settings are global, so put them back for whoever else uses it."""
    config = numba.config
    with global_compiler_lock:
        theirs = config.CACHE_DIR, config.LOOP_VECTORIZE, slicing.fix_index
        config.CACHE_DIR = str(cache)
        config.LOOP_VECTORIZE = 0  # vectorising a loop over four actions doubles its cost
        slicing.fix_index = lambda builder, index, size: index  # so a[-1] is out of bounds
        try:
            yield
        finally:
            config.CACHE_DIR, config.LOOP_VECTORIZE, slicing.fix_index = theirs


def compile_for(
    function: Callable[..., Any], args: Sequence[object], key: str
) -> Callable[..., Any]:
    def entry(arguments: tuple[Any, ...]) -> Any:
        return function(*_borrow(arguments))

    signature = (numba.typeof(tuple(args)),)
    # One folder each: two processes that write to one Numba index can cross their entries.
    folder = _cache_root() / hashlib.sha256(key.encode()).hexdigest()[:16]
    with _our_settings(folder):
        _teach_kernels()
        try:
            folder.mkdir(parents=True, exist_ok=True)
            machine_code = numba.njit(signature, cache=True, nogil=True, **OPTIONS)(entry)
        except NumbaError:
            raise
        except Exception:  # the cache is damaged or cannot be written
            shutil.rmtree(folder, ignore_errors=True)
            machine_code = numba.njit(signature, nogil=True, **OPTIONS)(entry)
    return lambda *arguments: machine_code(arguments)
