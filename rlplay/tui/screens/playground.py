"""The main screen: a bench, and the doors from it to the other screens and to files."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from rlplay.lab.files import unused_name
from rlplay.lab.session import Session, recipe
from rlplay.tui import guide, keys
from rlplay.tui.auto_pace import Training
from rlplay.tui.pacer import AUTO
from rlplay.tui.screens.bench import Bench
from rlplay.tui.screens.menu import Menu
from rlplay.tui.screens.pickers import AgentPicker, WorldPicker
from rlplay.tui.terminal import CanvasApp


class Playground(Bench):
    """Most screens are imported when they are first opened, so that this one comes up sooner."""

    KEYS = keys.PLAYGROUND

    def __init__(self, host: CanvasApp, session: Session, running: bool, speed: float) -> None:
        super().__init__(host, session, speed)
        self._starts_running = running

    def _open(self, session: Session, speed: float) -> None:
        super()._open(session, speed)
        self.notice = guide.first_hint(self.scene)

    def on_mount(self) -> None:
        if self._starts_running:
            self.notice = ""
            self.pacer.start()

    def train_first(self, training: Training) -> None:
        """Then the learner plays, at the speed that was chosen."""
        self.auto_pace.training, self.auto_pace.chosen_speed = training, self.pacer.speed
        self.pacer.speed = AUTO

    def action_menu(self) -> None:
        self.notice = ""
        self.app.push_screen(Menu(self), lambda door: self._act(door) if door else None)

    def action_pick_world(self) -> None:
        self._visit(WorldPicker(self.scene.session), self.switch_to)

    def action_pick_agent(self) -> None:
        self._visit(AgentPicker(self.scene.session), self.switch_to)

    def action_lessons(self) -> None:
        from rlplay.tui.screens.syllabus import Syllabus

        self._visit(Syllabus(self._host))

    def action_challenges(self) -> None:
        from rlplay.tui.screens.ladder import Ladder

        self._visit(Ladder(self._host), self.switch_to)

    def action_quiz(self) -> None:
        from rlplay.tui.screens.quiz import Quiz

        self._visit(Quiz(self._host))

    def action_edit(self) -> None:
        from rlplay.tui.screens.editor import Editor

        self._visit(Editor(self._host, self.scene.session), self.switch_to)

    def action_race(self) -> None:
        from rlplay.tui.screens.race import offer_race

        if run := self._learner_only("Planners do not race. Press a, and choose a learner."):
            self.pacer.pause()
            offer_race(self, run)

    def action_fitting(self) -> None:
        from rlplay.lab.fitting import Fit
        from rlplay.tui.screens.fitting import Fitting

        self._visit(Fitting(self._host, Fit(self.scene.session.seed)))

    def action_reload(self) -> None:
        if self.scene.own:
            self._start_again()
        else:
            self.notice = "u reloads an agent of your own. Start with: --agent my_agent.py"

    def _write(self, writer: Callable[[Any, Path], None], suffix: str, command: str) -> None:
        session = self.scene.session
        stem = f"{Path(session.level.name).stem}-{Path(recipe(session).agent).stem}-{session.steps}"
        path = unused_name(stem, suffix)
        saved = f"Saved. Later: rlplay {command} {path}"
        self.attend("Saving", partial(writer, session, path), lambda _: self.tell(saved))

    def action_save(self) -> None:
        from rlplay.lab import saved

        self._write(saved.save, saved.SUFFIX, "open")

    def action_export(self) -> None:
        from rlplay.lab import saved

        if self._learner_only("A planner has no moves to export."):
            self._write(saved.export_played, ".csv", "learn")
