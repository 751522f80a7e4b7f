"""Compiles kernels. The only module that imports Numba, and it is loaded on demand."""

import functools
import inspect
import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numba
from numba.core import cgutils, types
from numba.core.caching import NullCache
from numba.core.codegen import CPUCodeLibrary
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.serialize import dumps
from numba.core.typing.templates import infer_getattr, make_overload_method_template
from numba.cpython import slicing
from numba.extending import intrinsic, overload, register_jitable

from rlplay.core import code_cache, progress
from rlplay.core.compiling import KERNELS

OPTIONS: dict[str, Any] = {
    "forceinline": True,
    "boundscheck": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    # Reference counts cost ten times the work of a step. No kernel makes an array or returns one.
    "_nrt": False,
}

_taught: set[object] = set()


def _hint(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, types.BaseTuple):
        for i, member in enumerate(kind):
            _hint(context, builder, member, builder.extract_value(value, i))
    elif isinstance(kind, types.Array):
        shape = context.make_array(kind)(context, builder, value).shape
        for length in cgutils.unpack_tuple(builder, shape):
            builder.assume(builder.icmp_signed(">=", length, length.type(0)))
    return value


@intrinsic  # type: ignore[untyped-decorator]
def _with_hints(typing_context: Any, kind: Any) -> Any:
    """Tells LLVM that no array's length is negative, which halves each bounds check."""
    return kind(kind), lambda context, builder, _, args: _hint(context, builder, kind, args[0])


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


class _Cache(NullCache):  # type: ignore[misc]
    """In place of Numba's own, which misses edits to a callee and would run damaged code."""

    def __init__(self, key: str) -> None:
        self._key = key

    @staticmethod
    def _stamp(signature: Any, codegen: Any) -> str:
        return f"{numba.__version__} {codegen.magic_tuple()} {signature}"

    def load_overload(self, signature: Any, context: Any) -> Any:
        code = code_cache.read(self._key, self._stamp(signature, context.codegen()))
        if code:
            return CompileResult._rebuild(context, *pickle.loads(code))
        progress.report("Compiling")
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        stamp = self._stamp(signature, result.codegen)
        code_cache.write(self._key, stamp, dumps(result._reduce()))


@contextmanager
def _our_settings(outermost: str) -> Iterator[None]:
    """Numba's settings are global, so put them back for whoever else uses it."""

    def optimise_once(library: Any) -> None:
        """Every other function is inlined into this one."""
        if library.name == outermost:
            optimise(library)

    config, libraries = numba.config, CPUCodeLibrary
    with global_compiler_lock:
        theirs = config.LOOP_VECTORIZE, slicing.fix_index
        optimise = libraries._optimize_final_module
        config.LOOP_VECTORIZE = 0  # vectorising a loop over four actions doubles its cost
        slicing.fix_index = lambda builder, index, size: index  # so a[-1] is out of bounds
        libraries._optimize_final_module = optimise_once
        try:
            yield
        finally:
            config.LOOP_VECTORIZE, slicing.fix_index = theirs
            libraries._optimize_final_module = optimise


def compile_for(
    function: Callable[..., Any], args: Sequence[object], key: str
) -> Callable[..., Any]:
    def entry(arguments: tuple[Any, ...]) -> Any:
        return function(*_with_hints(arguments))

    entry.__qualname__ = f"{function.__name__}.entry"  # so that no two kernels share a symbol
    with _our_settings(entry.__qualname__):
        _teach_kernels()
        machine_code = numba.njit(nogil=True, **OPTIONS)(entry)
        machine_code._cache = _Cache(key)
        machine_code.compile((numba.typeof(tuple(args)),))
        machine_code.disable_compile()
    return lambda *arguments: machine_code(arguments)
