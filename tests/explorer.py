"""A sensible player of challenges, who uses only what the game has shown."""

import heapq

import numpy as np

from rlplay.core.board import Cell
from rlplay.core.world import OFFSETS


def _choose_arm(game):
    pulls, means = (game.readouts[name].read(np.zeros(1, int))[0] for name in ("visits", "q"))
    spread = np.std([t.r for t, _ in game.moves] or [0]) / 2
    return int(np.argmax(np.where(pulls, means + spread / np.sqrt(np.maximum(pulls, 1)), np.inf)))


def _choose_move(game):
    """Takes the cheapest path to a reward, and assumes that an unseen cell has one."""
    board = game.world.board(game.s).under(game.fog)
    height, width = board.shape
    optimism = max(0, 40 * (1 - 2 * game.episodes / game.challenge.episodes))
    cost = np.nan_to_num(-game.readouts["values"].read(np.arange(height * width)), nan=1)
    heap, done, options = [(0, game.s, -1)], set(), []
    while heap:
        spent, s, first = heapq.heappop(heap)
        if s in done:
            continue
        done.add(s)
        if board.cells[s] in (Cell.EXIT, Cell.FOG):
            prize = optimism + s % width / 2 if board.cells[s] == Cell.FOG else board.prizes[s]
            options.append((prize - spent, first))
            continue
        for a, (down, right) in enumerate(OFFSETS):
            y, x, seen = s // width + down, s % width + right, game.outcomes_seen(s, a)
            if 0 <= y < height and 0 <= x < width:
                s2 = seen.most_common()[0][0] if seen.total() > 1 else y * width + x
                if board.cells[s2] not in (Cell.WALL, Cell.CLIFF):
                    heapq.heappush(heap, (spent + cost[s], s2, a if first < 0 else first))
    return max(options, default=(0, game.steps % 4))[1]


def choose(game):
    return _choose_move(game) if game.world.board(game.s) else _choose_arm(game)
