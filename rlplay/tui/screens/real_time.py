"""In a world that moves by itself: a person's game in real time, and pushes for the learner."""

import time

from textual.timer import Timer

from rlplay.lab.run import Run
from rlplay.lab.session import Session
from rlplay.lab.trial import Game
from rlplay.tui.real_time import Presses
from rlplay.tui.screens.by_hand import ByHandScreen
from rlplay.tui.screens.ending import move_by_hand


class RealTimeScreen(ByHandScreen):
    _clock: Timer | None = None
    _games = 0

    def _open(self, session: Session, speed: float) -> None:
        self.pause_game()
        super()._open(session, speed)

    @property
    def _plays_games(self) -> bool:
        """In a lesson, this screen is only painted, and a move is a step of the lesson's run."""
        return bool(self.scene.run and self.scene.world.hand_speed and self.is_active)

    def pause_game(self) -> None:
        if self._clock:
            self._clock.stop()
            self._clock, self.scene.clock_runs = None, False

    def on_screen_suspend(self) -> None:
        self.pause_game()

    def action_arrow(self, direction: int) -> None:
        scene = self.scene.acting
        if not self._plays_games or scene.cursor is not None:
            return super().action_arrow(direction)
        actions = range(len(scene.world.actions(scene.focus)))
        pointed = (a for a in actions if scene.world.direction(scene.focus, a) == direction)
        if (a := next(pointed, scene.selected)) is None:
            return super().action_arrow(direction)
        return self.action_take(a)

    def action_take(self, a: int | None = None) -> None:
        scene, run = self.scene, self.scene.run
        a = scene.selected if a is None else a
        if not (run and self._plays_games) or a is None:
            return super().action_take(a)
        game, scene.cursor, self.notice = scene.game or self._begin_game(run), None, ""
        if scene.step_by_step:
            return self._step(game, a)
        if not self._clock:
            self._presses, scene.clock_runs = Presses(scene.world), True
            self._clock = self.set_interval(1 / scene.world.hand_speed, self._tick)
        return self._presses.press(a, time.monotonic())

    def _begin_game(self, run: Run) -> Game[Run]:
        self.pacer.pause()
        self.scene.worker.wait()
        self._games += 1
        game = Game(run, run.seed + self._games)
        self.scene.begin_trial(game)
        return game

    def _tick(self) -> None:
        if game := self.scene.game:
            self._step(game, self._presses.next_action())
        else:
            self.pause_game()
        self.app.redraw()

    def _step(self, game: Game[Run], a: int) -> None:
        if ending := move_by_hand(game, a):
            self.pause_game()
            self._ending = ending
            self.update_widgets()

    def action_real_time(self) -> None:
        if not self._plays_games:
            self.notice = "Here each key is one step. T is for worlds that move, such as cart-pole."
            return
        self.pause_game()
        self.scene.step_by_step = not self.scene.step_by_step
        if not self.scene.game:
            now = "one step a key" if self.scene.step_by_step else "in real time"
            self.notice = f"You now play {now}. An arrow key starts your game."

    def action_push(self, direction: int) -> None:
        scene = self.scene
        if not (scene.run and scene.world.disturbance):
            self.notice = "There is nothing to shove here. In cart-pole, [ and ] shove the pole."
            return
        pushed = scene.trial or scene.run
        scene.worker.do(lambda: pushed.disturb(direction))
        self.auto_pace.show_push()
