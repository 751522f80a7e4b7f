"""A world: an MDP, and the words for what is in it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from enum import Enum
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from rlplay.core.arrays import Bools, Ints
from rlplay.core.board import Board
from rlplay.core.errors import InputError
from rlplay.core.features import Feature, FeatureColumn, Features, fixed_features
from rlplay.core.mdp import Mdp
from rlplay.core.options import Option, Values
from rlplay.core.rng import Rng
from rlplay.core.step import Step

MOVES = ("north", "east", "south", "west")
ARROWS = "↑→↓←"
OFFSETS = ((-1, 0), (0, 1), (1, 0), (0, -1))
NO_START = "The map has no S. Put an S on the cell where episodes start."


def arrow_text(marked: Sequence[bool] | Bools) -> str:
    """The arrows of the directions that are marked, in the order of a keyboard's."""
    return "".join(ARROWS[d] for d in (3, 0, 2, 1) if marked[d])


class Offer(Enum):
    """What a world may offer, and a learner may need. The text follows "needs" in a message."""

    MODEL = "the transition probabilities T and the rewards R"
    STABLE_STATES = "states that it can count in a table"
    FEATURES = "named features"
    OBSERVATION = "an observation for its network"


class Dynamics(Protocol):
    """All that the loop needs of a world. An `Mdp` is one; a simulator with no table can be."""

    def start(self, rng: Rng) -> int: ...
    def step(self, s: int, a: int, rng: Rng) -> Step: ...


class World(ABC):
    mdp: Mdp
    states: Ints  # the numbers that are states; on a grid, walls and cliffs are not
    winnable = False  # whether it makes sense to count episodes that end on a gain
    drawn: Bools | None = None  # a fixed policy, as the level marks it: [state, action]
    has_start = True  # without one it can only be solved, and `mdp.starts` lists every state
    has_model = True  # without one, asking for `mdp` raises an InputError
    has_stable_states = True  # whether a state keeps its number

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "features"}

    @property
    def offers(self) -> set[Offer]:
        offered = {Offer.MODEL: self.has_model, Offer.STABLE_STATES: self.has_stable_states}
        return {offer for offer in Offer if offered.get(offer, True)}

    def observations(self) -> NDArray[Any]:
        """[state, input], for a network."""
        return self.features.inputs()

    @property
    def reward_size(self) -> float:
        return self.features.reward_size

    def require_start(self) -> None:
        if not self.has_start:
            raise InputError(NO_START)

    def opened(self, tabular: bool) -> "World":
        """The world for one run. A simulator has a state of its own, so it cannot be shared."""
        return self

    @property
    def dynamics(self) -> Dynamics:
        return self.mdp

    @property
    def action_counts(self) -> Ints:
        """How many actions each state has."""
        return self.mdp.action_counts

    @property
    def width(self) -> int:
        """The most actions in any state."""
        return self.mdp.width

    def one_hot(self) -> FeatureColumn:
        def label(m: int) -> str:
            s, a = divmod(m, self.width)
            return f"{self.name(s)},{self.symbol(s, a)}"

        pairs = np.arange(len(self.action_counts) * self.width).reshape(-1, self.width)
        about = "A weight for each action in each state, which is just a table."
        return FeatureColumn(Feature("one-hot", about, weights=pairs.size, label=label), pick=pairs)

    @cached_property
    def features(self) -> Features:
        shape = len(self.action_counts), self.width
        return fixed_features([self.one_hot()], shape, [np.arange(shape[0])], usual="one-hot")

    @property
    def most_outcomes(self) -> int:
        """How many different outcomes an agent could ever see, whatever the options."""
        return len(self.mdp.to)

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

    def direction(self, s: int, a: int) -> int | None:
        """The arrow that takes this action, counted clockwise from north."""
        symbol = self.symbol(s, a)
        return next((way for way, arrow in enumerate(ARROWS) if arrow == symbol), None)

    def board(self, s: int) -> Board | None:
        """The grid that holds state s, if the world can be drawn as one."""
        return None

    def cell(self, s: int) -> int:
        return s

    def slipped(self, step: Step) -> bool:
        return False

    def struck(self, step: Step) -> int | None:
        """The wall or cliff cell that the step ran into."""
        return None

    def describe(self, s: int) -> str:
        """What the state's name leaves unsaid."""
        return ""

    @abstractmethod
    def narrate(self, step: Step) -> str:
        """What happened, and how likely it was: `slipped ↑ (10%) to C1`."""


class Blueprint(ABC):
    """What a level says about a world, before its options and seed are chosen."""

    title = ""
    options: tuple[Option, ...] = ()
    generated = False  # whether the seed shapes the world

    @abstractmethod
    def build(self, options: Values, seed: int) -> World: ...
