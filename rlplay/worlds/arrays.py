"""A finite MDP given as arrays: P[a, s, s'], and R[s, a] or R[a, s, s']."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from rlplay.core.arrays import Bools, Floats, Ints
from rlplay.core.errors import InputError, quote
from rlplay.core.mdp import Mdp, new_mdp
from rlplay.core.numbers import LARGEST
from rlplay.worlds.table import Table, refuse_too_many_pairs


class ArrayTable(Table):
    """States and actions are named by their numbers."""

    def __init__(self, mdp: Mdp) -> None:
        self.mdp, self.states = mdp, np.arange(len(mdp.action_counts))
        self.names = list(map(str, range(len(self.states))))
        self._actions = [tuple(map(str, range(mdp.width)))] * len(self.states)

    def find(self, name: str) -> int | None:
        s = int(name) if name.isdecimal() and len(name) < 10 else -1
        return s if 0 <= s < len(self.names) and self.names[s] == name else None


def _matrix(name: str, given: Any) -> tuple[sparse.csr_array, tuple[int, ...]]:
    """With all axes but the last joined into one, and the shape that it was given in."""
    is_list = isinstance(given, Sequence) or (getattr(given, "dtype", "") == "O" and given.ndim)
    array: Any
    try:
        if is_list and any(map(sparse.issparse, given)):
            parts = [sparse.csr_array(part) for part in given]
            (each,) = {part.shape for part in parts}
            array, shape = sparse.vstack(parts), (len(parts), *each)
        else:
            array = given if sparse.issparse(given) else np.asarray(given)
            shape = array.shape
        if array.dtype.kind not in "biufO" or not shape or 0 in shape:
            raise ValueError
        matrix = sparse.csr_array(array.astype(float).reshape((-1, shape[-1])))
    except (TypeError, ValueError):
        raise InputError(
            f"{name} must be an array of real numbers, with rows of equal length."
        ) from None
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    return matrix, shape


def _refuse_outside(
    name: str, matrix: sparse.csr_array, shape: tuple[int, ...], low: float, high: float
) -> None:
    for k in np.flatnonzero(~((low <= matrix.data) & (matrix.data <= high)))[:1]:
        row = int(np.searchsorted(matrix.indptr, k, "right")) - 1
        place = np.unravel_index(row * shape[-1] + int(matrix.indices[k]), shape)
        raise InputError(
            f"{name}[{', '.join(map(str, place))}] is {matrix.data[k]:.7g}. "
            f"It must be a number from {low:g} to {high:g}."
        )


def _chances(given: object) -> tuple[sparse.csr_array, int]:
    """A row for each state and action, in that order; and the number of actions."""
    chances, shape = _matrix("P", given)
    if len(shape) != 3 or shape[1] != shape[2]:
        is_swapped = len(shape) == 3 and shape[0] == shape[2]
        raise InputError(
            f"P has the shape {shape}. It must be (actions, states, states), for P[a, s, s']."
            + " For P[s, a, s'], give np.swapaxes(P, 0, 1)." * is_swapped
        )
    width, size, _ = shape
    refuse_too_many_pairs(size, width)
    _refuse_outside("P", chances, shape, 0, 1 + 1e-6)
    totals = chances.sum(axis=1)
    for row in np.flatnonzero(abs(totals - 1) > 1e-6)[:1]:
        raise InputError(
            f"P[{row // size}, {row % size}, :] adds up to {totals[row]:.7g}. Make it add up to 1."
            + " A terminal state leads to itself, with reward 0." * (not totals[row])
        )
    chances.data /= np.repeat(totals, np.diff(chances.indptr))
    return chances[np.arange(width * size).reshape(width, size).T.ravel()], width


def _rewards(given: object, size: int, width: int, s: Ints, a: Ints, s2: Ints) -> Floats:
    rewards, shape = _matrix("R", given)
    if shape not in ((size, width), (width, size, size)):
        raise InputError(
            f"R has the shape {shape}. To fit P, it must be {(size, width)}, for R[s, a]; "
            f"or {(width, size, size)}, for R[a, s, s']."
        )
    _refuse_outside("R", rewards, shape, -LARGEST, LARGEST)
    return np.asarray(rewards.toarray()[s, a] if len(shape) == 2 else rewards[a * size + s, s2])


def _starts(given: object, ends: Bools) -> Ints:
    if given is None:
        return np.flatnonzero(~ends | ends.all())
    starts = np.array(given, object).ravel().tolist()
    for start in starts or [given]:
        if not (str(start).isdecimal() and int(start) < len(ends)) or ends[int(start)]:
            raise InputError(
                f"start must be a state from 0 to {len(ends) - 1} that is not terminal, "
                f"or a list of them; not {quote(start)}."
            )
    return np.unique(list(map(int, starts)))


def read_arrays(p: object, r: object, start: object) -> ArrayTable:
    chances, width = _chances(p)
    size, counts = chances.shape[1], np.diff(chances.indptr).astype(np.int64)
    s, a = np.divmod(np.repeat(np.arange(size * width), counts), width)
    s2 = chances.indices.astype(np.int64)
    reward = _rewards(r, size, width, s, a, s2)
    # A state that is never left and pays nothing is worth 0, so an episode may end there.
    ends = np.bincount(s[(s2 != s) | (reward != 0)], minlength=size) == 0
    starts = _starts(start, ends)
    return ArrayTable(
        new_mdp(counts.reshape(size, width), chances.data, s2, reward, ends[s2], starts)
    )
