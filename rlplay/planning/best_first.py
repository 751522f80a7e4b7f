"""An order for sweeps in place: each state after those that its best actions lead to."""

from typing import NamedTuple

import numpy as np

from rlplay.core.arrays import Floats, Ints
from rlplay.core.compiling import compilable
from rlplay.planning.graph import Floats32, Graph, Ints32


class Heap(NamedTuple):
    """A binary heap in places 1 to n, with the highest key first. Compiled code has no `heapq`."""

    keys: Floats
    items: Ints32

    def put(self, place: int, key: float, item: int) -> None:
        """In an empty place with nothing higher below it, or as far above as it belongs."""
        while place > 1 and self.keys[place >> 1] < key:
            self.keys[place], self.items[place] = self.keys[place >> 1], self.items[place >> 1]
            place >>= 1
        self.keys[place], self.items[place] = key, item

    def drop_first(self, n: int) -> None:
        place = 1
        while 2 * place < n:
            child = 2 * place + (self.keys[2 * place + 1] > self.keys[2 * place])
            self.keys[place], self.items[place] = self.keys[child], self.items[child]
            place = child
        self.put(place, self.keys[n], self.items[n])


@compilable
def _search(
    first: Ints,
    pairs: Ints32,
    chances: Floats32,
    reward: Floats,
    width: int,
    gamma: float,
    heap: Heap,
    value: Floats,
    order: Ints,
) -> int:
    """Dijkstra's algorithm, back from the end, as if an action were repeated until it works."""
    end, n, found = len(value) - 1, 1, 0
    value[end] = 0.0
    heap.put(1, 0.0, end)
    while n:
        key, s2 = heap.keys[1], heap.items[1]
        heap.drop_first(n)
        n -= 1
        if key < value[s2]:  # a better way was found since
            continue
        order[found] = s2
        found += 1
        most = np.inf if s2 == end else key - 1e-12 * abs(key) - 1e-300  # so that no loop gains
        i = first[s2]
        while i < first[s2 + 1]:  # the actions of one state are listed together
            s, best = pairs[i] // width, -np.inf
            while i < first[s2 + 1] and pairs[i] < (s + 1) * width:
                onward = gamma * chances[i]
                way = (reward[pairs[i]] + onward * key) / (1 - gamma + onward + 1e-30)
                best = way if way > best else best
                i += 1
            if min(best, most) > value[s]:
                n += 1
                value[s] = min(best, most)
                heap.put(n, value[s], s)
    return found


def best_first(graph: Graph) -> tuple[Ints, Floats]:
    """The states that can end, best first; and a rough value of each state's way to the end."""
    model, room = graph.model, len(graph.model.mdp.to) + 2
    last_rewards = model.mdp.reward[model.mdp.done]
    if (last_rewards == last_rewards[:1]).all():  # the nearest end is the best, and quicker to find
        return graph.can_end.order, np.where(graph.can_end.states, np.inf, -np.inf)
    value, order = np.full(model.size + 1, -np.inf), np.empty(model.size + 1, np.int64)
    heap = Heap(np.empty(room), np.empty(room, np.int32))
    args = *graph.incoming, model.reward.ravel(), model.mdp.width, model.gamma, heap, value, order
    return order[1 : graph.run(_search, *args)], value[:-1]
