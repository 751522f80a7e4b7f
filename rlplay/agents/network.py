"""A network of fully connected layers with ReLU between them, its gradient, and Adam."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rlplay.core import kernels
from rlplay.core.arrays import Floats, Ints, read_only
from rlplay.core.kernels import MEAN_DECAY, SQUARE_DECAY, Array
from rlplay.core.rng import Rng

SPARSE_FROM = 65  # So many inputs are a picture or a one-hot code, and most of them are 0.
ROWS_COUNTED, MOST_RATE, SLOWING = 128, 4.0, 50.0  # for `favour_rare_inputs`
SIZE, WEIGHTS, UNITS = range(3)  # columns of `Network.layers`


class Network(NamedTuple):
    """To learn: `load`, `forward`, `set_slope` for each output, `backward` and `descend`."""

    # For the inputs and then each layer: its size, where its weights end, and where its units
    # start. A layer's weights are [unit below, unit], and then a row of biases.
    layers: Ints
    weights: Array
    gradient: Array
    mean: Array  # Adam's running mean of the gradient,
    square: Array  # and of its square
    rates: Array  # each weight's α is multiplied by this
    steps: Ints  # its one element counts Adam's steps
    units: Array  # for each layer, [example, unit]
    slopes: Array  # of the loss, at each of the units
    ones: Array  # one for each example

    def part(self, layer: int, examples: int) -> slice:
        """One layer's share of `units` or `slopes`."""
        start = self.layers[layer, UNITS]
        return slice(start, start + examples * self.layers[layer, SIZE])

    def load(self, inputs: Array, rows: Ints) -> None:
        """The examples are these rows of [row, input]."""
        kernels.copy_rows(self.units, inputs, rows)

    def forward(self, weights: Array, examples: int) -> None:
        """With its own weights, or with a copy of them."""
        layers, below = self.layers, self.units[self.part(0, examples)]
        for layer in range(1, len(layers)):
            start, end = layers[layer - 1, WEIGHTS], layers[layer, WEIGHTS]
            biases, above = end - layers[layer, SIZE], self.units[self.part(layer, examples)]
            if layer == 1 and layers[0, SIZE] >= SPARSE_FROM:
                kernels.multiply_sparse(above, below, weights[start:biases], examples)
            else:
                kernels.multiply(above, below, weights[start:biases], examples, False, False)
            least = 0.0 if layer < len(layers) - 1 else -math.inf
            kernels.add_bias(above, weights[biases:end], least)
            below = above

    def place(self, example: int, output: int) -> int:
        last = len(self.layers) - 1
        place: int = self.layers[last, UNITS] + example * self.layers[last, SIZE] + output
        return place

    def output(self, example: int, output: int) -> float:
        number: float = 1.0 * self.units[self.place(example, output)]  # as 64 bits, if compiled too
        return number

    def set_slope(self, example: int, output: int, slope: float) -> None:
        self.slopes[self.place(example, output)] = slope

    def clear_slopes(self, examples: int) -> None:
        for j in range(self.place(0, 0), self.place(examples, 0)):
            self.slopes[j] = 0.0

    def backward(self, examples: int) -> None:
        """The gradient of the loss, from its slopes at the outputs."""
        layers, gradient = self.layers, self.gradient
        for layer in range(len(layers) - 1, 0, -1):
            start, end = layers[layer - 1, WEIGHTS], layers[layer, WEIGHTS]
            biases, inputs = end - layers[layer, SIZE], layers[layer - 1, SIZE]
            slopes = self.slopes[self.part(layer, examples)]
            below = self.units[self.part(layer - 1, examples)]
            kernels.multiply_sparse(gradient[biases:end], self.ones[:examples], slopes, 1)
            if layer == 1 and inputs >= SPARSE_FROM:
                kernels.multiply_sparse_turned(gradient[start:biases], below, slopes, examples)
            else:
                kernels.multiply(gradient[start:biases], below, slopes, inputs, True, False)
            if layer > 1:
                passed = self.slopes[self.part(layer - 1, examples)]
                kernels.multiply(passed, slopes, self.weights[start:biases], examples, False, True)
                kernels.keep_active(passed, below)

    def descend(self, alpha: float, epsilon: float) -> None:
        """One step of Adam (Kingma and Ba, 2015). A gradient far below ε moves a weight little."""
        self.steps[0] = t = self.steps[0] + 1
        root = math.sqrt(1 - math.pow(SQUARE_DECAY, float(t)))
        size = alpha * root / (1 - math.pow(MEAN_DECAY, float(t)))
        kernels.adam(
            self.weights, self.gradient, self.mean, self.square, self.rates, size, epsilon * root
        )

    def favour_rare_inputs(self, x: Array) -> None:
        """In a picture, the many pixels that are always lit would otherwise outweigh the few that
        move. So an input's weights learn faster, the fewer rows of x have it lit."""
        inputs, units = self.layers[0, SIZE], self.layers[1, SIZE]
        rows = range(0, len(x), 1 + len(x) // ROWS_COUNTED)
        for k in range(inputs if inputs >= SPARSE_FROM else 0):
            lit = 0
            for row in rows:
                lit += x[row, k] != 0
            share = lit / len(rows)
            for j in range(k * units, (k + 1) * units):
                self.rates[j] = MOST_RATE / (1 + SLOWING * share * share)

    def scale_output(self, output: int, factor: float) -> None:
        last = len(self.layers) - 1
        start, end = self.layers[last - 1, WEIGHTS], self.layers[last, WEIGHTS]
        for j in range(start + output, end, self.layers[last, SIZE]):
            self.weights[j] *= factor

    # These are never compiled.

    def matrices(self, flat: Array) -> list[Array]:
        """Views of each layer's share of `weights`, or of an array like it."""
        parts = np.split(flat, self.layers[1:-1, WEIGHTS])
        return [x.reshape(-1, size) for x, size in zip(parts, self.layers[1:, SIZE], strict=True)]

    def outputs(self, x: Array) -> Floats:
        """[example, output], for any number of examples. It changes nothing."""
        *hidden, last = self.matrices(self.weights)
        for w in hidden:
            x = np.maximum(x @ w[:-1] + w[-1], 0)
        return np.asarray(x @ last[:-1] + last[-1], float)


def new_network(sizes: Sequence[int], most_examples: int, rng: Rng) -> Network:
    """He's uniform weights. The last layer is 0, so every output starts at 0, as in a table."""
    ends = np.cumsum([0, *((below + 1) * above for below, above in itertools.pairwise(sizes))])
    starts = np.cumsum([0, *sizes]) * most_examples
    weights, gradient, mean, square = (np.zeros(ends[-1], np.float32) for _ in range(4))
    units, slopes = (np.zeros(starts[-1], np.float32) for _ in range(2))
    layers = read_only(np.column_stack([sizes, ends, starts[:-1]]))
    steps, ones = np.zeros(1, np.int64), read_only(np.ones(most_examples, np.float32))
    rates = np.ones_like(weights)
    network = Network(layers, weights, gradient, mean, square, rates, steps, units, slopes, ones)
    network.forward(weights, 1)  # it loads BLAS, which must not count as the time of a step
    units[:] = 0
    draws = np.random.default_rng(rng.below(2**53))
    for w in network.matrices(weights)[:-1]:
        w[:-1] = draws.uniform(-1, 1, w[:-1].T.shape).T * math.sqrt(6 / (len(w) - 1))
    return network
