"""Levels and logs of any size, drawn at random so that nothing was tuned to them."""

import numpy as np
from scipy.sparse import csr_array

MAPS = ("open", "rubble", "corridors")


def _dig(cells, rng):
    """A perfect maze, depth first."""
    cells[:], cells[0, 0], path = "#", ".", [(0, 0)]
    while path:
        y, x = path[-1]
        ways = [(y + 2 * dy, x + 2 * dx) for dy, dx in ((0, 1), (1, 0), (0, -1), (-1, 0))]
        ways = [w for w in ways if min(w) >= 0 and max(w) < len(cells) and cells[w] == "#"]
        if ways:
            way = ways[rng.integers(len(ways))]
            cells[way] = cells[(y + way[0]) // 2, (x + way[1]) // 2] = "."
            path.append(way)
        else:
            path.pop()


def _level(cells):
    return 'noise = 0.2\nmap = """\n' + "\n".join(map(" ".join, cells)) + '\n"""\n'


def grid(side, kind="rubble", seed=0):
    """A level with noise 0.2, from one corner to an exit at the other. `side` is even."""
    rng, cells = np.random.default_rng(seed), np.full((side, side), ".", dtype=object)
    if kind == "rubble":
        cells[rng.random(cells.shape) < 0.3] = "#"
        cells[:6, :6] = cells[-6:, -6:] = "."
    if kind == "corridors":
        _dig(cells, rng)
    cells[0, 0], cells[-2, -2] = "S", "1"
    return _level(cells)


def maze(side, walls, exits=(1, -1, -1, 5), seed=0):
    """Scattered walls on this share of the cells. The start and the exits are anywhere."""
    rng = np.random.default_rng(seed)
    cells = np.where(rng.random((side, side)) < walls, "#", ".").astype(object)
    cells.flat[rng.choice(side**2, 1 + len(exits), replace=False)] = ["S", *map(str, exits)]
    return _level(cells)


def table(transitions, ends, seed=0):
    """Four actions of two outcomes each, to anywhere. If it `ends`, one outcome in 50 does."""
    rng, rows = np.random.default_rng(seed), []
    states = transitions // 8
    for pair in range(4 * states):
        for chance in (0.75, 0.25):
            after = "end" if ends and rng.random() < 0.02 else f"s{rng.integers(states)}"
            reward = -round(rng.random(), 2)
            rows.append(f'["s{pair // 4}", "a{pair % 4}", "{after}", {chance}, {reward}],\n')
    return f'kind = "table"\nstart = "s0"\ntransitions = [\n{"".join(rows)}]\n'


def arrays(states, actions, outcomes, seed=0):
    """P and R for `from_arrays`. Chances, next states and rewards are all random."""
    rng, shape = np.random.default_rng(seed), (actions, states, outcomes)
    chances, to = rng.dirichlet(np.ones(outcomes), shape[:2]), rng.integers(states, size=shape)
    first = np.arange(states + 1) * outcomes
    rows = zip(chances.reshape(actions, -1), to.reshape(actions, -1), strict=True)
    p = [csr_array((*row, first), (states, states)) for row in rows]
    return p, rng.normal(size=(states, actions))


def padded(mdp):
    """For a peer: each action's cumulative chances, rewards, ends and next states, by outcome."""
    slots = np.diff(mdp.first).max()
    outcome = np.minimum(mdp.first[:-1, None] + np.arange(slots), len(mdp.to) - 1)
    outcome = outcome.reshape(len(mdp.action_counts), mdp.width, slots)
    return mdp.prob[outcome].cumsum(axis=2), mdp.reward[outcome], mdp.done[outcome], mdp.to[outcome]


def log(rows):
    """Episodes of 50 steps, among a hundredth as many states as there are rows."""
    rng = np.random.default_rng(0)
    states = [f"s{s}" for s in rng.integers(max(5, rows // 100), size=rows + 1)]
    actions, rewards = rng.integers(4, size=rows), rng.integers(-2, 2, size=rows)
    return "".join(
        f"{states[i]}, a{actions[i]}, {'end' if i % 50 == 49 else states[i + 1]}, {rewards[i]}\n"
        for i in range(rows)
    )
