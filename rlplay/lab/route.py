"""Where a greedy policy most likely goes."""

import numpy as np

from rlplay.core.mdp import outcomes
from rlplay.lab.session import Session

LONGEST_ROUTE = 200


def likeliest_route(session: Session) -> list[int]:
    """From the one start, for as long as there is one best action, by its likeliest outcome."""
    if not session.world.has_model:
        return []
    mdp, route = session.world.mdp, list[int]()
    s = int(mdp.starts[0])
    while len(mdp.starts) == 1 and s not in route and len(route) < LONGEST_ROUTE:
        best = np.flatnonzero(session.greedy(np.array([s])))
        if len(best) != 1:
            break
        route.append(s)
        k = max(outcomes(mdp, s, int(best[0])), key=mdp.prob.item)
        s = s if mdp.done[k] else int(mdp.to[k])
    return route
