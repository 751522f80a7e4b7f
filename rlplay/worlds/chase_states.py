"""Numbers the chase's states as they are met, so that a table can try to hold them."""

from typing import NamedTuple

import numpy as np

from rlplay.core.arrays import Ints, read_only
from rlplay.worlds.chase_maze import Maze
from rlplay.worlds.simulated import MOST_STATES, TEMPORARY

PLACE, HEADING, SCARED = range(3)  # columns for a ghost
SCARED_MOVES = 40
SEEN, SEEN_TWICE, WITHOUT_ROOM, EATEN, TURN = range(5)  # places in `StateIndex.counts`


class StateIndex(NamedTuple):
    """A state is known by the XOR of a random code for each thing in it (Zobrist hashing)."""

    codes: Ints  # [what, where]
    slots: Ints  # a hash table of state numbers
    keys: Ints  # this and the next three: one entry for each number
    again: Ints
    places: Ints  # of the player
    action_counts: Ints
    counts: Ints

    def refill(self) -> None:
        self.counts[EATEN] = 0

    def eat(self, place: int) -> None:
        self.counts[EATEN] ^= self.codes[0, place]

    def key(self, player: int, ghosts: Ints) -> int:
        key: int = self.counts[EATEN] ^ self.codes[1, player]
        for g in range(len(ghosts)):
            key ^= self.codes[2 + 2 * g, ghosts[g, PLACE]]
            key ^= self.codes[3 + 2 * g, 5 * ghosts[g, SCARED] + ghosts[g, HEADING] + 1]
        return key

    def look_up(self, player: int, ghosts: Ints) -> int:
        """The state's own number, or 0 if it is new and the table is full."""
        key = self.key(player, ghosts)
        slot = key % len(self.slots)
        while self.slots[slot] and self.keys[self.slots[slot]] != key:
            slot = (slot + 1) % len(self.slots)
        s: int = self.slots[slot]
        if s:
            self.counts[SEEN_TWICE] += 1 - self.again[s]
            self.again[s] = 1
        elif self.counts[SEEN] < MOST_STATES:
            self.slots[slot] = s = TEMPORARY + self.counts[SEEN]
            self.keys[s] = key
            self.counts[SEEN] += 1
        else:
            self.counts[WITHOUT_ROOM] += 1
        return s

    def number(self, player: int, exits: int, ghosts: Ints) -> int:
        s = self.look_up(player, ghosts) if len(self.slots) else 0
        if not s:
            self.counts[TURN] = s = (self.counts[TURN] + 1) % TEMPORARY
        self.places[s], self.action_counts[s] = player, exits
        return s


def new_state_index(maze: Maze, tabular: bool) -> StateIndex:
    room = MOST_STATES if tabular else 0
    shape = 2 + 2 * len(maze.homes), max(len(maze.cell), 5 * (SCARED_MOVES + 1))
    codes = read_only(np.random.default_rng(0).integers(2**62, size=shape))
    keys, again, places, action_counts = (np.zeros(TEMPORARY + room, np.int64) for _ in range(4))
    return StateIndex(
        codes,
        np.zeros(2 * room, np.int64),
        keys,
        again,
        places,
        action_counts,
        np.zeros(5, np.int64),
    )
