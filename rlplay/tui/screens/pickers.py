"""Choosing a world or a learner, with a preview."""

import time
from functools import partial
from typing import NamedTuple

from rlplay import agents
from rlplay.agents import LEARNERS
from rlplay.core.errors import InputError
from rlplay.core.numbers import plural
from rlplay.core.topics import by_topic
from rlplay.lab import catalogue
from rlplay.lab.catalogue import built_in_names, load
from rlplay.lab.plan import Plan
from rlplay.lab.run import Run
from rlplay.lab.session import Session, recipe, start, start_watching
from rlplay.planning.planners import PLANNERS
from rlplay.tui.canvas import Canvas
from rlplay.tui.panels.preview import paint_preview
from rlplay.tui.scene import Scene, is_large
from rlplay.tui.screens.chooser import Chooser, chooser_keys

TRIAL_STEPS, TRIAL_SWEEPS, TRIAL_SECONDS = 1000, 5, 0.04
MOST_PREVIEWED_STATES = 2500
RIVALS = {"sarsa": "q-learning", "ppo": "dqn", "dqn": "ppo", "actor-critic": "ppo"}  # or sarsa


class Preview(NamedTuple):
    title: str
    about: str
    detail: str
    scene: Scene | None = None
    caption: str = ""


class Picker(Chooser[Session | None]):
    KEYS = chooser_keys("start a new run", "back to this one")

    def __init__(self, session: Session, topics: dict[str, str], current: str) -> None:
        """`topics` gives each name's topic."""
        self._topics = topics if current in topics else {current: "Your own"} | topics
        super().__init__(list(self._topics), list(self._topics).index(current))
        self.session, self._errors = session, dict[int, str]()
        self._previews: dict[str, Preview] = {}

    def topic(self, at: int) -> str:
        return self._topics[self.names[at]]

    def preview(self, name: str) -> Preview:
        raise NotImplementedError

    def begin(self, name: str) -> Session:
        raise NotImplementedError

    @property
    def large(self) -> bool:
        return is_large(self.session.world)

    def paint_page(self, page: Canvas) -> None:
        if (name := self.names[self.at]) not in self._previews:
            self._previews[name] = self.preview(name)
        preview = self._previews[name]
        paint_preview(page, *preview._replace(detail=self._errors.get(self.at, preview.detail)))

    def action_start(self) -> None:
        def refuse(why: str) -> None:
            self._errors[self.at] = why

        self.run_with_progress(
            "Starting", partial(self.begin, self.names[self.at]), self.dismiss, refuse
        )


def _tried(session: Session) -> tuple[Scene, str]:
    """The session after a moment's work."""
    deadline = time.perf_counter() + TRIAL_SECONDS
    most, unit = (TRIAL_SWEEPS, "sweep") if isinstance(session, Plan) else (TRIAL_STEPS, "step")
    scene = Scene(session)
    while session.steps < most and time.perf_counter() < deadline:
        session.advance(1 if isinstance(session, Plan) else 10)
    return scene, f"after {plural(session.steps, unit)}"


def in_world(session: Session, name: str) -> Session:
    level = session.level if name == session.level.name else load(name)
    stays = level.has_model if isinstance(session, Plan) else session.learner.is_users_code
    return start_watching(level, recipe(session).agent if stays else None, session.seed, {})


class WorldPicker(Picker):
    HEADING = "World"

    def __init__(self, session: Session) -> None:
        """Only built-in levels and the open one are offered, so no key press reads a file."""
        super().__init__(session, by_topic(catalogue.TOPICS, built_in_names()), session.level.name)

    def begin(self, name: str) -> Session:
        return in_world(self.session, name)

    def preview(self, name: str) -> Preview:
        level = self.session.level if name == self.session.level.name else load(name)
        size = len(level.world.states)
        learner = LEARNERS[level.suggested_agent].title
        states = plural(size, "state") if level.has_model else "Too many states to list"
        detail = f"{states}, γ = {level.options['gamma']:g}. Starts with: {learner}."
        preview = Preview(level.title, level.about, detail)
        if size > MOST_PREVIEWED_STATES:
            return preview
        try:
            if not level.has_model:
                scene, caption = Scene(Run(level, seed=0)), "at the start"
            elif size == 1:  # a bandit's true values are its secret
                scene, caption = _tried(Run(level, seed=self.session.seed + 1))
            else:
                scene, caption = (
                    Scene(Run(level, "optimal", seed=0)),
                    "its true values and best actions",
                )
        except InputError:
            return preview
        return preview._replace(scene=scene, caption=caption)


class AgentPicker(Picker):
    HEADING = "Agent"
    NAMES = by_topic(agents.TOPICS, LEARNERS) | dict.fromkeys(PLANNERS, "Plan with the model")

    def __init__(self, session: Session) -> None:
        super().__init__(session, self.NAMES, recipe(session).agent)

    def begin(self, name: str) -> Session:
        return start(self.session.level, name, self.session.seed)

    def preview(self, name: str) -> Preview:
        if name not in self.NAMES:
            return Preview(name, "Your own agent. Choosing it loads its file afresh.", "")
        agent = PLANNERS[name] if name in PLANNERS else LEARNERS[name]
        preview = Preview(agent.title, agent.about, agent.rule)
        if len(self.session.level.world.states) > MOST_PREVIEWED_STATES:
            return preview
        try:
            scene, caption = _tried(self.begin(name))
        except InputError as error:
            return preview._replace(detail=str(error))
        return preview._replace(scene=scene, caption=f"on this world, {caption}")


class RivalPicker(AgentPicker):
    HEADING = "Race against"
    NAMES = by_topic(agents.TOPICS, LEARNERS)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.at = self.names.index(RIVALS.get(self.names[self.at], "sarsa"))
