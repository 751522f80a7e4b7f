"""Least squares by gradient descent: linear Q-learning's update, with fixed targets."""

import numpy as np
from numpy.polynomial.chebyshev import chebvander

from rlplay.core.arrays import Floats
from rlplay.core.equation import Equation, worked
from rlplay.lab.settings import read_seed

POINTS, NEW_POINTS, NOISE = 12, 400, 0.25
MOST_WEIGHTS = POINTS  # enough to pass through every point
MOST_STEPS = 10**9


def true_curve(x: Floats) -> Floats:
    return np.sin(np.pi * x)


class Fit:
    """y ≈ Σ wₖ·fₖ(x), where fₖ is the Chebyshev polynomial of degree k.

    Powers of x span the same curves, but gradient descent would take millions of steps on them.
    """

    def __init__(self, seed: int | None = None, capacity: int = 2) -> None:
        self.seed, self.capacity = read_seed(seed), capacity
        rng = np.random.default_rng(self.seed)
        self.x = np.linspace(-0.95, 0.95, POINTS) + rng.uniform(-0.05, 0.05, POINTS)
        self.new_x = rng.uniform(self.x[0], self.x[-1], NEW_POINTS)
        self.y, self.new_y = (
            true_curve(x) + rng.normal(0, NOISE, len(x)) for x in (self.x, self.new_x)
        )
        self.alpha = 0.5
        self.steps = 0
        self.solved = False

    def advance(self, steps: int) -> None:
        """Forwards or back."""
        self.steps, self.solved = min(max(0, self.steps + steps), MOST_STEPS), False

    def _features(self, x: Floats, capacity: int | None = None) -> Floats:
        return np.asarray(chebvander(x, (capacity or self.capacity) - 1))

    def least_squares(self, capacity: int) -> Floats:
        return np.asarray(np.linalg.lstsq(self._features(self.x, capacity), self.y)[0])

    def weights_after(self, steps: int) -> Floats:
        """From w = 0. Each step is the same affine map, so any number is one matrix power."""
        f, step = self._features(self.x), np.eye(self.capacity + 1)
        step[:-1] += self.alpha * f.T @ np.column_stack([-f, self.y]) / POINTS
        return np.asarray(np.linalg.matrix_power(step, steps)[:-1, -1])

    @property
    def w(self) -> Floats:
        return self.least_squares(self.capacity) if self.solved else self.weights_after(self.steps)

    def predict(self, x: Floats, w: Floats) -> Floats:
        return self._features(x, len(w)) @ w

    def errors(self, w: Floats) -> tuple[float, float]:
        """The mean of (y - prediction)²/2 on the training points, and on new ones."""
        pairs = (self.x, self.y), (self.new_x, self.new_y)
        train, new = (float(np.mean((y - self.predict(x, w)) ** 2) / 2) for x, y in pairs)
        return train, new

    def last_step(self) -> list[Equation]:
        before, after = self.weights_after(self.steps - 1), self.w
        directions = (self.y - self.predict(self.x, before)) @ self._features(self.x) / POINTS
        form = "w + α·mean of (y - prediction)·f(x)", "{0} + {1}·{2}"
        return [
            worked(f"w{k}", *form, lambda w, alpha, d: w + alpha * d, (w, self.alpha, d), new)
            for k, (w, d, new) in enumerate(zip(before, directions, after, strict=True))
        ]
