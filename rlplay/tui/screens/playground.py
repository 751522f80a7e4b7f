"""The main screen: a `RunScreen` with keys that open the other screens and write files."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rlplay.lab import saving
from rlplay.lab.files import check_writable, unused_name
from rlplay.lab.recent import why_not_kept
from rlplay.lab.session import Session, recipe, start
from rlplay.tui import hints, keys, layout
from rlplay.tui.auto_pace import Training
from rlplay.tui.pacer import AUTO
from rlplay.tui.panels.world import current_view
from rlplay.tui.screens.run import RunScreen
from rlplay.tui.terminal import CanvasApp

if TYPE_CHECKING:
    from rlplay.course.lessons.lesson import Lesson


class Playground(RunScreen):
    """Most screens are imported when they are first opened, so that this one starts sooner."""

    KEYS = keys.PLAYGROUND

    def __init__(self, host: CanvasApp, session: Session, running: bool, speed: float) -> None:
        super().__init__(host, session, speed)
        self._starts_running = running

    def _open(self, session: Session, speed: float) -> None:
        super()._open(session, speed)
        self.notice = hints.first_hint(self.scene)

    def on_mount(self) -> None:
        if self._starts_running:
            self.notice = ""
            self.pacer.start()

    def train_first(self, training: Training) -> None:
        """Then the learner plays, at the speed that was chosen."""
        self.auto_pace.training, self.auto_pace.chosen_speed = training, self.pacer.speed
        self.pacer.speed = AUTO

    def switch_to(self, session: Session | None) -> None:
        """The old run is kept as a recent run."""
        old, switch = self.scene.session, super().switch_to
        if not (session and old.steps) or why_not_kept(old):
            return switch(session)

        def kept(_: None) -> None:
            switch(session)
            self.notice = "The run that you left is kept. Press O to continue a recent run."

        self.pacer.pause()
        keep = partial(self._host.recent.keep, old)
        return self.run_with_progress("Keeping this run", keep, kept)

    def _ask_and_switch(self, session: Session | None) -> None:
        from rlplay.tui.screens.confirm import Confirm

        if session and (why := why_not_kept(self.scene.session)):
            question = Confirm(self, f"{why} Leave it anyway?")
            self.app.push_screen(question, lambda yes: self.switch_to(session if yes else None))
        else:
            self.switch_to(session)

    def action_recent(self) -> None:
        from rlplay.tui.screens.recent import RecentChooser

        recent = self._host.recent
        if entries := recent.entries(without=self.scene.session):
            self._pause_and_push(RecentChooser(recent, entries), self._ask_and_switch)
        else:
            self.notice = "There is no other recent run yet. A run is kept when you leave it."

    def action_menu(self) -> None:
        from rlplay.tui.screens.menu import Menu

        self.notice = ""
        self.app.push_screen(Menu(self))

    def action_pick_world(self) -> None:
        from rlplay.tui.screens.pickers import WorldPicker

        self._pause_and_push(WorldPicker(self.scene.session), self._ask_and_switch)

    def action_pick_agent(self) -> None:
        from rlplay.tui.screens.pickers import AgentPicker

        self._pause_and_push(AgentPicker(self.scene.session), self._ask_and_switch)

    def choose_world(self, name: str) -> None:
        from rlplay.tui.screens.pickers import in_world

        work = partial(in_world, self.scene.session, name)
        self.run_with_progress("Starting", work, self._ask_and_switch)

    def choose_agent(self, name: str) -> None:
        work = partial(start, self.scene.session.level, name, self.scene.session.seed)
        self.run_with_progress("Starting", work, self._ask_and_switch)

    def begin_lesson(self, lesson: "Lesson") -> None:
        from rlplay.tui.screens.lesson_list import LessonList

        self._host.student.lesson = lesson
        self._pause_and_push(LessonList(self._host, begin=True))

    def action_lessons(self) -> None:
        from rlplay.tui.screens.lesson_list import LessonList

        self._pause_and_push(LessonList(self._host))

    def action_challenges(self) -> None:
        from rlplay.tui.screens.challenge_list import ChallengeList

        self._pause_and_push(ChallengeList(self._host))

    def action_quiz(self) -> None:
        from rlplay.tui.screens.quiz import Quiz

        self._pause_and_push(Quiz(self._host))

    def action_edit(self) -> None:
        from rlplay.tui.screens.editor import Editor

        self._pause_and_push(Editor(self._host, self.scene.session), self.switch_to)

    def action_race(self) -> None:
        from rlplay.tui.screens.race import offer_race

        if run := self._require_learner("Planners do not race. Press a, and choose a learner."):
            self.pacer.pause()
            offer_race(self, run)

    def action_fitting(self) -> None:
        from rlplay.lab.fitting import Fit
        from rlplay.tui.screens.fitting import Fitting

        self._pause_and_push(Fitting(self._host, Fit(self.scene.session.seed)))

    def action_reload(self) -> None:
        if self.scene.own:
            self._start_again()
        else:
            self.notice = "u reloads an agent of your own. Start with: --agent my_agent.py"

    def _write(self, writer: Callable[[Any, Path], None], suffix: str, saved: str) -> None:
        session = self.scene.session
        stem = f"{Path(session.level.name).stem}-{Path(recipe(session).agent).stem}-{session.steps}"
        path = unused_name(stem, suffix)
        notice = f"{saved} {path}"
        write = partial(writer, session, path)
        self.run_with_progress("Saving", write, lambda _: self.tell(notice))

    def action_save(self) -> None:
        self._write(saving.save, saving.SUFFIX, "Saved. Later: rlplay open")

    def action_figure(self) -> None:
        from rlplay.experiments.exports import save_figure
        from rlplay.figures import plot

        scene = self.scene
        world = layout.arrange(scene, *self._canvas_size).panels.get("world")
        view = current_view(scene, *(world[2:] if world else self._canvas_size))
        pictured = scene.pictured

        def write(_: Session, path: Path) -> None:
            check_writable(path, overwrite=False)  # first, so that a guest loads no matplotlib
            save_figure(plot(pictured.session, view, pictured.focus, scene.revealed), path, False)

        self._write(write, f"-{view}.svg", "Saved the figure in")

    def action_export(self) -> None:
        if self._require_learner("A planner has no moves to export."):
            self._write(saving.export_played, ".csv", "Saved. Later: rlplay learn")
