"""A body that drags itself along with an arm of two joints. Lengths are in metres."""

import cmath
import math
from collections.abc import Iterator

import msgspec
import numpy as np

from rlplay.core.options import Values
from rlplay.core.picture import Axis, Drawing, Label, Point, Shape, box
from rlplay.core.step import Step
from rlplay.core.world import ARROWS, Blueprint
from rlplay.worlds.table import Row, Table

# Places are complex numbers, measured from the body's rear corner, which stays on the ground.
BODY = (0, 1.0, 1.0 + 0.45j, 0.45j)
SHOULDER, ARM, HAND = BODY[2], 0.65, 0.75
ARM_ANGLES = range(-20, 56, 15)  # degrees above the body's top
HAND_ANGLES = range(-140, -19, 15)  # degrees above the line of the arm
MOVES = {"raise-arm": (1, 0), "raise-hand": (0, 1), "lower-arm": (-1, 0), "lower-hand": (0, -1)}
PARTS_OF_A_MOVE = 8
START = 3 * len(HAND_ANGLES) + 4


def _joints(arm: float, hand: float) -> tuple[complex, complex, float]:
    """The elbow, the tip, and how far the body tilts so that the tip is not under the ground."""
    elbow = SHOULDER + cmath.rect(ARM, math.radians(arm))
    tip = elbow + cmath.rect(HAND, math.radians(arm + hand))
    return elbow, tip, max(0.0, -cmath.phase(tip))


def _distance(before: tuple[int, int], after: tuple[int, int]) -> float:
    """While the tip is on the ground it does not slide, so the body does."""
    moved, earlier = 0.0, None
    for share in np.linspace(0, 1, PARTS_OF_A_MOVE + 1).tolist():
        _, tip, tilt = _joints(*(a + share * (b - a) for a, b in zip(before, after, strict=True)))
        if tilt and earlier is not None:
            moved += earlier - abs(tip)
        earlier = abs(tip) if tilt else None
    return round(moved, 3)


def _angles(s: int) -> tuple[int, int]:
    arm, hand = divmod(s, len(HAND_ANGLES))
    return ARM_ANGLES[arm], HAND_ANGLES[hand]


def _rows() -> Iterator[Row]:
    for s in range(len(ARM_ANGLES) * len(HAND_ANGLES)):
        arm, hand = divmod(s, len(HAND_ANGLES))
        for action, (up, out) in MOVES.items():
            can_move = 0 <= arm + up < len(ARM_ANGLES) and 0 <= hand + out < len(HAND_ANGLES)
            s2 = s + up * len(HAND_ANGLES) + out if can_move else s
            yield Row(s, action, s2, 1.0, _distance(_angles(s), _angles(s2)), False)


def _axis(name: str, angles: range) -> Axis:
    return Axis.counting(name, angles[0], angles[-1], angles.step)


class Crawler(Table):
    kind = "crawler"
    title = "Crawler"
    about = (
        "A robot with one arm does not know how to walk. ↑ and ↓ move its arm, and ← and → its "
        "hand. The reward is the distance that it moves to the right, in metres."
    )
    file_keys = msgspec.Struct
    level_defaults = {"gamma": 0.95, "max_steps": 200}
    suggested_options = {"alpha": 0.5, "epsilon": 0.8}
    reward_size = 0.1
    views = ("values", "policy", "visits", "error")
    natural_speed = 8.0

    @classmethod
    def read(cls, file: object) -> Blueprint:
        return Blueprint(cls)

    def __init__(self, option_values: Values) -> None:
        count = len(ARM_ANGLES) * len(HAND_ANGLES)
        super().__init__(["{},{}".format(*_angles(s)) for s in range(count)], _rows(), {START: 1})

    def symbol(self, s: int, a: int) -> str:
        return ARROWS[a]

    def describe(self, s: int) -> str:
        return "arm {}°, hand {}°".format(*_angles(s))

    def narrate(self, step: Step) -> str:
        moved = f"moved the body {abs(step.r):g} m {'forwards' if step.r > 0 else 'backwards'}"
        return moved if step.r else "did not move the body"

    def picture(self, s: int) -> Point:
        axes = _axis("hand angle", HAND_ANGLES), _axis("arm angle", ARM_ANGLES)
        return Point(axes, _angles(s)[::-1], self.states.reshape(len(ARM_ANGLES), -1).T)

    def drawing(self, s: int, last_action: int | None, total: float) -> Drawing:
        """The view follows the body, so it is the marks on the ground that move."""
        elbow, tip, tilt = _joints(*_angles(s))

        def places(*points: complex) -> list[tuple[float, float]]:
            return [(z.real, z.imag) for z in (cmath.rect(1, tilt) * x for x in points)]

        metres = range(math.floor(total) - 4, math.floor(total) + 8)
        shapes = [
            box("ground", -9, -9, 9, 0),
            *(box("white", m - total - 0.04, -0.1, m - total + 0.04, 0) for m in metres),
            Shape("agent", places(*BODY)),
            Shape("night", places(0.7 + 0.22j, 0.85 + 0.22j, 0.85 + 0.36j, 0.7 + 0.36j)),
            Shape("blue", places(SHOULDER, elbow), 0.13),
            Shape("orange", places(elbow, tip), 0.11),
            Shape("white", places(elbow, elbow), 0.15),
        ]
        labels = [Label("white", (m - total, -0.24), f"{m} m") for m in metres]
        return Drawing((-0.4, -0.33, 2.6, 1.25), shapes, labels)
