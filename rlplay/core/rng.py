"""Random numbers: SplitMix64 (Steele, Lea and Flood, 2014).

Its state is a counter in an array, so it is restored and saved like everything else in a run, and
compiled code draws from it without a call.
"""

import hashlib
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_WORD = 2**64 - 1  # Python's integers grow where compiled ones wrap


class Rng(NamedTuple):
    state: NDArray[np.uint64]

    def random(self) -> float:
        """Uniform on [0, 1)."""
        self.state[0] = x = (int(self.state[0]) + 0x9E3779B97F4A7C15) & _WORD
        x = ((x ^ (x >> 30)) * 0xBF58476D1CE4E5B9) & _WORD
        x = ((x ^ (x >> 27)) * 0x94D049BB133111EB) & _WORD
        return ((x ^ (x >> 31)) >> 11) * 2.0**-53

    def below(self, n: int) -> int:
        return int(self.random() * n)

    def normal(self) -> float:
        radius = math.sqrt(-2 * math.log(1 - self.random()))
        return radius * math.cos(2 * math.pi * self.random())


def stream_key(seed: int, purpose: str) -> int:
    return int.from_bytes(hashlib.sha256(f"{seed} {purpose}".encode()).digest()[:8], "little")


def stream(seed: int, purpose: str) -> Rng:
    """One of a seed's independent streams."""
    return Rng(np.array([stream_key(seed, purpose)], np.uint64))
