"""The chase: a maze with dots, capsules and ghosts."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from rlplay.core.arrays import Floats, Ints, all_below, read_only
from rlplay.core.features import Features
from rlplay.core.options import Option, Values
from rlplay.core.picture import Ghost, MazeScene
from rlplay.core.step import NONE, Step
from rlplay.core.world import ARROWS, MOVES, Blueprint
from rlplay.worlds import chase_game
from rlplay.worlds.cells import cell_name
from rlplay.worlds.chase_features import FEATURES
from rlplay.worlds.chase_game import PLAYER, ChaseGame, new_game
from rlplay.worlds.chase_maze import CAPSULE, DOT, EMPTY, MOST_GHOSTS, ChaseFile, Maze, read_maze
from rlplay.worlds.chase_observation import ChaseObservation, ChaseObserver
from rlplay.worlds.chase_states import SCARED_MOVES, SEEN, SEEN_TWICE, WITHOUT_ROOM
from rlplay.worlds.simulated import MOST_STATES, TEMPORARY, Simulated

GHOSTS = Option(
    "ghosts",
    "Ghosts wander at random, or hunt: then four moves in five are towards you.",
    "random",
    ("random", "hunt"),
)
HUNTING_CHANCE = 0.8
NEWS = {
    chase_game.ATE_DOT: "ate a dot",
    chase_game.ATE_CAPSULE: "ate a capsule",
    chase_game.ATE_GHOST: "ate a scared ghost",
    chase_game.WON: "cleared the maze",
    chase_game.CAUGHT: "was caught",
}


class Chase(Simulated):
    """A state is named by the player's cell and a number."""

    kind = "chase"
    options = (GHOSTS,)
    suggested_options = {"epsilon": 0.1}
    file_keys = ChaseFile
    winnable = True
    reward_size = 100.0
    views = ("maze",)

    @classmethod
    def read(cls, file: ChaseFile) -> Blueprint:
        return ChaseBlueprint(file)

    def __init__(self, shape: tuple[int, int], maze: Maze, hunt: float, tabular: bool) -> None:
        self.shape, self.maze, self.has_stable_states = shape, maze, tabular
        self.game = new_game(maze, hunt, tabular)

    def opened(self, tabular: bool) -> "Chase":
        return Chase(self.shape, self.maze, self.game.hunt, tabular)

    @property
    def dynamics(self) -> ChaseGame:
        return self.game

    @property
    def action_counts(self) -> Ints:
        return self.game.state_index.action_counts

    @property
    def width(self) -> int:
        return 4

    @property
    def states(self) -> Ints:  # type: ignore[override]
        return np.arange(TEMPORARY, TEMPORARY + self.game.state_index.counts[SEEN])

    def is_sound(self, s: int) -> bool:
        game, index, maze = self.game, self.game.state_index, self.maze
        (player, dots), seen = game.now.tolist(), index.counts[SEEN]
        return bool(
            all_below(index.places, len(maze.cell))
            and index.places[s] == player
            and all_below(index.action_counts, maze.exits[index.places] + 1)
            and np.all((game.food == maze.food) | (game.food == EMPTY))
            and dots == np.sum(game.food == DOT) > 0
            and all_below(game.ghosts, [len(maze.cell), 4, SCARED_MOVES + 1], [0, NONE, 0])
            and seen == np.count_nonzero(index.slots) <= MOST_STATES
            and all_below(index.slots, TEMPORARY + seen)
            and all(all_below(x, 2**62) for x in (game.now, index.keys, index.again, index.counts))
        )

    def table_use(self) -> dict[str, int] | None:
        if not self.has_stable_states:
            return None
        counts = self.game.state_index.counts.tolist()
        return {
            "states": counts[SEEN],
            "seen_twice": counts[SEEN_TWICE],
            "most_states": MOST_STATES,
            "steps_without_room": counts[WITHOUT_ROOM],
        }

    @cached_property
    def features(self) -> Features:
        value = self.game.features
        index = read_only(np.broadcast_to(np.arange(len(FEATURES)), value.shape).copy())
        usual = "+".join(feature.name for feature in FEATURES)
        return Features(FEATURES, index, value, lambda: value.reshape(len(value), -1), usual)

    def gym_observation(self, s: int) -> tuple[Floats, float, float]:
        """The features of each possible move, as [action, feature]."""
        return self.game.features[s].copy(), 0, MOST_GHOSTS + 1

    @cached_property
    def _observer(self) -> ChaseObserver:
        return ChaseObserver(self.shape, self.maze)

    def observe(self, s: int, is_present: bool) -> ChaseObservation | None:
        game, index = self.game, self.game.state_index
        if is_present or s < TEMPORARY or index.keys[s] == index.key(game.now[PLAYER], game.ghosts):
            return self._observer.observe(game)
        return None

    def picture(self, s: int) -> MazeScene:
        game, cells = self.game, self.maze.cell
        ghosts = [
            Ghost(cells.item(place), heading, scared)
            for place, heading, scared in game.ghosts.tolist()
        ]
        dots, capsules = cells[game.food == DOT], cells[game.food == CAPSULE]
        return MazeScene(self.shape, cells, dots, capsules, ghosts, cells.item(game.now[PLAYER]))

    def _cell_name(self, place: int) -> str:
        return cell_name(*divmod(int(self.maze.cell[place]), self.shape[1]))

    def name(self, s: int) -> str:
        cell = self._cell_name(self.game.state_index.places[s])
        return cell if s < TEMPORARY else f"{cell}#{s - TEMPORARY + 1}"

    def find(self, name: str) -> int | None:
        number = name.partition("#")[2]
        s = int(number) + TEMPORARY - 1 if number.isdecimal() else 0
        return s if TEMPORARY <= s < len(self.action_counts) and self.name(s) == name else None

    def actions(self, s: int) -> Sequence[str]:
        ways = self.maze.way[self.game.state_index.places[s], : self.action_counts[s]]
        return [MOVES[way] for way in ways.tolist()]

    def symbol(self, s: int, a: int) -> str:
        return ARROWS[self.maze.way[self.game.state_index.places[s], a]]

    def narrate(self, step: Step) -> str:
        there = self._cell_name(self.maze.to[self.game.state_index.places[step.s], step.a])
        return ", ".join(
            [f"moved to {there}", *(text for bit, text in NEWS.items() if step.outcome & bit)]
        )


class ChaseBlueprint(Blueprint):
    def __init__(self, file: ChaseFile) -> None:
        super().__init__(Chase)
        self.shape, self.maze, self.reading = read_maze(file)

    def build(self, options: Values, seed: int) -> Chase:
        hunt = HUNTING_CHANCE if options["ghosts"] == "hunt" else 0.0
        return Chase(self.shape, self.maze, hunt, tabular=False)
