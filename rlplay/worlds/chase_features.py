"""Features of the chase. Each describes the cell that a move leads to."""

from rlplay.core.arrays import Floats, Ints
from rlplay.core.compiling import compilable
from rlplay.core.features import Feature
from rlplay.worlds.chase_maze import DOT, Maze
from rlplay.worlds.chase_states import PLACE, SCARED

FEATURES = (
    Feature("bias", "Always 1."),
    # A trap counts here too: traps are too rare to get a weight of their own in 50 games.
    Feature("ghost", "The ghosts within a step of there, and 1 more if it is a trap.", "ghosts"),
    Feature("trap", "1 in a dead end whose mouth a ghost can reach first.", "ghosts"),
    Feature("eats", "1 if the move eats a dot, and neither of those two is set."),
    Feature("dot", "The distance from there to the nearest dot, d/(d + 10)."),
    Feature("prey", "The nearness of a scared ghost, 1/(d + 1)."),
)


@compilable
def compute_features(
    maze: Maze, player: int, food: Ints, ghosts: Ints, out: Floats, s: int
) -> None:
    for a in range(maze.exits[player], 4):
        for k in range(out.shape[2]):
            out[s, a, k] = 0.0
    for a in range(maze.exits[player]):
        there = maze.to[player, a]
        depth, mouth = maze.depth[there], maze.mouth[there]
        near, trapped, prey = 0.0, False, 0.0
        for g in range(len(ghosts)):
            ghost = ghosts[g, PLACE]
            away, to_mouth = maze.distance[there, ghost], maze.distance[mouth, ghost]
            if ghosts[g, SCARED] > away:
                prey = max(prey, 1 / (away + 1))
            else:
                near += away <= 1
                # A ghost that is deeper in the same dead end does not block the way out.
                trapped |= depth > 0 and to_mouth <= depth + 1 and to_mouth != depth + away
        i = 0
        while food[maze.nearest[there, i]] != DOT:
            i += 1
        dot = maze.distance[there, maze.nearest[there, i]]
        out[s, a, 0] = 1.0  # in the order of FEATURES
        out[s, a, 1] = near + trapped
        out[s, a, 2] = 1.0 if trapped else 0.0
        out[s, a, 3] = 1.0 if dot == 0 and not near and not trapped else 0.0
        out[s, a, 4] = dot / (dot + 10)
        out[s, a, 5] = prey
