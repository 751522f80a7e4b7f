"""Numba's compiler, cut down for many small functions that are all inlined into one.

Numba would optimise each of them, link in all that it calls, and make machine code for it.
Here that is done once, for the outermost function.
"""

from typing import Any

from numba.core import compiler, typed_passes, types
from numba.core.codegen import JITCodeLibrary
from numba.core.datamodel import default_manager, models

from rlplay.core import kernels

_VECTORISED = {loops.__name__ for loops in kernels.LOOPS.values()}


class _WholeTuple(models.TupleModel):  # type: ignore[misc]
    """Is passed as one value. Numba would take a learner apart into a hundred, at every call."""

    def get_argument_type(self) -> Any:
        return self.get_value_type()

    def as_argument(self, builder: Any, value: Any) -> Any:
        return value

    from_argument = as_argument


def _tuple_model(manager: Any, kind: Any) -> Any:
    is_ours = kind.instance_class.__module__.startswith("rlplay.")
    return (_WholeTuple if is_ours else models.TupleModel)(manager, kind)


default_manager.register(types.NamedTuple, _tuple_model)


class _Library(JITCodeLibrary):  # type: ignore[misc]
    """One function's LLVM code. It is optimised in one pass, with all that it calls linked in."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self.codegen._data_layout

    def _called(self, found: dict[Any, None]) -> dict[Any, None]:
        for library in self._linking_libraries:
            if library not in found:
                found[library] = None
                _Library._called(library, found)
        return found

    def finalize(self) -> None:
        self._linking_libraries = list(self._called({}))
        super().finalize()

    def _optimize_final_module(self) -> None:
        # Vectorising a loop over four actions doubles its cost.
        passes, builder = self.codegen._module_pass_manager(loop_vectorize=self.name in _VECTORISED)
        passes.run(self._final_module, builder)


class _InnerLibrary(_Library):
    """Waits to be linked into the outermost function. Only a kernel is optimised by itself."""

    def finalize(self) -> None:
        if self.name in _VECTORISED:
            super().finalize()
        self._finalized = True

    def _finalize_final_module(self) -> None:
        pass


def _no_machine_code(library: Any, function: Any, environment: Any) -> Any:
    """Numba needs a distinct built-in function, as a key. It never calls it."""
    library.finalize()
    return [].copy


class Pipeline(compiler.CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        state = self.state
        is_inner = state.flags.no_cpython_wrapper
        kind = _InnerLibrary if is_inner else _Library
        state.library = kind(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        if is_inner:
            state.targetctx = state.targetctx.subtarget(get_executable=_no_machine_code)
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(state)
        for_whole_arrays = typed_passes.NopythonRewrites
        pipeline.passes = [each for each in pipeline.passes if each[0] is not for_whole_arrays]
        return [pipeline]
