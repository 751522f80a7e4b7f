"""A network with two hidden layers, its gradient, and Adam, in NumPy."""

import itertools
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rlplay.core.rng import Rng

Array = NDArray[Any]
HIDDEN = 64
_MEAN_DECAY, _SQUARE_DECAY = np.array(0.9, np.float32), np.array(0.999, np.float32)


class Activity(NamedTuple):
    """Room for the units of each layer, with a column for each example.

    The last row of each is all ones, so a bias is just one more weight.
    """

    x: Array
    h1: Array
    h2: Array
    zeros: Array  # NumPy compares with these twice as fast as with a plain 0


def new_activity(
    inputs: int, examples: int, dtype: type = np.float32, stack: tuple[int, ...] = ()
) -> Activity:
    sizes = inputs, HIDDEN, HIDDEN
    layers: list[Array] = [np.ones((*stack, units + 1, examples), dtype) for units in sizes]
    return Activity._make([*layers, np.zeros((HIDDEN, examples), dtype)])


class Network(NamedTuple):
    flat: Array  # every weight; the layers are views of it
    layers: tuple[Array, ...]

    def forward(self, units: Activity) -> Array:
        """The outputs for `units.x`."""
        (w1, w2, w3), (x, h1, h2, zeros) = self.layers, units
        above = h1[..., :-1, :]
        np.maximum(np.matmul(w1, x, out=above), zeros, out=above)
        above = h2[..., :-1, :]
        np.maximum(np.matmul(w2, h1, out=above), zeros, out=above)
        outputs: Array = w3 @ h2
        return outputs

    def outputs(self, x: Array) -> Array:
        """[example, output], for x as [example, input]."""
        units = new_activity(x.shape[1], len(x))
        units.x[:-1] = x.T
        return self.forward(units).T

    def backward(self, units: Activity, slope: Array, into: "Network") -> None:
        """The gradient of a loss, from its `slope` at the outputs."""
        for layer in (2, 1, 0):
            np.dot(slope, units[layer].T, out=into.layers[layer])
            if layer:
                slope = np.dot(self.layers[layer].T, slope)[:-1]
                slope *= units[layer][:-1] > units.zeros


def new_network(inputs: int, outputs: int, dtype: type = np.float32) -> Network:
    sizes = itertools.pairwise((inputs, HIDDEN, HIDDEN, outputs))
    shapes = [(above, below + 1) for below, above in sizes]
    ends = np.cumsum(list(map(math.prod, shapes)))
    flat: Array = np.zeros(ends[-1], dtype)
    return Network(flat, tuple(map(np.reshape, np.split(flat, ends[:-1]), shapes)))


def randomise(network: Network, rng: Rng) -> None:
    """The last layer stays 0, so that Q starts at 0 as in a table."""
    draws = np.random.default_rng(rng.below(2**53))
    for layer in network.layers[:-1]:
        weights = layer[:, :-1]
        weights[...] = draws.uniform(-1, 1, weights.shape) * math.sqrt(6 / weights.shape[1])


class Adam(NamedTuple):
    """Kingma and Ba (2015), with their constants."""

    mean: Array
    square: Array

    def descend(self, flat: Array, gradient: Array, alpha: float, step: int) -> None:
        """Uses `gradient` as working space."""
        mean, square = self
        if step % 100 == 1:  # never divide by 0; and numbers that fade towards it become very slow
            mean[np.abs(mean) < 1e-20] = 0
            np.maximum(square, 1e-14, out=square)
        mean *= _MEAN_DECAY
        mean += gradient
        gradient *= gradient
        square *= _SQUARE_DECAY
        square += gradient
        np.sqrt(square, out=gradient)
        np.divide(mean, gradient, out=gradient)
        gradient *= alpha * 0.1 / (1 - 0.9**step) * math.sqrt((1 - 0.999**step) / 0.001)
        flat -= gradient
