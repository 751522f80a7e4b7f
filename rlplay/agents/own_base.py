"""What all learners that run a user's code share: its states, its random numbers and its faults."""

import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar, Self

from rlplay.agents.own_file import Code, returned
from rlplay.core.errors import HaltError, InputError
from rlplay.core.learner import AgentSpec, Learner
from rlplay.core.step import Choice, Why


class State(str):
    """A state's name, with its `observation`."""

    __slots__ = ("observation",)
    observation: object

    def __deepcopy__(self, memo: object) -> Self:
        return self


Situation = tuple[State, Sequence[str]]  # with its actions


class Situations(dict[int, Situation]):
    """By the state's number, as a step finds it. Those that never change are made once."""

    def __init__(self, spec: AgentSpec) -> None:
        self._spec = spec

    def of(self, s: int, is_present: bool = False) -> Situation:
        spec, s = self._spec, int(s)
        state = State(spec.names.name(s))
        state.observation = spec.observe(s, is_present)
        return state, tuple(spec.names.actions(s))

    def __missing__(self, s: int) -> Situation:
        situation = self.of(s, is_present=True)
        if not self._spec.is_simulated:
            self[s] = situation
        return situation


class RunsOwnCode(Learner):
    code: ClassVar[Code]
    given: ClassVar[str]  # the AGENT that loads it again
    like: ClassVar[type[Learner] | None] = None  # whose suggested options suit it
    own_options: ClassVar[tuple[str, ...]] = ()  # those that are arguments of the code
    is_users_code = True
    not_state: ClassVar[tuple[str, ...]] = (
        *("spec", "random", "fault", "loaded", "situations", "here", "choices"),
    )

    def __init__(self, spec: AgentSpec) -> None:
        super().__init__(spec)
        self.random = random.Random(spec.seed)  # what the user's file has as `random`
        self.fault: InputError = HaltError()
        self.loaded = self.code.load(self.random)
        self.situations = Situations(spec)
        self.choices = [Choice(a, Why.OWN, 0.0, 0.0) for a in range(spec.width)]

    def python_state(self) -> dict[str, Any]:
        return {**super().python_state(), "random state": self.random.getstate()}

    def set_python_state(self, state: dict[str, Any]) -> None:
        self.random.setstate(state["random state"])
        vars(self).update((name, x) for name, x in state.items() if name != "random state")

    @contextmanager
    def at_work(self) -> Iterator[None]:
        """Code that uses the `random` module itself is lent the run's random numbers."""
        if not self.code.shares_random:
            yield
            return
        outside = random.getstate()
        random.setstate(self.random.getstate())
        try:
            yield
        finally:
            self.random.setstate(random.getstate())
            random.setstate(outside)

    def before_move(self, s: int) -> None:
        self.here = self.situations[s]

    def not_an_action(self, function: str, action: object) -> HaltError:
        state, actions = self.here
        return HaltError(
            f"{self.code.name}: {function} {returned(action)} in {state}. "
            f"Return one of: {', '.join(actions[:20])}."
        )

    def halt_at(self, error: BaseException) -> None:
        """The world has moved, so the loop must finish this step."""
        self.fault = self.code.fault(error)
        self.halt()

    def why_halted(self, step: int) -> HaltError:
        fault, self.fault = self.fault, HaltError()
        return HaltError(str(fault)) if str(fault) else super().why_halted(step)

    @property
    def weights(self) -> dict[Any, float] | None:
        """By the name of each feature, if it has them."""
        return None

    def feature_values(self, s: int) -> list[dict[Any, float]]:
        """For each action. It is empty if they cannot be found: the next step tells why."""
        state, actions = self.situations.of(s)
        try:
            with self.code.errors_at_its_line():
                return [self.features_of(state, action) for action in actions]
        except HaltError:
            return []

    def features_of(self, state: State, action: str) -> dict[Any, float]:
        function: Any = self.loaded.features
        features = function(state, action)
        try:
            return {name: float(x) for name, x in features.items()}
        except (AttributeError, TypeError, ValueError):
            raise TypeError(
                f"features {returned(features)}. Return a dict {{name: number}}."
            ) from None
