"""Features of a grid. Each describes the cell that a move aims at, or all moves would tie."""

import numpy as np

from rlplay.core.arrays import Bools, Floats, Ints
from rlplay.core.board import Board, Cell
from rlplay.core.senses import Feature, Senses, fixed_senses
from rlplay.core.world import ARROWS, OFFSETS, World
from rlplay.worlds.cells import cell_name


def _steps_to(marked: Bools) -> Floats:
    """Along rows and columns, as if there were no walls."""
    steps = np.where(marked, 0.0, np.inf if marked.any() else 0.0)
    for axis in (0, 1):
        at = np.expand_dims(np.arange(marked.shape[axis]), 1 - axis)
        forwards = np.minimum.accumulate(steps - at, axis) + at
        backwards = np.flip(np.minimum.accumulate(np.flip(steps + at, axis), axis), axis) - at
        steps = np.minimum(forwards, backwards)
    return steps.ravel()


def _aims(board: Board) -> Ints:
    """[cell, action]"""
    height, width = board.shape
    here, (down, right) = np.arange(height * width)[:, None], np.array(OFFSETS).T
    aim = (here // width + down).clip(0, height - 1) * width + (here % width + right).clip(
        0, width - 1
    )
    return np.where((board.cells[aim] == Cell.WALL) | (board.cells[here] == Cell.EXIT), here, aim)


def grid_senses(world: World, board: Board) -> Senses:
    height, width = board.shape
    aim, (rows, columns) = _aims(board), np.divmod(np.arange(height * width), width)
    prizes, exits = np.nan_to_num(board.prizes), board.cells == Cell.EXIT
    goals = exits & (prizes == np.max(prizes, where=exits, initial=-np.inf))
    hazards = (board.cells > Cell.WALL) & ~goals & (prizes <= 0)
    to_goal, to_hazard = (
        _steps_to(x.reshape(board.shape)) / (height + width) for x in (goals, hazards)
    )
    side = max(2, -(-max(board.shape) // 4))
    across = -(-width // side)
    tile = rows // side * across + columns // side

    def tile_name(m: int) -> str:
        row, column = divmod(m // 5, across)
        return f"tile {cell_name(row * side, column * side)} {(*ARROWS, 'exit')[m % 5]}"

    action = np.where(exits[:, None], 4, np.arange(4))
    return fixed_senses(
        [
            (Feature("bias", "Always 1."), 0, 1.0),
            (
                Feature("x", "How far east the move aims, from 0 to 1.", "coordinates"),
                0,
                columns[aim] / max(1, width - 1),
            ),
            (
                Feature("y", "How far south the move aims, from 0 to 1.", "coordinates"),
                0,
                rows[aim] / max(1, height - 1),
            ),
            (
                Feature("goal", "The distance from there to the best exit.", "distances"),
                0,
                to_goal[aim],
            ),
            (
                Feature("hazard", "The distance from there to a bad exit or a cliff.", "distances"),
                0,
                to_hazard[aim],
            ),
            (
                Feature("prize", "What that cell pays, as a share of the most."),
                0,
                prizes[aim] / (np.abs(prizes).max() or 1),
            ),
            (
                Feature(
                    "tiles",
                    f"A weight for each action in each block of {side}x{side} cells.",
                    "",
                    5 * (int(tile.max()) + 1),
                    tile_name,
                ),
                5 * tile[:, None] + action,
                1.0,
            ),
            world.one_hot(),
        ],
        aim.shape,
        [rows, columns],
        usual="bias+coordinates+distances+prize",
    )
