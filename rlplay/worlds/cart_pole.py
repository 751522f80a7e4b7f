"""A pole on a cart: the equations of Barto, Sutton and Anderson (1983).

The constants, the rewards and the limits are those of Gymnasium's CartPole-v1.
"""

import math
from typing import NamedTuple

from rlplay.core.arrays import Floats
from rlplay.core.picture import Drawing, Label, Shape, box
from rlplay.core.rng import Rng
from rlplay.worlds.real_valued import Axis, Outcome, RealValued

TRACK_END, MOST_ANGLE = 2.4, math.radians(12)
SECONDS = 0.02  # in a step
SHOVE = 0.5  # radians a second


class PolePhysics(NamedTuple):
    gravity: float = 9.8
    cart_mass: float = 1.0
    pole_mass: float = 0.1
    half_length: float = 0.5
    force: float = 10.0

    def near_zero(self, rng: Rng) -> float:
        return 0.1 * rng.random() - 0.05

    def reset(self, rng: Rng) -> tuple[float, ...]:
        return self.near_zero(rng), self.near_zero(rng), self.near_zero(rng), self.near_zero(rng)

    def move(self, state: Floats, a: int, rng: Rng) -> Outcome:
        x, speed, angle, spin = state[0], state[1], state[2], state[3]
        sin, cos, mass = math.sin(angle), math.cos(angle), self.cart_mass + self.pole_mass
        moment = self.pole_mass * self.half_length
        push = ((2 * a - 1) * self.force + moment * spin * spin * sin) / mass
        inertia = self.half_length * (4 / 3 - self.pole_mass * cos * cos / mass)
        spin_change = (self.gravity * sin - cos * push) / inertia
        speed_change = push - moment * spin_change * cos / mass
        x, speed = x + SECONDS * speed, speed + SECONDS * speed_change
        angle, spin = angle + SECONDS * spin, spin + SECONDS * spin_change
        return (x, speed, angle, spin), 1.0, abs(x) > TRACK_END or abs(angle) > MOST_ANGLE


WINDOW = (-3.0, -0.45, 3.0, 2.5)
HINGE, POLE, HALF_CART = 0.5, 1.9, 0.42  # as they are drawn


def _lean(x: float, angle: float, length: float) -> tuple[float, float]:
    return x + length * math.sin(angle), HINGE + length * math.cos(angle)


class CartPole(RealValued):
    kind = "cart-pole"
    title = "Cart-pole"
    about = (
        "Push the cart left or right to keep the pole up. Each step pays 1. The episode ends "
        "when the pole leans more than 12°, when the cart leaves the track, or after 500 steps."
    )
    axes = (
        Axis("position", -TRACK_END, TRACK_END),
        Axis("speed", -3, 3),
        Axis("angle", -0.21, 0.21),
        Axis("spin", -3, 3),
    )
    action_names = ("left", "right")
    level_defaults = {"gamma": 0.99, "max_steps": 500}
    suggested_agent = "ppo"
    suggested_options = {"epsilon": 0.1}

    natural_speed = 1 / SECONDS
    hand_speed = 5.0
    action_without_key = 0, 1  # the two pushes cancel, so that a key is needed only to correct
    goal_return, usual_steps, return_words = 475.0, 50_000, "keeps the pole up for {} steps"
    disturbance = "shove the pole"

    def physics(self) -> PolePhysics:
        return PolePhysics()

    def disturb(self, direction: int) -> None:
        self.now[3] += SHOVE * direction

    def drawing(self, s: int, last_action: int | None, total: float) -> Drawing:
        x, _, angle, _ = self.now.tolist()
        hinge, wall = (x, HINGE), TRACK_END + HALF_CART
        shapes = [
            box("ground", -9, -9, 9, 0),
            *(
                Shape("grey", [_lean(x, angle, POLE * far) for far in (0.85, 1)], 0.03)
                for angle in (-MOST_ANGLE, MOST_ANGLE)
            ),
            *(box("red", way * wall, 0, way * (wall + 0.14), 0.6) for way in (-1, 1)),
            *(box("white", x + way * 0.16, 0, x + way * 0.34, 0.2) for way in (-1, 1)),
            box("agent", x - HALF_CART, 0.16, x + HALF_CART, HINGE),
            Shape("orange", (hinge, _lean(x, angle, POLE)), 0.11),
        ]
        labels = [Label("white", (metres, -0.25), f"{metres} m") for metres in range(-2, 3)]
        far_side = 2.0 if x < -1 else -2.0
        labels.append(Label("orange", (far_side, 2.1), f"{abs(math.degrees(angle)):.0f}° of 12°"))
        if last_action is not None:
            labels.append(Label("agent", (far_side, 1.6), ("← push", "push →")[last_action]))
        return Drawing(WINDOW, shapes, labels)
