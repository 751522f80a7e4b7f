"""What every world is: one class that says what it offers to learners and to the screen."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from enum import Enum
from functools import cached_property
from typing import Any, ClassVar, Protocol

import msgspec
import numpy as np
from numpy.typing import NDArray

from rlplay.core.arrays import Bools, Floats, Ints
from rlplay.core.board import Board
from rlplay.core.errors import InputError
from rlplay.core.features import Feature, FeatureColumn, Features, fixed_features
from rlplay.core.mdp import Mdp
from rlplay.core.options import Option, Values
from rlplay.core.picture import Drawing, Picture
from rlplay.core.reading import Reading
from rlplay.core.rng import Rng
from rlplay.core.step import Step

MOVES = ("north", "east", "south", "west")
ARROWS = "↑→↓←"
OFFSETS = ((-1, 0), (0, 1), (1, 0), (0, -1))
KING_MOVES = (*MOVES, "northeast", "southeast", "southwest", "northwest")
KING_ARROWS = ARROWS + "↗↘↙↖"
KING_OFFSETS = (*OFFSETS, (-1, 1), (1, 1), (1, -1), (-1, -1))
DIRECTION_WORDS = ("↑ up north", "→ right east", "↓ down south", "← left west")
NO_START = "The map has no S. Put an S on the cell where episodes start."


def arrow_text(marked: Sequence[bool] | Bools) -> str:
    """The arrows of the directions that are marked, in the order of the keys: ←↑↓→.

    A king's four diagonals may follow the four directions.
    """
    order = (3, 0, 2, 1) if len(marked) < len(KING_MOVES) else (3, 7, 6, 0, 2, 4, 5, 1)
    return "".join(KING_ARROWS[d] for d in order if marked[d])


def direction_named(word: str) -> int | None:
    return next((d for d in range(4) if word.lower() in DIRECTION_WORDS[d].split()), None)


class Offer(Enum):
    """What a world may offer, and a learner may need. The text follows "needs" in a message."""

    MODEL = "the transition probabilities T and the rewards R"
    STABLE_STATES = "states that it can count in a table"
    FEATURES = "named features"
    OBSERVATION = "an observation for its network"


class Dynamics(Protocol):
    """All that the loop needs of a world. An `Mdp` offers it, and so does a simulator."""

    def start(self, rng: Rng) -> int: ...
    def step(self, s: int, a: int, rng: Rng) -> Step: ...


class World(ABC):
    # What its levels are like.
    kind: ClassVar[str]  # as a level file names it
    title: ClassVar[str] = ""
    about: ClassVar[str] = ""
    options: ClassVar[tuple[Option, ...]] = ()  # beside gamma and max_steps
    level_defaults: ClassVar[Values] = {}  # for a level's keys, such as gamma or episodes
    suggested_agent: ClassVar[str] = "q-learning"
    suggested_planner: ClassVar[str] = ""  # if that shows more than a learner does
    suggested_options: ClassVar[Values] = {}  # they apply to any learner that has them
    # The keys that its file must give. With none, the world is also a built-in level.
    file_keys: ClassVar[type[msgspec.Struct]] = msgspec.Struct

    # What it offers.
    mdp: Mdp
    states: Ints  # the numbers that are states; on a grid, walls and cliffs are not
    winnable = False  # whether an episode that ends with a positive reward counts as a win
    drawn: Bools | Floats | None = None  # the level's own policy: marks or chances by [s, a]
    has_start = True  # without one it can only be solved, and `mdp.starts` lists every state
    has_model = True  # without one, asking for `mdp` raises an InputError
    has_stable_states = True  # whether a state keeps its number
    has_one_state = False  # and so every step is a whole episode
    is_bandit = False  # every step is a whole episode, though it may start in several states
    # Of a bandit: each [state, action]'s mean reward. If those drift, its steps change this array.
    true_means: Floats = np.zeros((0, 0))
    best_if_alike: Floats | None = None  # the best chance of each action, if states look alike
    reward_size = 1.0  # roughly. A network divides rewards by it, since it learns best near 1.
    tolerance = 0.0  # if it is set, values have converged once a sweep changes them by less
    episode_word = "episode"
    map_shape: tuple[int, int] | None = None  # if its states are the cells of a map
    views: tuple[str, ...] = ()  # if its picture can show only these
    pixels: tuple[int, int] | None = None  # if its observation is [channel, row, column]

    # If it moves in real time.
    natural_speed = 0.0  # steps a second, at which its motion looks right
    hand_speed = 0.0  # steps a second, at which a person can play it
    # Several are taken in turn. With None, the person's last action is repeated.
    action_without_key: int | tuple[int, ...] | None = None
    disturbance = ""  # what `disturb` does, such as "push the pole"

    # If it has no optimum to compare a learner with.
    goal_return: float | None = None  # an average that counts as learned, under its own max_steps
    usual_steps = 5000  # roughly what its suggested learner needs for that
    return_words = ""  # what a return of this size means, such as "breaks {} bricks"

    @classmethod
    def read(cls, file: Any) -> "Blueprint":
        """`file` holds the `file_keys`."""
        return Blueprint(cls)

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "features"}

    @property
    def offers(self) -> set[Offer]:
        offered = {Offer.MODEL: self.has_model, Offer.STABLE_STATES: self.has_stable_states}
        return {offer for offer in Offer if offered.get(offer, True)}

    def observations(self) -> NDArray[Any]:
        """[state, input], for a network."""
        return self.features.inputs()

    def gym_observation(self, s: int) -> tuple[Floats, Floats | float, Floats | float]:
        """For Gymnasium, if there is no model: the state's numbers, their least and their most."""
        return self.observations()[s].astype(float), -np.inf, np.inf

    def observe(self, s: int, is_present: bool) -> object:
        """What a user's code sees of the state. Later steps do not change it.

        Without `is_present`, s may be any state. None says that only its name is known.
        """
        return self.name(s)

    def require_start(self) -> None:
        if not self.has_start:
            raise InputError(NO_START)

    def opened(self, tabular: bool) -> "World":
        """The world for one run. A simulator has a state of its own, so it cannot be shared."""
        return self

    def opened_for_network(self) -> "World":
        """It need not compute features."""
        return self.opened(tabular=False)

    def is_sound(self, s: int) -> bool:
        """Whether the arrays of its `dynamics`, just read from a saved run, are possible in s."""
        return True

    def table_use(self) -> dict[str, int] | None:
        """How full a learner's table is, if the world has more states than that can hold."""
        return None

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
        return direction_named(self.symbol(s, a))

    def board(self, s: int) -> Board | None:
        """The grid that holds state s, if the world can be drawn as one."""
        return None

    def picture(self, s: int) -> Picture | None:
        """With none, the screen draws the graph of its model."""
        return self.board(s)

    def drawing(self, s: int, last_action: int | None, total: float) -> Drawing | None:
        """It is shown beside the picture. `total` is the episode's reward so far."""
        return None

    def drawing_after(self, steps: Sequence[Step]) -> Drawing | None:
        """In place of `drawing`, if the episode's latest steps show more than its state does."""
        return None

    def disturb(self, direction: int) -> None:  # noqa: B027
        """A person changes its present state: -1 is to the left, and 1 is to the right."""

    def cell(self, s: int) -> int:
        return s

    def slipped(self, step: Step) -> bool:
        return False

    def struck(self, step: Step) -> int | None:
        """The wall or cliff cell that the step ran into."""
        return None

    def describe(self, s: int) -> str:
        """What the state's name does not say."""
        return ""

    @abstractmethod
    def narrate(self, step: Step) -> str:
        """What happened, and how likely it was: `slipped ↑ (10%) to C1`."""


class Blueprint:
    """What a level's file says about a world, before its options and seed are chosen."""

    title = ""
    reading = Reading()  # how the file was read
    generated = False  # whether the seed shapes the world
    draws_rewards = False  # whether all that the seed does is to draw each action's mean reward
    layout: Any = None  # the map, if the editor can paint it
    change_steps: tuple[int, ...] = ()  # of a run, in order, after which the world changes

    def __init__(self, world_class: type[World]) -> None:
        self.world_class = world_class

    def build(self, options: Values, seed: int) -> World:
        return self.world_class(options)  # type: ignore[call-arg]

    def after(self, changes: int) -> "Blueprint":
        """When so many of `change_steps` have passed. Every state keeps its actions."""
        return self

    def suggested_options(self, options: Values) -> Values:
        """More options for the learner, if the level has no [agent]."""
        return {}

    def refuse_likely_mistakes(self) -> None:
        """Raises an InputError for what is valid, but probably not what the author meant."""


class Ready(Blueprint):
    """For a world that no option changes."""

    def __init__(self, world: World) -> None:
        super().__init__(type(world))
        self.world = world

    def build(self, options: Values, seed: int) -> World:
        return self.world
