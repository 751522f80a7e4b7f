"""An agent acts and learns inside the loop. Its `Learner` builds it and speaks for it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple, Protocol

import numpy as np

from rlplay.core.arrays import Bools, Floats, Ints, carry
from rlplay.core.equation import Equation
from rlplay.core.errors import HaltError
from rlplay.core.features import Features
from rlplay.core.mdp import best_values
from rlplay.core.options import Option, Values
from rlplay.core.rng import Rng
from rlplay.core.step import Choice, Step, Update
from rlplay.core.update_log import UpdateLog


class Listener(Protocol):
    def learn(self, t: Step, episode: int, journal: UpdateLog, rng: Rng) -> None:
        """Learn from a step, whoever chose it."""

    def cut(self, s: int, episode: int, journal: UpdateLog, rng: Rng) -> None:
        """The episode was cut short in s, which is not terminal."""


class Agent(Listener, Protocol):
    """A NamedTuple. All that it learns is in its writable arrays, which rewinding restores."""

    def act(self, s: int, episode: int, rng: Rng) -> Choice: ...


class Names(Protocol):
    def name(self, s: int) -> str: ...
    def actions(self, s: int) -> Sequence[str]: ...
    def symbol(self, s: int, a: int) -> str: ...


class AgentSpec(NamedTuple):
    """All that a learner is told. It holds neither T nor R."""

    action_counts: Ints  # how many actions each state has
    width: int
    options: Values  # the learner's own, with gamma and max_steps
    most_outcomes: int  # room to set aside for a model
    policy: Callable[[str], Floats]  # π(a|s) of a fixed policy, by name
    optimal_q: Callable[[], Floats]  # for the one that shows the optimum rather than learns it
    features: Callable[[], Features]
    names: Names
    seed: int = 0
    has_model: bool = True
    has_stable_states: bool = True  # whether a state keeps its number, so that it can be counted


class Scale(Enum):
    SIGNED = auto()
    COUNT = auto()
    BONUS = auto()
    SHARE = auto()  # from 0 to 1


class Readout(NamedTuple):
    """Numbers that a learner offers to the screen, which draws them by axis and scale."""

    symbol: str  # heads its column
    about: str
    scale: Scale
    # For some states: [state] or [state, action], with NaN for actions that a state lacks.
    read: Callable[[Ints], Floats]

    def summarise(self, numbers: Floats) -> Floats:
        """One number for each state: counts add up, and otherwise the largest stands for all."""
        if numbers.ndim == 1:
            return numbers
        total: Floats = np.nansum(numbers, axis=1)
        return total if self.scale is Scale.COUNT else best_values(numbers)


class SeenOutcome(NamedTuple):
    """One outcome of an action, in a learned model."""

    s2: int
    done: bool
    times: int
    prob: float
    reward: float


@dataclass(frozen=True, kw_only=True)
class Learner(ABC):
    name: str
    title: str
    about: str
    rule: str = ""
    build: Callable[[AgentSpec], Agent]
    options: tuple[Option, ...] = ()
    fixed: Values = field(default_factory=dict)  # options that it does not let anyone change
    tabular: bool = True  # it needs a number for each state, rather than features
    compiles: bool = True
    own: bool = False  # a user's code, which may be slow or fail
    learns_by_strategy: bool = False  # its updates depend on how it would choose
    draws: bool = False  # its updates depend on the seed
    caveat: str = ""  # shown beside its values
    idle: str = ""  # shown after a step that made no update
    more: str = ""  # says what a step's further updates are; {} stands for how many

    def rebuild(self, agent: Any, brief: AgentSpec) -> Agent:
        """The agent under new options, with all that it has learned."""
        fresh = self.build(brief)
        carry(agent, fresh)
        return fresh

    def model(self, agent: Any, s: int, a: int) -> list[SeenOutcome] | None:
        """T̂ and R̂, if it learns them."""
        return None

    def alarm(self, agent: Any, step: int) -> HaltError:
        """Why it raised the journal's alarm."""
        return HaltError(
            f"Learning diverged at step {step}: each update overshot by more than the last, and "
            "the weights blew up. Start again with a lower alpha, or a lower gamma."
        )

    def keepsake(self, agent: Any) -> Callable[[Any], None]:
        """A way to put back whatever it keeps outside its arrays."""
        return lambda agent: None

    def losses(self, agent: Any) -> Floats | None:
        """Its training loss over the run, if it has one."""
        return None

    @abstractmethod
    def exploiting(self, agent: Any) -> Any:
        """The same agent, with its exploring switched off."""

    @abstractmethod
    def readouts(self, agent: Any) -> Mapping[str, Readout]:
        """`values` and `visits`, and any of `q`, `bonus` and readouts of its own."""

    @abstractmethod
    def policy(self, agent: Any, states: Ints) -> Bools:
        """The actions that it would take if it stopped exploring."""

    @abstractmethod
    def chances(self, agent: Any, s: int, episode: int) -> Floats | None:
        """How likely it is to take each action of s next, if that can be known."""

    @abstractmethod
    def explain(self, update: Update, names: Names) -> Equation: ...
