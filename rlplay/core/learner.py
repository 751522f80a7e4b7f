"""What every learner is: one class that acts, learns, and shows what it has learned."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from rlplay.core.arrays import Bools, Floats, Ints
from rlplay.core.equation import Equation
from rlplay.core.errors import HaltError
from rlplay.core.features import Features
from rlplay.core.mdp import evenly, legal
from rlplay.core.options import Option, Values
from rlplay.core.readout import Readout, Scale
from rlplay.core.rng import stream
from rlplay.core.state import Stateful, move_state
from rlplay.core.step import Choice
from rlplay.core.update_log import HALTED, new_update_log, read_update
from rlplay.core.world import Offer

AGENT_STREAM = "agent"


class Names(Protocol):
    def name(self, s: int) -> str: ...
    def actions(self, s: int) -> Sequence[str]: ...
    def symbol(self, s: int, a: int) -> str: ...


class AgentSpec(NamedTuple):
    """All that a learner is told. It holds neither T nor R."""

    action_counts: Ints  # how many actions each state has
    width: int  # the most actions in any state
    options: Values  # the learner's own, with gamma and max_steps
    names: Names
    seed: int
    most_outcomes: int  # room to set aside for a model
    policy: Callable[[str], Floats]  # π(a|s) of a fixed policy, by name
    optimal_q: Callable[[], Floats]  # for the one that shows the optimum rather than learns it
    features: Callable[[], Features]
    observations: Callable[[], NDArray[Any]]  # [state, input]
    reward_size: Callable[[], float]  # roughly; a network learns best near 1
    observe: Callable[[int, bool], object] = lambda s, is_present: None  # see World
    is_simulated: bool = False  # whether one state's observation may differ between visits
    has_stable_states: bool = True
    most_listed: int = 64  # updates of one step that can be shown


class Update(Protocol):
    """A NamedTuple of the numbers that one update used, so the screen shows what really ran."""

    @property
    def s(self) -> int: ...
    @property
    def a(self) -> int: ...
    @property
    def new(self) -> float: ...
    def equation(self, learner: Any) -> Equation: ...


class SeenOutcome(NamedTuple):
    """One outcome of an action, in a learned model."""

    s2: int
    done: bool
    times: int
    prob: float
    reward: float


def kind_of(learner: "Learner", update: Update) -> int:
    """Compiled code works this out once, when it is compiled."""
    if type(update) not in learner.updates:
        raise HaltError(f"Add {type(update).__name__} to the updates of {learner.name}.")
    return learner.updates.index(type(update))


class Learner(Stateful):
    """A subclass's docstring is its rule, as the screen shows it."""

    name: ClassVar[str]
    title: ClassVar[str]
    about: ClassVar[str]
    rule: ClassVar[str]
    options: ClassVar[tuple[Option, ...]] = ()
    fixed_options: ClassVar[Values] = {}  # which nobody may change
    updates: ClassVar[tuple[type, ...]] = ()  # each kind that it records
    per_state: ClassVar[tuple[str, ...]] = ("n",)  # its arrays that have a row for each state
    only_for_learning: ClassVar[tuple[str, ...]] = ()  # large arrays that a trial does not copy
    uses_table: ClassVar[bool] = True  # rather than features or an observation
    is_users_code: ClassVar[bool] = False
    learns_from_strategy: ClassVar[bool] = False  # its updates depend on how it would choose
    learns_at_random: ClassVar[bool] = False  # its updates depend on the seed
    values_note: ClassVar[str] = ""  # shown beside its values
    no_update_note: ClassVar[str] = ""  # shown after a step that made no update
    more_updates_note: ClassVar[str] = ""  # says what a step's further updates are; {} counts them
    not_state: ClassVar[tuple[str, ...]] = ("spec",)

    def __init_subclass__(cls, compiles: bool = False) -> None:
        super().__init_subclass__(compiles)
        cls.rule = " ".join((cls.__doc__ or "").split())

    def __init__(self, spec: AgentSpec) -> None:
        size = len(spec.action_counts)
        self.spec = spec
        self.action_counts = spec.action_counts  # s has the actions 0 to action_counts[s] - 1
        self.gamma: float = spec.options["gamma"]
        self.n = np.zeros((size, spec.width), np.int64)  # N(s,a)
        self.episode = np.ones(1, np.int64)  # its one element counts from 1
        self.rng = stream(spec.seed, AGENT_STREAM)
        self.log = new_update_log(size, spec.width, spec.most_listed)

    @classmethod
    def needs(cls, options: Values) -> Mapping[Offer, str]:
        """What the world must offer, each with what to do if it does not."""
        return {Offer.STABLE_STATES: "Try linear-q."} if cls.uses_table else {}

    @classmethod
    def build(cls, spec: AgentSpec) -> Self:
        learner = cls(spec)
        if not isinstance(learner.n, np.ndarray):  # an easy mistake, since n names many things
            raise HaltError(f"{cls.__name__} replaces self.n, which is N(s,a). Use another name.")
        learner.mark_as_built()
        return learner

    def rebuilt(self, spec: AgentSpec) -> Self:
        """Under new options, with all that it has learned."""
        learner = self.build(spec)
        move_state(self, learner)
        return learner

    # The loop calls these.

    def at_work(self) -> AbstractContextManager[None]:
        """It surrounds each burst of steps of a user's code."""
        return nullcontext()

    def act(self, s: int) -> Choice:
        raise NotImplementedError

    def before_move(self, s: int) -> None:
        """In place of `act`, when a person chooses the action."""

    def on_step(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        """After every step, whoever chose it."""
        self.n[s, a] += 1
        self.learn(s, a, r, s2, done)

    def learn(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        """`done` says that s2 is terminal. N(s,a) already counts this step."""

    def on_truncated(self, s: int) -> None:
        """The episode was cut short in s, which is not terminal."""

    # A learner calls these.

    def record(self, update: Update) -> None:
        """For the screen, to show after this step and when its state is inspected."""
        self.record_for_state(update)
        self.record_for_step(update)

    def record_for_state(self, update: Update) -> None:
        self.log.keep_for_state(kind_of(self, update), update)

    def record_for_step(self, update: Update) -> None:
        self.log.keep_for_step(kind_of(self, update), update)

    def halt(self) -> None:
        """Learning has diverged, so the loop must stop after this step."""
        self.log.now[HALTED] = 1

    # The screen and the reports call these. They are never compiled.

    def by_action(self, numbers: NDArray[Any], states: Ints) -> Floats:
        """The rows of these states, with NaN for the actions that a state lacks."""
        return np.where(legal(self.action_counts[states], self.spec.width), numbers, np.nan)

    def table_readout(self, symbol: str, about: str, scale: Scale, table: NDArray[Any]) -> Readout:
        return Readout(symbol, about, scale, lambda states: self.by_action(table[states], states))

    def readouts(self) -> dict[str, Readout]:
        """A subclass adds `values`, and any of `q`, `bonus` and readouts of its own."""
        if not self.spec.has_stable_states:
            return {}
        return {"visits": self.table_readout("N", "times tried", Scale.COUNT, self.n)}

    def policy(self, states: Ints) -> Bools:
        """The actions that it would take if it stopped exploring."""
        raise NotImplementedError

    @property
    def keeps_chances(self) -> bool:
        """Whether chance is part of what it has learned, so that it has no use for greedy play."""
        return False

    def learned_policy(self, states: Ints) -> Floats:
        """π(a|s) if it stopped exploring."""
        return evenly(self.policy(states))

    @property
    def has_policy(self) -> bool:
        return True

    def chances(self, s: int) -> Floats | None:
        """How likely it is to take each action of s next, if that can be known."""
        return None

    def stop_exploring(self) -> None:
        """From now on, `act` takes an action of `policy`."""

    def seen_outcomes(self, s: int, a: int) -> list[SeenOutcome] | None:
        """T̂ and R̂, if it learns them."""
        return None

    def losses(self) -> Floats | None:
        """Its training loss over the run, if it has one."""
        return None

    def influences(self, s: int) -> Floats | None:
        """If it has a network: how much each input of s sways its choice there."""
        return None

    @property
    def why_unstable(self) -> str:
        """Why its values may grow without limit whatever α is, if they may."""
        return ""

    def why_halted(self, step: int) -> HaltError:
        return HaltError(
            f"Learning diverged at step {step}: each update overshot by more than the last, and "
            "the weights blew up. Start again with a lower alpha, or a lower gamma."
        )

    def last_updates(self) -> list[Any]:
        """Those of the last step, in order."""
        return [read_update(row, self.updates) for row in self.log.listed[: self.log.count()]]

    def updates_of(self, s: int) -> list[tuple[int, Any]]:
        """The latest update to each action of s, with its step's number, newest first."""
        latest = self.log.latest
        rows = latest[(latest[:, 1] == s) & (latest[:, 0] > 0)]
        return sorted(((int(row[0]), read_update(row, self.updates)) for row in rows), reverse=True)

    def pair_name(self, letter: str, s: int, a: int) -> str:
        """Such as Q(B1,→)."""
        return f"{letter}({self.spec.names.name(s)},{self.spec.names.symbol(s, a)})"
