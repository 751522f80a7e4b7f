"""All that the panels draw: a run or a plan, and how the person is looking at it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from rlplay.agents.linear import Linear
from rlplay.core.arrays import Bools
from rlplay.core.world import World
from rlplay.lab.plan import Plan
from rlplay.lab.run import Run
from rlplay.lab.session import Session
from rlplay.tui.truth import Truth
from rlplay.tui.worker import Worker
from rlplay.worlds.bandit import Bandit
from rlplay.worlds.chase import Chase


@dataclass
class Scene:
    session: Session
    view: str | None = None  # None: the most that fits
    cursor: int | None = None  # the state under inspection
    action: int = 0  # the one that enter takes, where no arrow stands for it
    revealed: bool = False  # a bandit's true means
    fog: Bools | None = None  # the cells, or states, that the person has not seen
    present: bool = True  # whether the agent is drawn
    zoom: str | None = None
    wanted: Sequence[str] = ("story",)  # the panels to keep beside the world, if room is short
    # How a click acts. It is given the name of a playground action, and its arguments.
    act: Callable[..., object] = lambda name, *args: None
    on_news: Callable[[], object] = lambda: None  # from another thread
    _truth: Truth | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        self.worker = Worker(threaded=self.run is not None and self.run.settings.learner.own)
        self.worker.on_done = self.on_news
        self.until_episode: int | None = None
        if self.run:
            self.run.wait_for_compiler = False

    def warm_up(self) -> None:
        if self.run and self.until_episode is None:
            self.run.warm_up()

    def advance(self, steps: int) -> bool:
        """Returns whether there is more to do."""
        session, until = self.session, self.until_episode
        if isinstance(session, Plan):
            session.sweep(steps)
            return not session.finished
        episodes = None if until is None else max(0, until - session.episodes)
        self.worker.do(partial(session.advance, steps, episodes))
        return until is None or session.episodes < until

    @property
    def linear(self) -> Linear | None:
        return getattr(self.run.rig.agent, "linear", None) if self.run else None

    @property
    def is_chase(self) -> bool:
        return isinstance(self.world, Chase)

    def clicker(self, name: str, *args: object) -> Callable[[int, int], object]:
        return lambda x, y: self.act(name, *args)

    @property
    def world(self) -> World:
        return self.session.world

    @property
    def run(self) -> Run | None:
        return self.session if isinstance(self.session, Run) else None

    @property
    def is_bandit(self) -> bool:
        return isinstance(self.world, Bandit)

    @property
    def agent_at(self) -> int | None:
        return self.run.s if self.run and self.present else None

    @property
    def focus(self) -> int:
        """The state whose numbers are shown."""
        if self.cursor is not None:
            return self.cursor
        return self.run.s if self.run else int(self.world.mdp.starts[0])

    @property
    def fixed_policy(self) -> str | None:
        return self.session.options.get("policy")

    @property
    def truth(self) -> Truth:
        level, policy, truth = self.session.level, self.fixed_policy, self._truth
        if truth is None or (truth.level, truth.policy) != (level, policy):
            if truth:
                truth.wanted = False
            self._truth = truth = Truth(level, policy, self.on_news)
        return truth

    @property
    def offered(self) -> list[int]:
        """The actions of the agent's state that no arrow takes."""
        s = self.agent_at
        actions = () if s is None else range(len(self.world.actions(s)))
        return [a for a in actions if s is not None and self.world.direction(s, a) is None]

    @property
    def selected(self) -> int | None:
        offered = self.offered
        return offered[self.action % len(offered)] if offered else None
