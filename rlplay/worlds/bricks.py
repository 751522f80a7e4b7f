"""A game of paddle and ball on a 10x10 picture, after MinAtar's (Young and Tian, 2019)."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rlplay.core.arrays import Floats, Ints, all_below, read_only
from rlplay.core.compiling import with_memoryviews
from rlplay.core.features import Feature, Features
from rlplay.core.options import Values
from rlplay.core.picture import Drawing, Paint, Shape, box
from rlplay.core.rng import Rng
from rlplay.core.step import Step
from rlplay.worlds.simulated import TEMPORARY, Simulated

SIDE, BRICK_ROWS, PADDLE_WIDTH = 10, (1, 2, 3), 2
PIXELS = SIDE * SIDE
PADDLE_LAYER, BALL_LAYER, TRAIL_LAYER, BRICK_LAYER = range(0, 4 * PIXELS, PIXELS)
PADDLE, X, Y, DX, DY, TRAIL, TURN = range(7)  # places in `Game.now`; y counts from the top
ACTIONS, SYMBOLS = ("left", "stay", "right"), "←·→"
BROKE, HIT, MISSED = 1, 2, 3  # a step's outcome
NEWS = ("", ": broke a brick", ": hit the ball", ": missed the ball")
# A table cannot hold all the pictures. It sees only the paddle, the ball and the ball's direction.
ROWS = SIDE * PIXELS * 4
BRICK_PAINTS: tuple[Paint, ...] = ("red", "dark red", "orange", "dark orange", "blue", "dark blue")


class Game(NamedTuple):
    now: Ints
    bricks: Ints  # one for each pixel
    pictures: NDArray[np.float32]  # [state, pixel]; empty if the learner keeps a table instead
    weights: Ints  # [state, action, 0]: for a learner with features, its row of the table

    def start(self, rng: Rng) -> int:
        now = self.now
        now[PADDLE] = rng.below(SIDE - PADDLE_WIDTH + 1)
        half = rng.below(2)  # the ball leaves the paddle, as if it had just been hit
        now[X], now[Y], now[DX], now[DY] = now[PADDLE] + half, SIDE - 2, 2 * half - 1, -1
        now[TRAIL] = now[Y] * SIDE + now[X]
        self.build_wall()
        return self.arrive()

    def build_wall(self) -> None:
        for pixel in range(PIXELS):
            self.bricks[pixel] = BRICK_ROWS[0] <= pixel // SIDE <= BRICK_ROWS[2]

    def step(self, s: int, a: int, rng: Rng) -> Step:
        now, outcome = self.now, 0
        paddle = now[PADDLE] = min(max(0, now[PADDLE] + a - 1), SIDE - PADDLE_WIDTH)
        x, y = now[X] + now[DX], now[Y] + now[DY]
        now[TRAIL] = now[Y] * SIDE + now[X]
        if not 0 <= x < SIDE:
            x, now[DX] = now[X], -now[DX]
        if y < 0:
            y, now[DY] = 0, 1
        elif self.bricks[y * SIDE + x]:
            self.bricks[y * SIDE + x] = 0
            x, y, now[DY], outcome = now[X], now[Y], -now[DY], BROKE
        elif y == SIDE - 1 and paddle <= x < paddle + PADDLE_WIDTH:
            # Each half of the paddle sends the ball to its own side.
            y, now[DX], now[DY], outcome = now[Y], 2 * (x - paddle) - 1, -1, HIT
            if not self.bricks_left():
                self.build_wall()
        elif y == SIDE - 1:
            outcome = MISSED
        now[X], now[Y] = x, y
        reward = 1.0 if outcome == BROKE else 0.0
        return Step(s, a, reward, self.arrive(), outcome == MISSED, outcome)

    def bricks_left(self) -> int:
        count = 0
        for pixel in range(PIXELS):
            count += self.bricks[pixel]
        return count

    def row(self) -> int:
        now = self.now
        ball = now[Y] * SIDE + now[X]
        row: int = (now[PADDLE] * PIXELS + ball) * 4 + (now[DX] + 1) + (now[DY] + 1) // 2
        return row

    def arrive(self) -> int:
        """Give the present state a number, and draw its picture."""
        now, pictures, row = self.now, self.pictures, self.row()
        if not len(pictures):
            return row
        now[TURN] = s = (int(now[TURN]) + 1) % TEMPORARY
        self.draw(pictures, s)
        for a in range(len(ACTIONS)):
            self.weights[s, a, 0] = row * len(ACTIONS) + a
        return s

    def draw(self, pictures: NDArray[np.float32], s: int) -> None:
        now = self.now
        ball = now[Y] * SIDE + now[X]
        for pixel in range(BRICK_LAYER):
            pictures[s, pixel] = 0
        for pixel in range(PIXELS):
            pictures[s, BRICK_LAYER + pixel] = self.bricks[pixel]
        for x in range(now[PADDLE], now[PADDLE] + PADDLE_WIDTH):
            pictures[s, PADDLE_LAYER + PIXELS - SIDE + x] = 1
        pictures[s, BALL_LAYER + ball] = pictures[s, TRAIL_LAYER + now[TRAIL]] = 1


def _row_name(row: int) -> str:
    """The paddle's left end, the ball, and where the ball is going."""
    (paddle, ball), way = divmod(row // 4, PIXELS), "↖↙↗↘"[row % 4]
    return f"{'ABCDEFGHIJ'[paddle]},{'ABCDEFGHIJ'[ball % SIDE]}{ball // SIDE + 1}{way}"


class Bricks(Simulated):
    kind = "bricks"
    title = "Bricks"
    about = (
        "Keep the ball in play with the paddle. Each brick pays 1, and a miss ends the game. A "
        "network sees only the pixels, and is not told which of them is the ball."
    )
    level_defaults = {"gamma": 0.99, "max_steps": 1000}
    suggested_agent = "ppo"
    suggested_options = {"rollout": 2048, "lambda": 0.8, "entropy": 0.1}
    episode_word = "game"
    pixels = SIDE, SIDE
    natural_speed, hand_speed, action_without_key = 12.0, 4.0, 1
    goal_return, usual_steps, return_words = 10.0, 500_000, "breaks {} bricks a game"

    def __init__(self, option_values: Values, tabular: bool = False) -> None:
        self.has_stable_states, lent = tabular, 0 if tabular else TEMPORARY
        self.states = np.arange(ROWS if tabular else 0)
        self._action_counts = read_only(np.full(lent or ROWS, len(ACTIONS)))
        self.game = Game(
            np.array([0, 0, 0, 1, 1, 0, 0]),
            np.zeros(PIXELS, np.int64),
            np.zeros((lent, 4 * PIXELS), np.float32),
            np.zeros((lent, len(ACTIONS), 1), np.int64),
        )

    def opened(self, tabular: bool) -> "Bricks":
        return Bricks({}, tabular)

    @property
    def dynamics(self) -> Game:
        return self.game

    @property
    def action_counts(self) -> Ints:
        return self._action_counts

    @property
    def width(self) -> int:
        return len(ACTIONS)

    @cached_property
    def features(self) -> Features:
        def label(m: int) -> str:
            return f"{_row_name(m // self.width)} {ACTIONS[m % self.width]}"

        about = "A weight for each action, with the paddle and the ball in each place."
        feature = Feature("places", about, weights=ROWS * self.width, label=label)
        weights, pictures = self.game.weights, self.game.pictures
        ones = read_only(np.ones(weights.shape))
        return Features((feature,), weights, ones, lambda: pictures, usual=feature.name)

    def gym_observation(self, s: int) -> tuple[Floats, float, float]:
        """[layer, row, column]. The layers hold the paddle, the ball, its trail and the bricks."""
        return self.game.pictures[s].reshape(-1, SIDE, SIDE).astype(float), 0, 1

    def observe(self, s: int, is_present: bool) -> NDArray[np.float32] | None:
        if not self.has_stable_states:
            return np.array(self.game.pictures[s].reshape(-1, SIDE, SIDE))
        if not is_present and s != self.game.row():
            return None
        picture = np.zeros((1, 4 * PIXELS), np.float32)
        with_memoryviews(self.game).draw(picture.data, 0)
        return picture.reshape(-1, SIDE, SIDE)

    def is_sound(self, s: int) -> bool:
        now, bricks, pictures, weights = self.game
        limits = [SIDE - PADDLE_WIDTH + 1, SIDE, SIDE - 1, 2, 2, PIXELS, TEMPORARY]
        return bool(
            all_below(now, limits, [0, 0, 0, -1, -1, 0, 0])
            and now[DX] * now[DY]
            and all_below(bricks, 2)
            and all_below(weights, ROWS * self.width)
            and np.isin(pictures, (0, 1)).all()
        )

    def drawing(self, s: int, last_action: int | None, total: float) -> Drawing:
        def square(paint: Paint, pixel: int, width: int = 1) -> Shape:
            y, x = divmod(pixel, SIDE)
            return box(paint, x, SIDE - y - 1, x + width, SIDE - y)

        now, bricks = self.game.now.tolist(), np.flatnonzero(self.game.bricks).tolist()
        shapes = [
            square("grey", now[TRAIL]),
            *(square(BRICK_PAINTS[2 * (i // SIDE - 1) % 6 + i % 2], i) for i in bricks),
            square("agent", PIXELS - SIDE + now[PADDLE], PADDLE_WIDTH),
            square("white", now[Y] * SIDE + now[X]),
        ]
        return Drawing((0, 0, SIDE, SIDE), shapes, background="night")

    def name(self, s: int) -> str:
        return _row_name(s if self.has_stable_states else self.game.weights.item(s, 0, 0) // 3)

    def find(self, name: str) -> int | None:
        return self._numbers.get(name)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {_row_name(s): s for s in self.states.tolist()}

    def actions(self, s: int) -> Sequence[str]:
        return ACTIONS

    def symbol(self, s: int, a: int) -> str:
        return ACTIONS[a] if a == self.action_without_key else SYMBOLS[a]

    def narrate(self, step: Step) -> str:
        return f"led to {self.name(step.s2)}{NEWS[max(0, step.outcome)]}"
