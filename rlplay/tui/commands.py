"""What ctrl+p finds: worlds, learners, lessons, and the actions of the screen."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from textual.command import DiscoveryHit, Hit, Hits, Provider

from rlplay.agents import LEARNERS
from rlplay.course.lessons.lesson import built_in_lessons
from rlplay.lab.catalogue import built_in_names
from rlplay.planning.planners import PLANNERS
from rlplay.tui.keys import THEME
from rlplay.tui.screens.base import AppScreen
from rlplay.tui.screens.playground import Playground

WRITE_FILES = ("save", "export")


class Command(NamedTuple):
    text: str
    run: Callable[[], Any]


class Commands(Provider):
    """Textual's own commands are left out, because one of them writes a file."""

    def _commands(self) -> Iterator[Command]:
        screen = self.screen
        assert isinstance(screen, AppScreen)
        if isinstance(screen, Playground):
            for name in built_in_names():
                yield Command(f"World: {name}", partial(screen.choose_world, name))
            for name in (*LEARNERS, *PLANNERS):
                title = LEARNERS[name].title if name in LEARNERS else PLANNERS[name].title
                yield Command(f"Agent: {name} ({title})", partial(screen.choose_agent, name))
            for lesson in built_in_lessons():
                yield Command(f"Lesson: {lesson.title}", partial(screen.begin_lesson, lesson))
        for key in (*screen.KEYS, *screen.app.KEYS, THEME):
            if key.help and key.word not in WRITE_FILES and len(key.actions) == 1:
                press = partial(screen.app.simulate_key, key.first_name)
                yield Command(f"Key {key.shown}: {key.help}", press)

    async def startup(self) -> None:
        spell = self.screen.app.canvas_theme.spell  # type: ignore[attr-defined]
        self._all = [Command(spell(text), run) for text, run in self._commands()]

    async def discover(self) -> Hits:
        for text, run in self._all:
            yield DiscoveryHit(text, run)

    async def search(self, query: str) -> Hits:
        words = query.lower().split()
        for text, run in self._all:
            if all(word in text.lower() for word in words):
                yield Hit(1 / len(text), text, run)  # the shortest is the closest match
