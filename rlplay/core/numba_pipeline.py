"""Numba's compiler, cut down for many small functions that are all inlined into one.

Numba would optimise each of them, link in all that it calls, and make machine code for it.
Here that is done once, for the outermost function.
"""

from collections import Counter
from typing import Any

from numba.core import compiler, ir, lowering, typed_passes, types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_machinery import register_pass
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


class _Lower(lowering.Lower):  # type: ignore[misc]
    """Keeps a variable that is set once, at the start, off the stack. It is often a learner."""

    def _find_singly_assigned_variable(self) -> None:
        super()._find_singly_assigned_variable()
        targets = {
            place: [statement.target.name for statement in block.find_insts(ir.Assign)]
            for place, block in self.blocks.items()
        }
        times = Counter(name for names in targets.values() for name in names)
        self._singly_assigned_vars |= {name for name in targets[self.firstblk] if times[name] == 1}

    def delvar(self, name: str) -> None:
        """There are no reference counts to lower."""


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):  # type: ignore[misc]
    _name = "rlplay_lowering"
    lowering_class = _Lower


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
        # Vectorising a loop over four actions doubles its cost, and level 3 doubles the wait.
        is_kernel = self.name in _VECTORISED
        passes, builder = self.codegen._module_pass_manager(
            loop_vectorize=is_kernel, opt=3 if is_kernel else 2
        )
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
        pipeline.passes = [
            (_Lowering if step is typed_passes.NativeLowering else step, about)
            for step, about in pipeline.passes
            if step is not typed_passes.NopythonRewrites  # which are for whole arrays
        ]
        return [pipeline]
