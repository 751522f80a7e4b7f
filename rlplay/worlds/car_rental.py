"""Jack's car rental: Sutton and Barto, example 4.2."""

import math

import msgspec
import numpy as np

from rlplay.core.arrays import Floats
from rlplay.core.mdp import new_mdp
from rlplay.core.options import Values
from rlplay.core.picture import Axis, Point
from rlplay.core.step import Step
from rlplay.core.world import Blueprint
from rlplay.worlds.table import Table

MOST = 20  # cars at one place. Any more leave the business.
SIDE = MOST + 1
MOVES = sorted(range(-5, 6), key=abs)  # policy iteration starts with the first, which is 0
RENT, COST_TO_MOVE = 10, 2
MEAN_REQUESTS, MEAN_RETURNS = (3, 4), (3, 2)


def _poisson(mean: float, most: int) -> Floats:
    """The chances of 0 to `most`. The last is that of `most` or more, so no chance is lost."""
    chances = np.cumprod([math.exp(-mean), *(mean / n for n in range(1, most + 50))])
    return np.append(chances[:most], chances[most:].sum())


def _day(requests: float, returns: float) -> tuple[Floats, Floats]:
    """At one place, by [cars in the morning, cars at night]: the chance, and the mean rent."""
    chance, rent = np.zeros((2, SIDE, SIDE))
    returned = [_poisson(returns, MOST - left) for left in range(SIDE)]
    for cars in range(SIDE):
        for rented, p in enumerate(_poisson(requests, cars)):
            left = cars - rented
            chance[cars, left:] += p * returned[left]
            rent[cars, left:] += p * returned[left] * RENT * rented
    return chance, rent / chance


class CarRental(Table):
    kind = "car-rental"
    title = "Jack's car rental"
    about = (
        "Jack rents out cars at two places, for 10 each. At night he can move up to 5 from the "
        "first to the second, for 2 each; -5 moves 5 back. From Sutton and Barto, example 4.2."
    )
    file_keys = msgspec.Struct
    level_defaults = {"gamma": 0.9, "max_steps": 100}
    suggested_planner = "policy-iteration"
    tolerance = 1e-4  # with rough values, policy iteration makes rounds that the book does not
    reward_size = 50.0
    views = ("policy", "values", "visits", "error")

    @classmethod
    def read(cls, file: object) -> Blueprint:
        return Blueprint(cls)

    def __init__(self, option_values: Values) -> None:
        (chance1, rent1), (chance2, rent2) = map(_day, MEAN_REQUESTS, MEAN_RETURNS)
        chance = np.kron(chance1, chance2).astype(float)  # [state in the morning, at night]
        rent = (rent1[:, None, :, None] + rent2[None, :, None, :]).reshape(chance.shape)
        to = np.argsort(-chance, axis=1, kind="stable")  # likely first, so sampling is quick
        chance, rent = (np.take_along_axis(x, to, axis=1) for x in (chance, rent))

        cars = [divmod(s, SIDE) for s in range(SIDE**2)]
        moves = [[n for n in MOVES if -second <= n <= first] for first, second in cars]
        morning = [
            min(first - n, MOST) * SIDE + min(second + n, MOST)
            for (first, second), own in zip(cars, moves, strict=True)
            for n in own
        ]
        reward = rent[morning]
        reward -= COST_TO_MOVE * np.abs(np.concatenate(moves))[:, None]
        counts = len(cars) * np.array([np.arange(len(MOVES)) < len(own) for own in moves])
        outcomes = chance[morning].ravel(), to[morning].ravel(), reward.ravel()
        mdp = new_mdp(counts, *outcomes, np.zeros(reward.size, bool), np.array([10 * SIDE + 10]))
        self.hold([f"{a},{b}" for a, b in cars], mdp, [list(map(str, own)) for own in moves])
        self.drawn = np.zeros(counts.shape, bool)
        self.drawn[:, MOVES.index(0)] = True

    def describe(self, s: int) -> str:
        return "cars: {} at the first place, {} at the second".format(*divmod(s, SIDE))

    def narrate(self, step: Step) -> str:
        return "ended the next day with {} and {} cars".format(*divmod(step.s2, SIDE))

    def picture(self, s: int) -> Point:
        axes = [Axis.counting(f"cars at {place}", 0, MOST) for place in ("second", "first")]
        return Point(axes, divmod(s, SIDE)[::-1], self.states.reshape(SIDE, SIDE).T)
