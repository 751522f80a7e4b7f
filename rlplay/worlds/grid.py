"""The gridworld: how moves, slips, wind and tiles make an MDP."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rlplay.core.arrays import Bools, Floats, Ints
from rlplay.core.board import Board, Cell
from rlplay.core.errors import InputError
from rlplay.core.features import Features
from rlplay.core.mdp import new_mdp
from rlplay.core.numbers import percent
from rlplay.core.options import Number, Option, Values
from rlplay.core.step import Step
from rlplay.core.world import KING_ARROWS, KING_MOVES, KING_OFFSETS, MOVES, Blueprint, World
from rlplay.worlds.cells import COLUMN_NAMES, ROW_NAMES, read_cell_name
from rlplay.worlds.grid_features import grid_features
from rlplay.worlds.grid_layout import GridFile, GridLayout, read_layout
from rlplay.worlds.grid_walls import crosses_wall

MOST_OUTCOMES = 20_000_000
SMALL_MAP = 40  # cells that are not walls
MOST_REMEMBERED = 2_000_000  # outcomes, in a learned model

_ACTIONS = {0: (), 1: ("exit",), 4: MOVES, 8: KING_MOVES}  # by how many a cell has
_CLOCKWISE = {4: (0, 1, 2, 3), 8: (0, 4, 1, 5, 2, 6, 3, 7)}
STAYS = -1  # as a turn or a direction: the move fails, and the agent stays where it is
_COSTS = (-10.0, -5.0, -2.0, -1.0, -0.5, -0.2, -0.1, -0.04, -0.01, 0.0, 0.01, 0.1, 1.0)
OPTIONS = (
    Number(
        "noise",
        "The chance that a move slips, and goes another way than intended.",
        0.0,
        (0.0, 0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 2 / 3, 0.8, 1.0),
        low=0,
        high=1,
    ),
    Number("living_reward", "Paid on every move. Below 0 it makes the agent hurry.", 0.0, _COSTS),
    Option(
        "slip",
        "Where a slip goes: half to each side, evenly to any other direction, or nowhere (stay).",
        "sideways",
        ("sideways", "any", "stay"),
    ),
    Number(
        "bump_reward",
        "Paid instead of the living reward when a move is blocked.",
        None,
        (None, *_COSTS),
    ),
    Option(
        "exits",
        "An exit pays for the exit action taken on it, or on entry.",
        "action",
        ("action", "entry"),
    ),
    Option("moves", "Four moves, or a king's eight, with the diagonals.", "four", ("four", "king")),
)


def move_count(options: Values) -> int:
    return len(KING_MOVES if options["moves"] == "king" else MOVES)


class Moves(NamedTuple):
    """The result of going each way from each cell: [cell, direction]."""

    to: Ints
    reward: Floats
    done: Bools
    falls: Bools


def _aim(layout: GridLayout, here: Ints, ways: int) -> tuple[Ints, Bools]:
    """Where each move and the wind would take a column of cells, and if the edge cut it short."""
    height, width = layout.shape
    down, right = np.array(KING_OFFSETS[:ways]).T
    row = here // width + down - layout.wind[here % width]
    column = here % width + right
    off_board = (row < 0) | (row >= height) | (column < 0) | (column >= width)
    return row.clip(0, height - 1) * width + column.clip(0, width - 1), off_board


def _moves(layout: GridLayout, options: Values) -> Moves:
    here = np.arange(len(layout.kinds))[:, None]
    target, off_board = _aim(layout, here, move_count(options))
    on_wall = layout.walls[target] | crosses_wall(layout.shape, layout.walls_between, here, target)
    if options["moves"] == "king":  # a diagonal needs both ways round its corner to be open
        on_wall[:, 4:] |= crosses_wall(layout.shape, layout.walls_between, target[:, 4:], here)
    if options["slip"] == "stay":  # one more column, which is direction STAYS
        target = np.hstack([target, here])
        on_wall, off_board = (np.pad(x, ((0, 0), (0, 1))) for x in (on_wall, off_board))
    jumps = layout.jumps[:, None]
    to = np.where(jumps >= 0, jumps, np.where(on_wall, here, target))

    reward = np.full(to.shape, options["living_reward"])
    if options["bump_reward"] is not None:
        reward[(to == here) & (on_wall | off_board) & (jumps < 0)] = options["bump_reward"]
    own = layout.numbers("reward")[:, None]
    np.copyto(reward, own, where=~np.isnan(own))
    own = np.nan_to_num(own)  # it is paid as well as a cliff or an exit
    cliff = layout.numbers("cliff")[to]
    falls = ~np.isnan(cliff)
    np.copyto(reward, own + cliff, where=falls)
    done = np.zeros(to.shape, bool)
    if options["exits"] == "entry":
        prize = layout.numbers("exit")[to]
        done = ~np.isnan(prize)
        np.copyto(reward, own + prize, where=done)
    else:
        prize = layout.numbers("exit")
        exits = np.flatnonzero(~np.isnan(prize))
        to[exits], reward[exits] = exits[:, None], prize[exits, None]
        done[exits], falls[exits] = True, False
    return Moves(to, reward, done, falls)


def _slips(options: Values) -> dict[int, float]:
    """The chance of each number of turns to the right, from the intended direction."""
    ways = move_count(options)
    turns = {"sideways": (1, ways - 1), "any": range(1, ways), "stay": (STAYS,)}[options["slip"]]
    chances = {0: 1 - options["noise"]} | dict.fromkeys(turns, options["noise"] / len(turns))
    return {turn: chance for turn, chance in chances.items() if chance > 0}


def _turned(a: int, turn: int, ways: int) -> int:
    ring = _CLOCKWISE[ways]
    return STAYS if turn == STAYS else ring[(ring.index(a) + turn) % ways]


def _outcomes(
    layout: GridLayout, options: Values, is_state: Bools, is_exit: Bools
) -> tuple[Moves, NDArray[np.int8], Floats, Ints]:
    """For each outcome: its move, the way it went and its chance. Then how many each action has."""
    moves, slips, starts = _moves(layout, options), _slips(options), len(layout.starts)
    ways = move_count(options)
    went = np.array([[_turned(a, turn, ways) for turn in slips] for a in range(ways)])
    copies = np.zeros((len(is_state), *went.shape), np.int64)  # of each (cell, action, slip)
    copies[is_state & ~is_exit] = 1
    copies[layout.jumps >= 0, :, 1:] = 0
    if options["exits"] == "action":
        copies[is_exit, 0, 0] = 1
    if starts > 1:  # a fall has an outcome for each start that it may return to
        copies[moves.falls[:, went]] *= starts
    if copies.sum() > MOST_OUTCOMES:
        raise InputError(
            f"Each cliff leads back to {starts:,} starts, which is past the limit of "
            f"{MOST_OUTCOMES:,} transitions. Use fewer starts or cliffs."
            if starts > 1 and moves.falls.any()
            else f"These moves and slips are past the limit of {MOST_OUTCOMES:,} transitions. "
            "Use a smaller map."
        )

    def listed(numbers: NDArray[Any]) -> NDArray[Any]:
        return np.repeat(np.broadcast_to(numbers, copies.shape), copies.ravel())

    sure = is_exit | (layout.jumps >= 0)
    prob = listed(np.where(sure[:, None, None], 1.0, list(slips.values())))
    moves = Moves._make(listed(part.take(went, axis=1)) for part in moves)
    return moves, listed(went.astype(np.int8)), prob, copies.sum(axis=2)


class Grid(World):
    """A cell's number is its state. Walls and cliffs have no actions, and nothing leads there."""

    kind = "grid"
    options = OPTIONS
    file_keys = GridFile

    @classmethod
    def read(cls, file: GridFile) -> Blueprint:
        return GridBlueprint(read_layout(file))

    def __init__(self, layout: GridLayout, options: Values) -> None:
        self.layout = layout
        self.shape = self.map_shape = layout.shape
        self.slips, self._living_reward = _slips(options), options["living_reward"]
        prizes = layout.numbers("exit")
        self.is_exit = ~np.isnan(prizes)
        self.is_state = ~layout.walls & np.isnan(layout.numbers("cliff"))
        self.states = np.flatnonzero(self.is_state)
        self.winnable = bool((prizes > 0).any())
        self._ways = move_count(options)
        if layout.arrows is not None:
            self.drawn = np.pad(layout.arrows, ((0, 0), (0, self._ways - len(MOVES))))
        self._named = {name: s for s, name in layout.names.items()}

        # A wall that moves keeps its actions: a learner is not told, and can walk out of it.
        acts = self.is_state | layout.moving
        moves, self._went, prob, counts = _outcomes(layout, options, acts, self.is_exit)
        self.has_start, self._fell = bool(len(layout.starts)), moves.falls
        starts = layout.starts if self.has_start else np.flatnonzero(self.is_state & ~self.is_exit)
        moves.to[self._fell] = np.resize(starts, np.count_nonzero(self._fell))
        prob[self._fell] /= len(starts)
        self.mdp = new_mdp(counts, prob, moves.to, moves.reward, moves.done, starts)

    @property
    def most_outcomes(self) -> int:
        cliffs = np.count_nonzero(~self.is_state & ~self.layout.walls)
        ways, falls = self._ways, int(cliffs) * len(self.layout.starts)
        cells = int((self.is_state | self.layout.moving).sum())
        bound = ways * (ways + 1) * cells + 4 * ways**2 * falls
        return min(bound, MOST_REMEMBERED)

    @cached_property
    def _board(self) -> Board:
        layout = self.layout
        cells = np.select(
            [layout.walls, ~self.is_state, self.is_exit], [Cell.WALL, Cell.CLIFF, Cell.EXIT]
        )
        prizes = np.fmax(layout.numbers("exit"), layout.numbers("cliff"))
        marks = dict.fromkeys(layout.starts.tolist(), "S") if len(layout.starts) <= 8 else {}
        ordinary = min(0, self._living_reward)
        mud = (layout.numbers("reward") < ordinary) & (layout.jumps < 0)
        for kind, tile in enumerate(layout.tiles):
            pays = tile.reward is not None and tile.reward >= ordinary and not tile.jump
            if mark := tile.name or layout.letters[kind] * pays:
                marks |= dict.fromkeys(np.flatnonzero(layout.kinds == kind).tolist(), mark)
        jumps = np.flatnonzero(layout.jumps >= 0).tolist()
        return Board(
            self.shape,
            cells,
            prizes,
            np.arange(len(prizes)),
            compass=tuple(range(self._ways)),
            marks=marks,
            jumps={s: self.name(layout.jumps.item(s)) for s in jumps},
            mud=mud,
            icy=self.slips.get(0, 0) <= 0.5,
            labelled=len(layout.names) < len(self.states),
            wind=layout.wind,
        ).with_walls(layout.walls_between)

    @cached_property
    def features(self) -> Features:
        return grid_features(self, self._board, self.layout.walls_between)

    def board(self, s: int) -> Board:
        return self._board

    def name(self, s: int) -> str:
        width = self.shape[1]
        return self.layout.names.get(s) or COLUMN_NAMES[s % width] + ROW_NAMES[s // width]

    def observe(self, s: int, is_present: bool) -> tuple[int, int]:
        return divmod(s, self.shape[1])

    def find(self, name: str) -> int | None:
        s = self._named.get(name, read_cell_name(name, self.shape))
        return s if s is not None and self.is_state[s] else None

    def actions(self, s: int) -> Sequence[str]:
        return _ACTIONS[self.mdp.action_counts.item(s)]

    def symbol(self, s: int, a: int) -> str:
        return "exit" if self.is_exit[s] else KING_ARROWS[a]

    def _is_sure(self, s: int) -> bool:
        """An exit or a jump has no direction, so it neither slips nor strikes anything."""
        return bool(self.is_exit[s] or self.layout.jumps[s] >= 0)

    def slipped(self, step: Step) -> bool:
        return not self._is_sure(step.s) and bool(self._went[step.outcome] != step.a)

    def struck(self, step: Step) -> int | None:
        if self._is_sure(step.s) or self._went[step.outcome] == STAYS:
            return None
        target, _ = _aim(self.layout, np.array([[step.s]]), self._ways)
        cell = int(target[0, self._went[step.outcome]])
        # If it neither fell nor met a wall cell, a wall between two cells stopped it.
        reached = self._fell[step.outcome] or self.layout.walls[cell]
        return cell if reached and not self.is_state[cell] else None

    def narrate(self, step: Step) -> str:
        if self.is_exit[step.s]:
            return "was taken"
        there = self.name(step.s2)
        if self.layout.jumps[step.s] >= 0:
            return f"jumped to {there}"
        went = int(self._went[step.outcome])
        chance = next(p for x, p in self.slips.items() if _turned(step.a, x, self._ways) == went)
        odds = f" ({percent(chance)})" if len(self.slips) > 1 else ""
        if went == STAYS:
            return f"failed{odds}, and stayed in {there}"
        if went != step.a:
            how = f"slipped {KING_ARROWS[went]}{odds}"
        else:
            how = f"moved as intended{odds}" if odds else "moved"
        if gust := self.layout.wind[step.s % self.shape[1]]:
            how += f", blown {abs(gust)} {'↑' if gust > 0 else '↓'},"
        if self._fell[step.outcome]:
            return f"{how} off the cliff, back to {there}"
        if step.s2 == step.s:
            return f"{how} {'and' if gust else 'into a wall,'} stayed in {there}"
        return f"{how} to {there}"


class GridBlueprint(Blueprint):
    layout: GridLayout

    def __init__(self, layout: GridLayout) -> None:
        super().__init__(Grid)
        self.layout, self.title, self.reading = layout, layout.title, layout.reading
        self.change_steps = tuple(move.step for move in layout.wall_moves)

    def after(self, changes: int) -> Blueprint:
        return GridBlueprint(self.layout.after(changes))

    def build(self, options: Values, seed: int) -> Grid:
        return Grid(self.layout, options)

    def suggested_options(self, options: Values) -> Values:
        """For a large map, where random moves may never find a far goal.

        Every Q starts as high as the best exit, so that an untried action looks best. It falls
        quickly only under a discount and an α near 1, and such an α needs a world with no noise.
        """
        best = max(tile.exit or 0.0 for tile in self.layout.tiles)
        is_small = (~self.layout.walls).sum() <= SMALL_MAP
        if best <= 0 or options["noise"] or options["gamma"] == 1 or is_small:
            return {}
        return {"initial_q": best, "alpha": "1000/(999+n)", "epsilon": 0.1}
