"""A world: an MDP, and the words for what is in it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Protocol

from rlplay.core.arrays import Ints
from rlplay.core.rng import Rng
from rlplay.core.mdp import Mdp
from rlplay.core.options import Option, Values
from rlplay.core.step import Step


class Dynamics(Protocol):
    """All that the loop needs of a world. An `Mdp` is one; a simulator with no table can be."""

    def start(self, rng: Rng) -> int: ...
    def step(self, s: int, a: int, rng: Rng) -> Step: ...


class World(ABC):
    mdp: Mdp
    states: Ints  # the numbers that are states; on a grid, walls and cliffs are not
    winnable = False  # whether it makes sense to count episodes that end on a gain

    @abstractmethod
    def name(self, s: int) -> str: ...

    @abstractmethod
    def find(self, name: str) -> int | None:
        """The state with this name."""

    @abstractmethod
    def actions(self, s: int) -> Sequence[str]: ...

    def symbol(self, s: int, a: int) -> str:
        """The action's name, as short as it gets."""
        return self.actions(s)[a]

    @abstractmethod
    def narrate(self, step: Step) -> str:
        """What happened, and how likely it was: `slipped ↑ (10%) to C1`."""


class Blueprint(Protocol):
    """What a level file says about a world, before its options are chosen."""

    @property
    def title(self) -> str: ...

    @property
    def options(self) -> tuple[Option, ...]: ...

    def build(self, options: Values) -> World: ...
