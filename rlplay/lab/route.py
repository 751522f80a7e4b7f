"""Where a greedy policy most likely goes."""

import numpy as np

from rlplay.core.mdp import outcomes
from rlplay.lab.session import Session
from rlplay.lab.solution import Solution

Viewed = Session | Solution
LONGEST_ROUTE = 200


def _greedy_walk(session: Viewed) -> tuple[list[int], int | None]:
    """The states on the way, and the one that would come again, if any."""
    if not session.world.has_model:
        return [], None
    mdp, route = session.world.mdp, list[int]()
    s = int(mdp.starts[0])
    while len(mdp.starts) == 1 and s not in route and len(route) < LONGEST_ROUTE:
        best = np.flatnonzero(session.greedy(np.array([s])))
        if len(best) != 1:
            break
        route.append(s)
        k = max(outcomes(mdp, s, int(best[0])), key=mdp.prob.item)
        if mdp.done[k]:
            return route, None
        s = int(mdp.to[k])
    return route, s if s in route else None


def likeliest_route(session: Viewed) -> list[int]:
    """From the one start, for as long as there is one best action, by its likeliest outcome."""
    return _greedy_walk(session)[0]


def likeliest_loop(session: Viewed) -> list[int]:
    """The end of that route, if it repeats for ever."""
    route, again = _greedy_walk(session)
    return [] if again is None else route[route.index(again) :]
