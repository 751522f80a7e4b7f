"""A run: one learner on one level, from one seed, and what it has learned."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from rlplay.agents.linear import Linear
from rlplay.agents.own_base import RunsOwnCode
from rlplay.core import notebook_progress
from rlplay.core.arrays import Bools, Floats, Ints
from rlplay.core.errors import InputError
from rlplay.core.mdp import legal
from rlplay.core.options import Option, Values
from rlplay.core.progress import report as report_progress
from rlplay.core.readout import Readout
from rlplay.core.state import array_bytes
from rlplay.lab import by_state, run_stats
from rlplay.lab.by_state import ByState
from rlplay.lab.catalogue import Source, load
from rlplay.lab.engine import Engine
from rlplay.lab.files import File
from rlplay.lab.html_pages import run_page
from rlplay.lab.level import Level
from rlplay.lab.rebinning import rebin
from rlplay.lab.saving import save
from rlplay.lab.settings import read_seed, resolve_settings
from rlplay.lab.tables import state_frame
from rlplay.lab.trial import Trial
from rlplay.lab.user_argument import Agent, from_user
from rlplay.planning.optimum import evaluate
from rlplay.worlds.real_valued import BINS

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Run(Engine):
    """Step it by hand or let it learn. Its mappings are copies, which later steps do not change.

    >>> run = Run("cliff", agent="sarsa:alpha=0.5", seed=7)
    >>> run.step("north")
    >>> run.visits["A4"]["north"]
    1
    """

    def __init__(
        self, level: Source, agent: Agent | None = None, seed: int | None = None, **options: object
    ) -> None:
        seed = read_seed(seed)
        super().__init__(resolve_settings(load(level, seed), from_user(agent), options), seed)

    @classmethod
    def from_data(cls, level: Source, agent: str | None, seed: int | None, options: Values) -> Self:
        """For an agent that a file may have named. It runs code only for a `UserArgument`."""
        run, seed = cls.__new__(cls), read_seed(seed)
        Engine.__init__(run, resolve_settings(load(level, seed), agent, options), seed)
        return run

    def __repr__(self) -> str:
        return f"<Run {self.agent} on {self.level.name}, seed {self.seed}, step {self.steps}>"

    def _repr_html_(self) -> str:
        return run_page(self)

    def advance(
        self,
        steps: int | None = None,
        episodes: int | None = None,
        progress: Callable[[], object] | None = None,
    ) -> None:
        """Take more steps or finish more episodes. Ctrl-C stops it between two steps."""
        first_step, first_episode = self.steps, self.episodes

        def between_steps() -> None:
            stop_if_interrupted()
            if progress:
                progress()
            if is_shown:
                done = (self.steps - first_step, steps), (self.episodes - first_episode, episodes)
                share = max(count / most for count, most in done if most)
                report_progress(f"Step {self.steps:,}, episode {self.episodes:,}", share)

        with (
            notebook_progress.shown() as is_shown,
            notebook_progress.delayed_interrupt() as stop_if_interrupted,
        ):
            super().advance(steps, episodes, between_steps)

    def _use(self, options: Values) -> None:
        old, has_new_bins = self.world, options.get(BINS) != self.settings.values.get(BINS)
        if has_new_bins:
            self.learner.on_truncated(self.s)  # the steps that it holds back are in the old bins
        super()._use(options)
        if has_new_bins:
            rebin(self.run_state, old, self.world)

    @property
    def level(self) -> Level:
        return self.settings.level

    @property
    def agent(self) -> str:
        return self.settings.learner_class.name

    @property
    def in_use(self) -> tuple[Option, ...]:
        return self.settings.in_use

    @property
    def options(self) -> Values:
        return self.settings.options

    @property
    def state(self) -> str:
        return self.world.name(self.s)

    @property
    def curve(self) -> run_stats.Curve:
        return run_stats.curve(self.run_state.stats)

    @property
    def readouts(self) -> Mapping[str, Readout]:
        return self.learner.readouts()

    def greedy(self, states: Ints) -> Bools:
        return self.learner.policy(states)

    def chances(self, s: int) -> Floats | None:
        return self.learner.chances(s)

    @property
    def _everywhere(self) -> Ints:
        return np.arange(len(self.world.action_counts))

    def _whole(self, name: str) -> Floats:
        """Zeros for a readout that it does not have."""
        if name not in self.readouts:
            return np.zeros((len(self.world.action_counts), self.world.width))
        return self.readouts[name].read(self._everywhere)

    @property
    def values(self) -> ByState[float]:
        return by_state.state_values(self.world, self._whole("values"))

    @property
    def q(self) -> ByState[dict[str, float]]:
        """Empty for a learner that keeps only V."""
        if "q" not in self.readouts:
            return ByState(self.world, self.world.states[:0], lambda states: ())
        return by_state.action_values(self.world, self._whole("q"))

    @property
    def visits(self) -> ByState[dict[str, int]]:
        counts = np.nan_to_num(self._whole("visits")).astype(np.int64)
        return by_state.action_values(self.world, counts)

    @property
    def bonus(self) -> ByState[dict[str, float]]:
        """0 under a strategy that has none."""
        return by_state.action_values(self.world, self._whole("bonus"))

    @property
    def has_policy(self) -> bool:
        """False for a user's agent that shows no Q."""
        return self.learner.has_policy

    @property
    def policy(self) -> ByState[list[str]]:
        return by_state.action_lists(self.world, self.greedy(self._everywhere))

    @property
    def policy_value(self) -> float | None:
        """The exact value of the greedy policy, from the start."""
        if not (self.level.has_model and self.has_policy):
            return None
        model = self.level.model
        v = evaluate(model, self.learner.learned_policy(self._everywhere)).v
        return by_state.finite(model.from_start(v))

    @property
    def optimal_value(self) -> float | None:
        try:
            return self.level.model.from_start(self.level.optimum.v)
        except InputError:  # no model, or no optimum
            return None

    @notebook_progress.shown()
    def evaluate(self, episodes: int) -> dict[str, float]:
        """Play greedy episodes on the side. The run does not learn from them or move on."""
        if episodes < 1:
            raise InputError("evaluate needs at least 1 episode.")
        trial = Trial(self, self.seed + 1)
        trial.play(episodes)
        wins = {"win_rate": trial.win_rate} if self.world.winnable else {}
        return {"mean_return": trial.mean_return} | wins

    @property
    def linear(self) -> Linear | None:
        """Its weights, if they are for the world's features."""
        return None if self.learner.is_users_code else getattr(self.learner, "linear", None)

    @property
    def weights(self) -> dict[str, float] | None:
        """By feature, for a learner that has them. Those of features that are off are left out."""
        if isinstance(self.learner, RunsOwnCode):
            weights = self.learner.weights
            return weights and {str(name): x for name, x in weights.items()}
        if (linear := self.linear) is None:
            return None
        world = self.world
        if world.has_stable_states:
            numbers = np.unique(linear.slot[legal(world.action_counts, world.width)][:, linear.on])
        else:  # any weight of a feature may be needed by some state
            sizes = [feature.weights for feature in world.features.features]
            numbers = np.flatnonzero(np.isin(np.repeat(range(len(sizes)), sizes), linear.on))
        return {world.features.weight_name(m): float(linear.w[m]) for m in numbers.tolist()}

    @property
    def table(self) -> dict[str, int] | None:
        """How full its table is, in a world that has too many states for one."""
        if (use := self.world.table_use()) is None:
            return None
        most = array_bytes((self.run_state.world, self.learner)) - array_bytes(self.learner.log)
        return use | {
            "bytes": most * use["states"] // use["most_states"],
            "most_bytes": most,
        }

    def plot(self, view: str | None = None) -> "Figure":
        """The world in one of its views, as a matplotlib Figure."""
        from rlplay.figures import plot

        return plot(self, view)

    def save(self, path: File, overwrite: bool = False) -> None:
        """`rlplay.open` continues it exactly."""
        save(self, path, overwrite)

    def to_pandas(self) -> Any:
        """A DataFrame with a row for each state: its value, its policy, and each Q and count N."""
        if not self.world.has_stable_states:
            raise InputError("This world has no table of states. Use the run's curve or weights.")
        policy = self.policy if self.has_policy else None
        return state_frame(self.values, policy, Q=self.q, N=self.visits)

    def report(self) -> dict[str, Any]:
        """What `rlplay train --json` prints."""
        return by_state.with_dicts(self.findings())

    def findings(self) -> dict[str, Any]:
        """The report, with its tables not yet written out."""
        facts = ["agent", "options", "seed", "steps", "episodes"]
        if self.level.has_model:
            facts += ["policy_value", "optimal_value"]
        report = {name: getattr(self, name) for name in facts}
        extras = {"weights": self.weights, "table": self.table}
        report |= {name: extra for name, extra in extras.items() if extra is not None}
        tables = (
            ("values", "q", "policy", "visits", "bonus") if self.world.has_stable_states else ()
        )
        return report | {name: getattr(self, name) for name in tables}
