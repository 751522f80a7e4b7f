"""The rules of the chase. It has too many states to list, so it is simulated."""

from typing import NamedTuple

import numpy as np

from rlplay.core.arrays import Floats, Ints
from rlplay.core.rng import Rng
from rlplay.core.step import NONE, Step
from rlplay.worlds.chase_features import FEATURES, compute_features
from rlplay.worlds.chase_maze import CAPSULE, DOT, EMPTY, FAR, Maze
from rlplay.worlds.chase_states import (
    HEADING,
    PLACE,
    SCARED,
    SCARED_MOVES,
    StateIndex,
    new_state_index,
)

MOVE, EAT_DOT, WIN, LOSE, EAT_GHOST = -1.0, 10.0, 500.0, -500.0, 200.0
ATE_DOT, ATE_CAPSULE, ATE_GHOST, WON, CAUGHT = 1, 2, 4, 8, 16  # bits of `Step.outcome`
PLAYER, DOTS_LEFT = range(2)  # places in `ChaseGame.now`


class ChaseGame(NamedTuple):
    maze: Maze
    hunt: float  # the chance that a ghost heads for the player, or flees if it is scared
    now: Ints
    food: Ints
    ghosts: Ints  # a row each
    state_index: StateIndex
    features: Floats  # [s, a, k]; empty if the learner keeps a table instead

    def start(self, rng: Rng) -> int:
        self.now[PLAYER], self.now[DOTS_LEFT] = self.maze.start, 0
        self.state_index.refill()
        for place in range(len(self.food)):
            self.food[place] = self.maze.food[place]
            self.now[DOTS_LEFT] += self.food[place] == DOT
        for g in range(len(self.ghosts)):
            self.send_home(g)
        return self.arrive()

    def send_home(self, g: int) -> None:
        self.ghosts[g, PLACE], self.ghosts[g, HEADING] = self.maze.homes[g], NONE
        self.ghosts[g, SCARED] = 0

    def arrive(self) -> int:
        """Give the present state a number, and its features."""
        player = self.now[PLAYER]
        s = self.state_index.number(player, self.maze.exits[player], self.ghosts)
        if len(self.features):
            compute_features(self.maze, player, self.food, self.ghosts, self.features, s)
        return s

    def move_ghost(self, g: int, rng: Rng) -> None:
        """Any way but back, unless there is no other."""
        maze, place, heading = self.maze, self.ghosts[g, PLACE], self.ghosts[g, HEADING]
        back = (heading + 2) % 4 if heading != NONE and maze.exits[place] > 1 else NONE
        sign = 0  # of the distance to the player, which it minimises
        if self.hunt and rng.random() < self.hunt:
            sign = -1 if self.ghosts[g, SCARED] else 1
        best, ties = 2 * FAR, 0
        for a in range(maze.exits[place]):
            cost = sign * maze.distance[self.now[PLAYER], maze.to[place, a]]
            if maze.way[place, a] != back and cost <= best:
                best, ties = cost, ties + 1 if cost == best else 1
                if ties == 1 or rng.below(ties) == 0:
                    self.ghosts[g, PLACE] = maze.to[place, a]
                    self.ghosts[g, HEADING] = maze.way[place, a]

    def step(self, s: int, a: int, rng: Rng) -> Step:
        self.now[PLAYER] = player = self.maze.to[self.now[PLAYER], a]
        r, news, food, ghosts = MOVE, 0, self.food[player], self.ghosts
        if food != EMPTY:
            self.food[player] = EMPTY
            self.state_index.eat(player)
        if food == DOT:
            self.now[DOTS_LEFT] -= 1
            r, news = r + EAT_DOT, ATE_DOT
            if not self.now[DOTS_LEFT]:
                return Step(s, a, r + WIN, s, True, news | WON)
        elif food == CAPSULE:
            news = ATE_CAPSULE
            for g in range(len(ghosts)):
                ghosts[g, SCARED] = SCARED_MOVES
        for g in range(len(ghosts)):
            if ghosts[g, PLACE] != player and ghosts[g, SCARED] % 2 == 0:  # half speed if scared
                self.move_ghost(g, rng)
            if ghosts[g, PLACE] != player:
                ghosts[g, SCARED] = max(0, ghosts[g, SCARED] - 1)
            elif ghosts[g, SCARED]:
                r, news = r + EAT_GHOST, news | ATE_GHOST
                self.send_home(g)
            else:
                return Step(s, a, r + LOSE, s, True, news | CAUGHT)
        return Step(s, a, r, self.arrive(), False, news)


def new_game(maze: Maze, hunt: float, tabular: bool) -> ChaseGame:
    state_index = new_state_index(maze, tabular)
    features = np.zeros((0 if tabular else len(state_index.action_counts), 4, len(FEATURES)))
    ghosts = np.zeros((len(maze.homes), 3), np.int64)
    return ChaseGame(
        maze, hunt, np.zeros(2, np.int64), maze.food.copy(), ghosts, state_index, features
    )
