"""The arithmetic of a network, on flat arrays of float32. A matrix lies row after row.

Each kernel is loops, which are compiled to vector instructions, and NumPy calls for plain Python.
Both do the same operations in the same order, and products of matrices are one call to BLAS. So
the bits are the same, and it does not matter at which step the compiler finishes.
"""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
F = TypeVar("F", bound=Callable[..., Any])

LOOPS: dict[Callable[..., Any], Callable[..., Any]] = {}  # for each kernel
MEAN_DECAY, SQUARE_DECAY = 0.9, 0.999  # Adam's β₁ and β₂
_B1, _B2, _REST1, _REST2 = np.array([MEAN_DECAY, SQUARE_DECAY, 0.1, 0.001], np.float32)
_TINY = np.float32(1e-24)  # numbers that fade towards 0 would become very slow


def _compiled_as(loops: Callable[..., Any]) -> Callable[[F], F]:
    """The loops have no bounds checks, so they take their lengths from the arrays."""

    def register(kernel: F) -> F:
        LOOPS[kernel] = loops
        return kernel

    return register


def _matrix(flat: Array, rows: int) -> Array:
    return np.asarray(flat).reshape(rows, -1)


@cache
def _sgemm() -> Any:
    return import_module("scipy.linalg.blas").sgemm  # it is slow to load


def multiply(out: Array, a: Array, b: Array, rows: int, turn_a: bool, turn_b: bool) -> None:
    """out = a·b, which has this many rows. A matrix that is turned is stored as its transpose."""
    inner, columns = len(a) // rows, len(out) // rows
    a, b = _matrix(a, inner if turn_a else rows), _matrix(b, columns if turn_b else inner)
    _sgemm()(1.0, b.T, a.T, 0.0, _matrix(out, rows).T, turn_b, turn_a, True)  # BLAS has columns


def _multiply_sparse(out: Array, x: Array, w: Array, rows: int) -> None:
    inner, columns = len(x) // rows, len(out) // rows
    for j in range(len(out)):
        out[j] = 0
    for i in range(rows):
        sums, inputs = out[i * columns :][:columns], x[i * inner :][:inner]
        for k in range(len(inputs)):
            factor = inputs[k]
            if factor != 0:
                weights = w[k * columns :]
                for j in range(len(sums)):
                    sums[j] += factor * weights[j]


@_compiled_as(_multiply_sparse)
def multiply_sparse(out: Array, x: Array, w: Array, rows: int) -> None:
    """out = x·w, where most of x is 0."""
    w = _matrix(w, len(x) // rows)
    for sums, inputs in zip(_matrix(out, rows), _matrix(x, rows), strict=True):
        (on,) = inputs.nonzero()
        terms = inputs[on, None] * w[on]
        if len(sums) == 1 < len(on):  # NumPy would add a single column in another order
            terms = terms.cumsum(axis=0)[-1:]
        np.add.reduce(terms, axis=0, out=sums, initial=0)


def _multiply_sparse_turned(out: Array, x: Array, slopes: Array, rows: int) -> None:
    inner, columns = len(x) // rows, len(slopes) // rows
    for j in range(len(out)):
        out[j] = 0
    for i in range(rows):
        row, inputs = slopes[i * columns :][:columns], x[i * inner :][:inner]
        for k in range(len(inputs)):
            factor = inputs[k]
            if factor != 0:
                sums = out[k * columns :]
                for j in range(len(row)):
                    sums[j] += factor * row[j]


@_compiled_as(_multiply_sparse_turned)
def multiply_sparse_turned(out: Array, x: Array, slopes: Array, rows: int) -> None:
    """out = xᵀ·slopes, where most of x is 0. Both have this many rows."""
    sums = _matrix(out, len(x) // rows)
    sums.fill(0)
    for row, inputs in zip(_matrix(slopes, rows), _matrix(x, rows), strict=True):
        (on,) = inputs.nonzero()
        sums[on] += inputs[on, None] * row


def _add_bias(units: Array, bias: Array, least: float) -> None:
    floor = np.float32(least)
    for start in range(0, len(units), len(bias)):
        row = units[start:][: len(bias)]
        for j in range(len(row)):
            total = row[j] + bias[j]
            row[j] = floor if total < floor else total


@_compiled_as(_add_bias)
def add_bias(units: Array, bias: Array, least: float) -> None:
    """To each row. Then any number below `least` becomes that."""
    rows = _matrix(units, len(units) // len(bias))
    np.maximum(np.add(rows, bias, out=rows), least, out=rows)


def _keep_active(slopes: Array, units: Array) -> None:
    for j in range(len(slopes)):
        slopes[j] *= np.float32(units[j] > 0)


@_compiled_as(_keep_active)
def keep_active(slopes: Array, units: Array) -> None:
    """A unit that is 0 passes no slope back."""
    slopes = np.asarray(slopes)
    slopes *= np.asarray(units) > 0


def _adam(
    w: Array, g: Array, mean: Array, square: Array, rates: Array, size: float, epsilon: float
) -> None:
    step, least = np.float32(size), np.float32(epsilon)
    for j in range(len(w)):
        mean[j] = m = _B1 * mean[j] + (_REST1 * g[j] + _TINY)
        square[j] = v = _B2 * square[j] + (_REST2 * g[j] * g[j] + _TINY)
        w[j] -= step * rates[j] * m / (np.sqrt(v) + least)


@_compiled_as(_adam)
def adam(
    w: Array, g: Array, mean: Array, square: Array, rates: Array, size: float, epsilon: float
) -> None:
    """One step down the gradient g, which also moves the running means of g and g²."""
    w, g, mean, square = map(np.asarray, (w, g, mean, square))
    np.add(_B1 * mean, _REST1 * g + _TINY, out=mean)
    np.add(_B2 * square, _REST2 * g * g + _TINY, out=square)
    w -= np.float32(size) * np.asarray(rates) * mean / (np.sqrt(square) + np.float32(epsilon))


def _copy(out: Array, source: Array) -> None:
    for j in range(len(source)):
        out[j] = source[j]


@_compiled_as(_copy)
def copy(out: Array, source: Array) -> None:
    out[:] = source


def _copy_rows(out: Array, matrix: Array, rows: Array) -> None:
    columns = matrix.shape[1]
    for i in range(len(rows)):
        target, row = out[i * columns :][:columns], rows[i]
        if not 0 <= row < len(matrix):
            raise IndexError
        for j in range(len(target)):
            target[j] = matrix[row, j]


@_compiled_as(_copy_rows)
def copy_rows(out: Array, matrix: Array, rows: Array) -> None:
    """From a matrix with two dimensions, to the start of `out`."""
    chosen = np.asarray(matrix).take(rows, axis=0).ravel()
    np.asarray(out)[: len(chosen)] = chosen


def _set_row(matrix: Array, row: int, source: Array, source_row: int) -> None:
    if not (0 <= row < len(matrix) and 0 <= source_row < len(source)):
        raise IndexError
    for j in range(matrix.shape[1]):
        matrix[row, j] = source[source_row, j]


@_compiled_as(_set_row)
def set_row(matrix: Array, row: int, source: Array, source_row: int) -> None:
    """Both have two dimensions."""
    np.asarray(matrix)[row] = np.asarray(source)[source_row]


def _differs(flat: Array, matrix: Array, row: int) -> bool:
    if not 0 <= row < len(matrix):
        raise IndexError
    found = False
    for j in range(matrix.shape[1]):
        found |= flat[j] != np.float32(matrix[row, j])
    return found


@_compiled_as(_differs)
def differs(flat: Array, matrix: Array, row: int) -> bool:
    """Whether `flat` starts with other numbers than this row."""
    numbers: list[float] = np.asarray(matrix)[row].astype(np.float32).tolist()
    return bool(numbers != flat[: len(numbers)].tolist())
