"""A sensible player of challenges, who uses only what the game has shown."""

import heapq

import numpy as np

from rlplay.core.board import Cell
from rlplay.core.world import OFFSETS


def _choose_arm(game):
    """Tries each arm, and then adds a bonus that shrinks as the pulls run out."""
    pulls, means = (game.readouts[name].read(np.zeros(1, int))[0] for name in ("visits", "q"))
    spread = np.std([t.r for t, _ in game.moves] or [0]) or 1
    bonus = spread * (1 - game.episodes / game.challenge.episodes) / np.sqrt(np.maximum(pulls, 1))
    return int(np.argmax(np.where(pulls, means + bonus, np.inf)))


def _choose_move(game):
    """Takes the cheapest path to a prize. Until it has seen enough, unseen cells count as one."""
    board = game.world.board(game.s).under(game.fog)
    height, width = board.shape
    prizes = np.where(board.cells == Cell.EXIT, board.prizes, 0)
    has_more = "goal" not in game.challenge.told and 2 * game.episodes < game.challenge.episodes
    hope = 40 if prizes.max() <= 0 else has_more * 40 * (1 - game.episodes / 4)
    cost = np.nan_to_num(-game.readouts["paid"].read(np.arange(height * width)), nan=1)
    heap, done, options = [(0, game.s, -1)], set(), []
    while heap:
        spent, s, first = heapq.heappop(heap)
        if s in done:
            continue
        done.add(s)
        if board.cells[s] == Cell.EXIT:
            options.append((prizes[s] - spent, first))
            continue
        if board.cells[s] == Cell.FOG and hope:
            options.append((hope + s % width - spent, first))
        for a, (down, right) in enumerate(OFFSETS):
            y, x, seen = s // width + down, s % width + right, game.outcomes_seen(s, a)
            if 0 <= y < height and 0 <= x < width:
                s2 = y * width + x
                if seen.total() > 2 and s2 not in seen:  # wind, and not only a slip
                    s2 = seen.most_common()[0][0]
                if board.cells[s2] not in (Cell.WALL, Cell.CLIFF):
                    heapq.heappush(heap, (spent + cost[s], s2, a if first < 0 else first))
    return max(options, default=(0, game.steps % 4))[1]


def choose(game):
    return _choose_move(game) if game.world.board(game.s) else _choose_arm(game)
