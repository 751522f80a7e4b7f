"""Features of a grid. Each describes the cell that a move aims at, or all moves would tie."""

import math

import numpy as np

from rlplay.core.arrays import Bools, Floats, Ints
from rlplay.core.board import Board, Cell, Walls
from rlplay.core.features import Feature, FeatureColumn, Features, fixed_features
from rlplay.core.world import KING_ARROWS, KING_OFFSETS, World
from rlplay.worlds.cells import cell_name
from rlplay.worlds.grid_walls import crosses_wall

BIAS = Feature("bias", "Always 1.")
X = Feature("x", "How far east the move aims, from 0 to 1.", "coordinates")
Y = Feature("y", "How far south the move aims, from 0 to 1.", "coordinates")
GOAL = Feature("goal", "The distance from there to the best exit.", "distances")
HAZARD = Feature("hazard", "The distance from there to a bad exit or a cliff.", "distances")
PRIZE = Feature("prize", "What that cell pays, as a share of the most.")


def _steps_to(marked: Bools) -> Floats:
    """Along rows and columns, as if there were no walls."""
    steps = np.where(marked, 0.0, np.inf if marked.any() else 0.0)
    for axis in (0, 1):
        at = np.expand_dims(np.arange(marked.shape[axis]), 1 - axis)
        forwards = np.minimum.accumulate(steps - at, axis) + at
        backwards = np.flip(np.minimum.accumulate(np.flip(steps + at, axis), axis), axis) - at
        steps = np.minimum(forwards, backwards)
    return steps.ravel()


def _aims(board: Board, walls: Walls) -> Ints:
    """[cell, action]"""
    height, width = board.shape
    here, (down, right) = (
        np.arange(height * width)[:, None],
        np.array(KING_OFFSETS[: len(board.compass)]).T,
    )
    row = (here // width + down).clip(0, height - 1)
    column = (here % width + right).clip(0, width - 1)
    aim = row * width + column
    blocked = (board.cells[aim] == Cell.WALL) | crosses_wall(board.shape, walls, here, aim)
    return np.where(blocked | (board.cells[here] == Cell.EXIT), here, aim)


def _tiles(board: Board) -> FeatureColumn:
    """About four blocks along the longer side, each with a weight for every action."""
    height, width = board.shape
    rows, columns = np.divmod(np.arange(height * width), width)
    side = max(2, math.ceil(max(board.shape) / 4))
    across = math.ceil(width / side)
    tile = rows // side * across + columns // side
    symbols = (*KING_ARROWS[: len(board.compass)], "exit")
    action = np.where(board.cells[:, None] == Cell.EXIT, symbols.index("exit"), board.compass)

    def label(m: int) -> str:
        block, a = divmod(m, len(symbols))
        row, column = divmod(block, across)
        return f"tile {cell_name(row * side, column * side)} {symbols[a]}"

    about = f"A weight for each action in each block of {side}x{side} cells."
    feature = Feature("tiles", about, weights=len(symbols) * (int(tile.max()) + 1), label=label)
    return FeatureColumn(feature, pick=len(symbols) * tile[:, None] + action)


def grid_features(world: World, board: Board, walls: Walls = frozenset()) -> Features:
    height, width = board.shape
    aim, (rows, columns) = _aims(board, walls), np.divmod(np.arange(height * width), width)
    prizes, exits = np.nan_to_num(board.prizes), board.cells == Cell.EXIT
    goals = exits & (prizes == np.max(prizes, where=exits, initial=-np.inf))
    hazards = (board.cells > Cell.WALL) & ~goals & (prizes <= 0)
    features = [
        FeatureColumn(BIAS),
        FeatureColumn(X, columns[aim] / max(1, width - 1)),
        FeatureColumn(Y, rows[aim] / max(1, height - 1)),
        FeatureColumn(GOAL, _steps_to(goals.reshape(board.shape))[aim] / (height + width)),
        FeatureColumn(HAZARD, _steps_to(hazards.reshape(board.shape))[aim] / (height + width)),
        FeatureColumn(PRIZE, prizes[aim] / (np.abs(prizes).max() or 1)),
        _tiles(board),
        world.one_hot(),
    ]
    usual = "bias+coordinates+distances+prize"
    return fixed_features(features, aim.shape, [rows, columns], usual)
