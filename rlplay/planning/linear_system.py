"""Solves V = R + γ·T·V, by a method that suits its size and shape."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from rlplay.core.arrays import Floats, Ints
from rlplay.planning.graph import MOST_SMALL_STATES, Graph

if TYPE_CHECKING:
    from scipy.sparse import csc_array

MOST_DENSE_STATES = 400  # solving these takes less time than importing SciPy
FEWEST_ITERATIONS, MOST_ITERATIONS = 50, 6400  # between checks on the error
ROUNDING = 1e-14


def _iterate(matrix: "csc_array", reward: Floats, keep_trying: bool) -> Floats | None:
    """By BiCGSTAB, until each equation holds to within rounding. None if that is too slow."""
    from scipy.sparse.linalg import bicgstab

    v, sizes, error, iterations = np.zeros(len(reward)), abs(matrix), np.inf, FEWEST_ITERATIONS
    while not error <= ROUNDING:
        residual = reward - matrix @ v
        scale = np.abs(residual).max() or 1.0  # its test for a breakdown takes no account of size
        with np.errstate(all="ignore"):
            v += scale * bicgstab(matrix, residual / scale, rtol=ROUNDING, maxiter=iterations)[0]
            magnitude = sizes @ np.abs(v) + np.abs(reward)
            old, error = error, np.max(np.abs(reward - matrix @ v) / np.maximum(magnitude, 1e-300))
        if not error <= max(old / 4, ROUNDING):
            if not keep_trying or iterations == MOST_ITERATIONS:
                return None
            iterations *= 2
    return v


class LinearSolver:
    """For the policies of one MDP.

    With long-range moves, elimination takes cubic time but iteration is quick. On a grid it is
    the opposite. So on any large MDP it iterates, until that has failed once.
    """

    def __init__(self, graph: Graph) -> None:
        self._size, self._keep_trying = graph.model.size, graph.has_long_range_moves
        self._iterating = self._size > MOST_SMALL_STATES

    def solve(self, s: Ints, s2: Ints, weight: Floats, reward: Floats) -> Floats:
        """γ·T(s, s2) is `weight`, summed where a pair of states is listed more than once."""
        n = self._size
        rows, columns = np.append(s, np.arange(n)), np.append(s2, np.arange(n))
        entries = np.append(-weight, np.ones(n))
        try:
            return np.asarray(self._solve(rows, columns, entries, reward), np.float64)
        except (
            np.linalg.LinAlgError,
            RuntimeError,
        ):  # singular: an end is less likely than the rounding error
            return np.full(n, np.nan)

    def _solve(self, rows: Ints, columns: Ints, entries: Floats, reward: Floats) -> ArrayLike:
        n = self._size
        if n <= MOST_DENSE_STATES:
            dense = np.bincount(rows * n + columns, entries, n * n).reshape(n, n)
            return np.linalg.solve(dense, reward)
        from scipy.sparse import csc_array
        from scipy.sparse.linalg import splu

        matrix = csc_array((entries, (rows, columns)), (n, n))
        if self._iterating and (v := _iterate(matrix, reward, self._keep_trying)) is not None:
            return v
        self._iterating = False
        # The diagonal dominates, so no rows need swapping. Allowing for it can take far longer.
        return splu(matrix, "MMD_AT_PLUS_A", 0.0, options={"SymmetricMode": True}).solve(reward)
