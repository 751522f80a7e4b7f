"""A weak car in a valley: Moore (1990), and Example 10.1 of Sutton and Barto.

The constants, the rewards and the limits are those of Gymnasium's MountainCar-v0.
"""

import cmath
import math
from typing import NamedTuple

import numpy as np

from rlplay.core.arrays import Floats
from rlplay.core.picture import Drawing, Label, Paint, Place, Shape, box
from rlplay.core.rng import Rng
from rlplay.worlds.real_valued import Axis, Outcome, RealValued

LEFT_END, GOAL, RIGHT_END, MOST_SPEED = -1.2, 0.5, 0.6, 0.07


class CarPhysics(NamedTuple):
    force: float = 0.001
    gravity: float = 0.0025

    def reset(self, rng: Rng) -> tuple[float, float]:
        return -0.6 + 0.2 * rng.random(), 0.0

    def move(self, state: Floats, a: int, rng: Rng) -> Outcome:
        speed = state[1] + ((a - 1) * self.force - self.gravity * math.cos(3 * state[0]))
        speed = min(max(speed, -MOST_SPEED), MOST_SPEED)
        position = min(max(state[0] + speed, LEFT_END), RIGHT_END)
        if position == LEFT_END:  # a wall stops it
            speed = max(speed, 0.0)
        return (position, speed), -1.0, position >= GOAL and speed >= 0


HILL = 0.3  # how high it is drawn
WINDOW, WALL = (-1.45, -0.38, 0.75, 0.58), LEFT_END - 0.12
# The parts of the car, along the road and above it.
CAR: tuple[tuple[Paint, tuple[complex, ...]], ...] = (
    ("white", (-0.12, -0.05, -0.05 + 0.07j, -0.12 + 0.07j)),
    ("white", (0.12, 0.05, 0.05 + 0.07j, 0.12 + 0.07j)),
    ("agent", (-0.17 + 0.055j, 0.17 + 0.055j, 0.17 + 0.13j, -0.17 + 0.13j)),
    ("agent", (-0.11 + 0.12j, 0.09 + 0.12j, 0.06 + 0.19j, -0.09 + 0.19j)),
)
PUSHES = ("← push", "coast", "push →")


def _height(position: float) -> float:
    return HILL * math.sin(3 * position)


def _scenery() -> list[Shape]:
    road: list[Place] = [(x, _height(x)) for x in np.linspace(-2.5, 1.9, 89).tolist()]
    top = _height(GOAL)
    return [
        box("grey", WALL - 0.08, 0, WALL, 0.45),
        Shape("grass", [*road, (road[-1][0], -2), (road[0][0], -2)]),
        Shape("green", ((GOAL, top + 0.25), (GOAL + 0.22, top + 0.18), (GOAL, top + 0.11))),
        Shape("white", ((GOAL, top), (GOAL, top + 0.25)), 0.015),
    ]


SCENERY = _scenery()


class MountainCar(RealValued):
    kind = "mountain-car"
    title = "Mountain car"
    about = (
        "Reach the flag. The car is too weak to drive straight up, so it must swing back and "
        "forth to gain speed. Each step costs 1, and an episode has at most 200 steps."
    )
    axes = (Axis("position", LEFT_END, RIGHT_END), Axis("speed", -MOST_SPEED, MOST_SPEED))
    stays_in_range = True
    action_names = ("left", "coast", "right")
    level_defaults = {"gamma": 1, "max_steps": 200}
    suggested_agent = "linear-sarsa"
    # Q starts at 0, above every true value, and that is enough to make a learner explore.
    suggested_options = {"alpha": 0.05, "epsilon": 0}
    goal_return, usual_steps, return_words = -130, 70_000, "takes {} steps"

    natural_speed = 30.0
    hand_speed = 15.0  # a push goes on until the next key

    def physics(self) -> CarPhysics:
        return CarPhysics()

    def drawing(self, s: int, last_action: int | None, total: float) -> Drawing:
        position = self.now.item(0)
        here = complex(position, _height(position))
        tilt = cmath.rect(1, math.atan(3 * HILL * math.cos(3 * position)))
        parts = ((paint, [here + tilt * z for z in corners]) for paint, corners in CAR)
        car = [Shape(paint, [(z.real, z.imag) for z in corners]) for paint, corners in parts]
        push = [] if last_action is None else [Label("agent", (-0.5, 0.3), PUSHES[last_action])]
        return Drawing(WINDOW, [*SCENERY, *car], push)
