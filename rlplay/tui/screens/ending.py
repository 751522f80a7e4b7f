"""The end of an episode that a person played: what happened, the score, and their best."""

import time
from collections.abc import Iterator
from copy import copy, deepcopy
from typing import TYPE_CHECKING, NamedTuple

from textual import events
from textual.containers import Vertical
from textual.content import Content
from textual.widget import Widget

from rlplay.core.step import Step
from rlplay.course.progress import ProgressStore, Record
from rlplay.lab.level import Level
from rlplay.lab.run import Run
from rlplay.lab.run_stats import LAST_LENGTH, LAST_RETURN, RETURN, STATE
from rlplay.lab.trial import Game
from rlplay.tui.keys import QUIT, Key, action_of
from rlplay.tui.panels.scores import points
from rlplay.tui.screens.base import Overlay
from rlplay.tui.widgets import Text, place

if TYPE_CHECKING:
    from rlplay.tui.screens.by_hand import ByHandScreen

QUIET_SECONDS = 0.3  # a key that comes sooner was meant for the game, or is being held


class BestEpisode(Record):
    file_prefix = "episode"
    total: float | None = None


class Ending(NamedTuple):
    view: Run  # for drawing: the run as it was before its next episode began
    step: Step
    total: float

    @property
    def result(self) -> str:
        """Also a class in the style sheet. It is empty if the episode was neither won nor lost."""
        if not (self.step.done and self.view.world.winnable):
            return ""
        return "won" if self.step.r > 0 else "lost"

    @property
    def title(self) -> str:
        if self.result:
            return "You win!" if self.result == "won" else "You lose"
        return f"The {self.view.world.episode_word} is over" if self.step.done else "No steps left"


def move_by_hand(run: Run | Game[Run], a: int) -> Ending | None:
    """A run starts its next episode at once, so a world with no model is copied for the picture."""
    world, rng = run.world, run.run_state.world_rng
    if is_copied := not (world.has_model or run.settings.level.why_not_back):
        world, rng = deepcopy((world, rng))
    run.move(a)
    assert run.last is not None
    if not run.last.ended or world.has_one_state:
        return None
    step, stats = run.last.step, run.run_state.stats
    view = run.view if isinstance(run, Game) else copy(run)
    if is_copied:
        step = world.dynamics.step(step.s, a, rng)
    stats = stats._replace(clock=stats.clock.copy(), sums=stats.sums.copy())
    stats.clock[STATE], stats.sums[RETURN] = step.s2, stats.sums[LAST_RETURN]
    view.world, view.run_state = world, view.run_state._replace(stats=stats)
    return Ending(view, step, float(stats.sums[RETURN]))


def compare_with_best(total: float, best: float | None) -> str:
    if best is None:
        return "This is your first score."
    if total > best + 1e-9:
        return f"A new best! It was {points(best)}."
    return f"Your best is {points(best)}."


def _record_name(level: Level) -> str:
    seed = level.seed if level.blueprint.generated else None
    return repr((level.text or level.name, sorted(level.options.items()), seed))


def best_score(level: Level, progress: ProgressStore) -> float | None:
    return progress.recall(BestEpisode, _record_name(level)).total


def record_episode(run: Run, total: float, progress: ProgressStore) -> str:
    """Keeps the best total for this world and its options. Returns a sentence about it."""
    level, length = run.level, int(run.run_state.stats.clock[LAST_LENGTH])
    if sum(move.step >= run.steps - length for move in run.played[-length:]) < length:
        return "No record: the learner moved."
    best = best_score(level, progress)
    if best is None or total > best:
        progress.keep(_record_name(level), BestEpisode(total))
    return compare_with_best(total, best)


class EndingScreen(Overlay[None]):
    """It covers one panel of the screen behind it, so that the world stays in sight."""

    KEYS = (Key("enter", "continue", "", {"enter,space,escape": "dismiss"}), QUIT)

    def __init__(self, behind: "ByHandScreen", ending: Ending) -> None:
        super().__init__(behind)
        self.add_class(*ending.result.split())
        title, *lines = behind.describe_ending(ending)
        self._title, self._lines, self._key_at = title, lines, time.monotonic()
        self._panel = behind.ending_panel

    def widgets(self) -> Iterator[Widget]:
        go_on = Text("[@click=screen.dismiss]Press enter to continue.[/]", classes="notice")
        self._box = Vertical(Text(), go_on, classes="dialog placed")
        self._box.border_title = Content(self._title)
        yield self._box

    def update_widgets(self) -> None:
        self.query(Text).first().show("\n".join(self._lines))
        place(self._box, self._panel(*self.size))

    async def press(self, event: events.Key) -> None:
        if action := action_of(event.key, self.KEYS):
            previous, self._key_at = self._key_at, time.monotonic()
            if self._key_at - previous >= QUIET_SECONDS:
                await self.app.run_action(action, self)
