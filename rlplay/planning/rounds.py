"""Policy iteration as it is done by hand: from a given policy, with exact evaluation."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from rlplay.core import progress
from rlplay.core.arrays import Floats
from rlplay.core.errors import InputError
from rlplay.core.reading import listed
from rlplay.planning.bellman import Bellman
from rlplay.planning.optimum import evaluate
from rlplay.planning.planners import improved

ROUNDING = 1e-13  # as a share of the largest value


class Round(NamedTuple):
    pi: Floats
    v: Floats
    q: Floats
    better: Floats  # the policy of the next round


def rounds(model: Bellman, pi: Floats, name: Callable[[int], str]) -> Iterator[Round]:
    """In the last round, no action changes. `name` gives a state's name."""
    seen = set[int]()
    while (key := hash(pi.tobytes())) not in seen:
        seen.add(key)
        progress.report(f"Solving: round {len(seen):,}")
        v = evaluate(model, pi).v
        if endless := np.flatnonzero(np.isnan(v)).tolist():
            raise InputError(
                f"At γ = 1 the policy of round {len(seen)} has no value, because it may never end "
                f"from {listed('state', map(name, endless), len(endless))}. "
                "Start from a policy that ends, or set gamma below 1."
            )
        q = model.q(v)
        q[np.abs(q) < ROUNDING * np.abs(v).max()] = 0  # so that rounding breaks no tie at 0
        yield (last := Round(pi, v, q, improved(pi, q)))
        pi = last.better
