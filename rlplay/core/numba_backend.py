"""Makes machine code. It is loaded on demand, and only it and its pipeline import Numba."""

import atexit
import functools
import gc
import inspect
import pickle
import re
import traceback
from collections import namedtuple
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numba
from llvmlite.binding import ffi
from numba.core import cgutils, types
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.core.serialize import dumps
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr
from numba.cpython import slicing
from numba.extending import intrinsic, lower_builtin, overload, register_jitable
from numba.np import linalg

from rlplay.core import code_cache, kernels, progress
from rlplay.core.compiling import (
    COMPILABLE,
    NotPreparedError,
    cannot_compile,
    compiled_attributes,
    out_of_bounds,
)
from rlplay.core.learner import kind_of
from rlplay.core.numba_pipeline import Pipeline
from rlplay.core.state import Stateful
from rlplay.core.update_log import as_floats

if numba.config.DISABLE_JIT:
    raise ImportError("NUMBA_DISABLE_JIT switches it off.")
# LLVM would crash if the program ended while a thread was inside it.
atexit.register(ffi.lib._lock.__enter__)

OPTIONS: dict[str, Any] = {
    "pipeline_class": Pipeline,
    "forceinline": True,
    "boundscheck": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    # Reference counts cost ten times the work of a step. Compiled code makes no array.
    "_nrt": False,
}

_registered: set[object] = set()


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


@overload(as_floats, strict=False, jit_options=OPTIONS)  # type: ignore[untyped-decorator]
def _as_floats(update: Any) -> Any:
    return lambda update: _cast_to_floats(update)


@intrinsic  # type: ignore[untyped-decorator]
def _cast_to_floats(typing_context: Any, kind: Any) -> Any:
    floats = types.UniTuple(types.float64, len(kind))
    return floats(kind), lambda context, builder, _, args: context.make_tuple(
        builder,
        floats,
        [
            context.cast(builder, builder.extract_value(args[0], i), member, types.float64)
            for i, member in enumerate(kind)
        ],
    )


@overload(kind_of, strict=False, jit_options=OPTIONS)  # type: ignore[untyped-decorator]
def _kind_of(learner: Any, update: Any) -> Any:
    kinds = learner.instance_class.source.updates
    if update.instance_class not in kinds:
        return None
    number = kinds.index(update.instance_class)
    return lambda learner, update: number


@intrinsic  # type: ignore[untyped-decorator]
def _sgemm(
    typing_context: Any, out: Any, a: Any, b: Any, rows: Any, turn_a: Any, turn_b: Any
) -> Any:
    """The routine that `kernels.multiply` calls, by Numba's own way to SciPy's BLAS."""

    def call(context: Any, builder: Any, signature: Any, args: Any) -> None:
        out, a, b = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args[:3], args, strict=False)
        )
        rows, turn_a, turn_b = args[3:]
        inner, columns = builder.sdiv(a.nitems, rows), builder.sdiv(out.nitems, rows)
        letter = cgutils.int8_t
        one, zero = (
            cgutils.alloca_once_value(builder, context.get_constant(types.float32, x))
            for x in (1, 0)
        )
        arguments = [
            letter(ord("s")),
            *(builder.select(x, letter(ord("t")), letter(ord("n"))) for x in (turn_b, turn_a)),
            *(columns, rows, inner, one),
            *(b.data, builder.select(turn_b, inner, columns)),
            *(a.data, builder.select(turn_a, rows, inner)),
            *(zero, out.data, columns),
        ]
        kind = cgutils.ir.FunctionType(cgutils.int32_t, [x.type for x in arguments])
        builder.call(
            cgutils.get_or_insert_function(builder.module, kind, "numba_xxgemm"), arguments
        )

    return types.none(out, a, b, types.intp, types.boolean, types.boolean), call


def _multiply(out: Any, a: Any, b: Any, rows: Any, turn_a: Any, turn_b: Any) -> None:
    _sgemm(out, a, b, rows, turn_a, turn_b)


def _register_kernel(kernel: Callable[..., Any], loops: Callable[..., Any]) -> None:
    options = OPTIONS | {"forceinline": False, "boundscheck": False}
    overload(kernel, strict=False, jit_options=options)(lambda *args: loops)


_register_kernel(kernels.multiply, _multiply)
for _kernel in kernels.LOOPS.items():
    _register_kernel(*_kernel)


@functools.cache
def _tuple_class(source: type, fields: tuple[str, ...]) -> Any:
    name = code_cache.versioned_name(source)
    made = type(name, (namedtuple(name, fields),), {"source": source, "__module__": __name__})
    globals()[name] = made  # so that machine code in the cache can name it
    return made


def _as_tuples(value: Any) -> Any:
    """Numba gets an object as a tuple of the same arrays, which remembers the object's class."""
    if isinstance(value, Stateful):
        attributes = compiled_attributes(value)
        source: type = type(value)
        return _tuple_class(source, tuple(attributes))(*attributes.values())
    if isinstance(value, tuple) and any(isinstance(x, Stateful | tuple) for x in value):
        return tuple.__new__(type(value), map(_as_tuples, value))
    return value


_jitted = functools.cache(numba.njit(no_cpython_wrapper=True, **OPTIONS))


@functools.cache
def _bound_method(kind: Any, method: Callable[..., Any]) -> Any:
    function = types.Dispatcher(_jitted(method))

    class Call(AbstractTemplate):  # type: ignore[misc]
        key = (kind, method)

        def generic(self, args: Any, keywords: Any) -> Any:
            return function.get_call_type(self.context, (kind, *args), keywords).as_method()

    @lower_builtin(Call.key, kind, types.VarArg(types.Any))  # type: ignore[untyped-decorator]
    def call(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return context.get_function(function, signature)(builder, args)

    cpu_target.target_context.refresh()
    return types.BoundFunction(Call, kind)


@infer_getattr
class _Methods(AttributeTemplate):  # type: ignore[misc]
    """Looks a method up in the object's own class, so two classes can use one name."""

    key = types.BaseNamedTuple

    def generic_resolve(self, kind: Any, name: str) -> Any:
        owner = getattr(kind.instance_class, "source", kind.instance_class)
        method = None if name in kind.fields else getattr(owner, name, None)
        return _bound_method(kind, method) if inspect.isfunction(method) else None


def _register_functions() -> None:
    for function in set(COMPILABLE) - _registered:
        _registered.add(function)
        register_jitable(**OPTIONS)(function)


class _Cache(NullCache):  # type: ignore[misc]
    """In place of Numba's own, which misses edits to a callee and would run damaged code."""

    def __init__(self, key: str, may_compile: bool) -> None:
        self._key, self._may_compile = key, may_compile

    @staticmethod
    def _stamp(signature: Any, codegen: Any) -> str:
        return f"{numba.__version__} {codegen.magic_tuple()} {signature}"

    def load_overload(self, signature: Any, context: Any) -> Any:
        code = code_cache.read(self._key, self._stamp(signature, context.codegen()))
        if code:
            return CompileResult._rebuild(context, *pickle.loads(code))
        if not self._may_compile:
            raise NotPreparedError
        progress.report("Compiling")
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        stamp = self._stamp(signature, result.codegen)
        code_cache.write(self._key, stamp, dumps(result._reduce()))


@contextmanager
def _our_settings() -> Iterator[None]:
    """These settings are global, so put them back for whoever else uses Numba."""
    with global_compiler_lock:
        theirs, collects = (slicing.fix_index, linalg.ensure_blas), gc.isenabled()
        linalg.ensure_blas = lambda: None  # SciPy is installed, and takes longer to load than Numba
        slicing.fix_index = lambda builder, index, size: index  # so a[-1] is out of bounds
        gc.disable()  # it would take a tenth of the time
        try:
            yield
        finally:
            slicing.fix_index, linalg.ensure_blas = theirs
            if collects:
                gc.enable()


def _places(error: Exception) -> Iterator[tuple[str, int]]:
    """The lines that Numba's message names, and then those that it was working on."""
    for file, line in re.findall(r'(\w+\.py)(?:", line | \()(\d+)', str(error)):
        yield file, int(line)
    for frame, _ in reversed(list(traceback.walk_tb(error.__traceback__))):
        if place := getattr(frame.f_locals.get("self"), "loc", None):
            yield place.filename, place.line


def load() -> None:
    """Do now the slow part of the first `compile_for`, which is the same for any function."""
    _register_functions()
    cpu_target.typing_context.refresh()
    cpu_target.target_context.refresh()


def compile_for(
    function: Callable[..., Any], args: Sequence[object], key: str, may_compile: bool
) -> Callable[..., Any]:
    def entry(arguments: tuple[Any, ...]) -> Any:
        return function(*_with_hints(arguments))

    def call(*arguments: object) -> Any:
        try:
            return machine_code(_as_tuples(arguments))
        except IndexError as error:
            raise out_of_bounds(args) or error from None

    entry.__qualname__ = f"{function.__name__}.entry"  # so that no two functions share a symbol
    with _our_settings():
        _register_functions()
        machine_code = numba.njit(nogil=True, **OPTIONS)(entry)
        machine_code._cache = _Cache(key, may_compile)
        try:
            machine_code.compile((numba.typeof(_as_tuples(tuple(args))),))
        except NotPreparedError:
            raise
        except Exception as error:  # Numba raises many kinds
            raise cannot_compile(args, _places(error)) or error from None
        machine_code.disable_compile()
    return call
