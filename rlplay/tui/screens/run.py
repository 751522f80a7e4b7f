"""The screen of one run or plan: the keys that let it go on, take it back and change it."""

from functools import partial
from typing import ClassVar

from rlplay.lab.plan import Plan
from rlplay.lab.session import Session, restarted
from rlplay.tui import keys
from rlplay.tui.keys import Key
from rlplay.tui.pacer import AUTO
from rlplay.tui.screens.real_time import RealTimeScreen


class RunScreen(RealTimeScreen):
    KEYS: ClassVar[tuple[Key, ...]] = keys.RUN_KEYS

    def _open(self, session: Session, speed: float) -> None:
        super()._open(session, speed)
        self.scene.clicks = self.scene.clicks._replace(
            feature=self.action_features, options=self.action_options
        )

    def _tell_if_plan_finished(self) -> bool:
        session = self.scene.session
        if finished := isinstance(session, Plan) and session.finished:
            self.notice = (
                "There is nothing left to sweep. Change an option with o, or go back with ,"
            )
        return finished

    def action_toggle(self) -> None:  # type: ignore[override]
        if self.scene.clock_runs:
            self.pause_game()
        elif self.pacer.running:
            self.pacer.pause()
        elif not self._tell_if_plan_finished():
            if self.scene.game:
                self.scene.end_trial()
            self.scene.until_episode = None
            self.pacer.start()

    def action_speed(self, change: int) -> None:
        was_auto = self.pacer.is_auto
        super().action_speed(change)
        self.scene.end_trial()
        if was_auto:
            speed = "max" if self.pacer.unlimited else f"{self.pacer.speed:,g} a second"
            self.notice = f"The speed is now {speed}. A makes it automatic again."

    def action_speed_auto(self) -> None:
        if self.pacer.is_auto:
            self.notice = "The speed is automatic already. + and - let you set it."
        self.scene.until_episode = None
        self.pacer.set_speed(AUTO)

    def action_step(self) -> None:
        self.pacer.pause()
        if not self._tell_if_plan_finished():
            self.scene.worker.do(self.scene.session.step)

    def action_back(self) -> None:
        self.pacer.pause()
        if game := self.scene.game:
            self.pause_game()
            game.back()
            return
        session, options = self.scene.session, self.scene.session.options
        first = self.scene.run.first_step if self.scene.run else 0
        if session.steps == first:
            self.notice = (
                "This run was opened, copied or edited here. R starts from nothing."
                if first
                else "This is the very beginning."
            )
            return

        def tell_if_options_changed(_: None) -> None:
            if session.options != options:
                self.notice = "That also undid your change of options."

        if self.scene.own:
            self.scene.worker.do(session.back)
            tell_if_options_changed(None)
        else:
            self.scene.worker.fault = ""
            self.run_with_progress("Going back", session.back, tell_if_options_changed)

    def action_finish(self) -> None:
        if not self._tell_if_plan_finished():
            self.scene.until_episode = self.scene.run.episodes + 1 if self.scene.run else None
            self.pacer.start(at_top_speed=True)

    def action_restart(self) -> None:
        if self.scene.game:
            self.pause_game()
            self.scene.end_trial()
            self.notice = "An arrow key starts your next game."
        elif run := self._require_learner("A planner has no episodes. Press R to start from zero."):
            self.scene.end_trial()
            self.scene.worker.do(run.restart_episode)
            self.notice = "Back at the start. What was learned is kept."

    def _start_again(self, confirmed: bool | None = True) -> None:
        def show_fault(reason: str) -> None:
            self.scene.worker.fault = reason

        if confirmed:
            self.run_with_progress(
                "Starting", partial(restarted, self.scene.session), self.switch_to, show_fault
            )

    def action_forget(self) -> None:
        from rlplay.tui.screens.confirm import Confirm

        self.app.push_screen(Confirm(self, "Start again from nothing?"), self._start_again)

    def action_features(self, first: str | None = None) -> None:
        from rlplay.tui.screens.options import FeaturesScreen

        if self.scene.linear and self.scene.run:
            self.notice = ""
            self.app.push_screen(FeaturesScreen(self, self.scene, self.scene.run, first))
        elif self.scene.own_weights is not None:
            self.notice = "These features are your own. Change your file, and press u."
        else:
            self.notice = "This agent has no features. Press a, and choose linear-q."

    def action_options(self) -> None:
        from rlplay.tui.screens.options import Options

        self.notice = ""
        self.app.push_screen(Options(self, self.scene))

    def action_help(self) -> None:
        from rlplay.tui.screens.help import Help

        self._pause_and_push(Help(self.KEYS, self.scene))
