"""A pole on a cart: the equations of Barto, Sutton and Anderson (1983).

The constants, the rewards and the limits are those of Gymnasium's CartPole-v1.
"""

import math
from typing import NamedTuple

from rlplay.core.arrays import Floats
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
    suggested_agent = "linear-q"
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
