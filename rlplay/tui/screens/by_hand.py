"""The keys with which a person acts in the world."""

from functools import partial

from rlplay.core.world import KING_MOVES
from rlplay.lab.level import Level
from rlplay.lab.run import Run
from rlplay.lab.session import Session
from rlplay.tui import layout
from rlplay.tui.canvas import Canvas, Rect
from rlplay.tui.panels.scores import points
from rlplay.tui.pictures import picture_of
from rlplay.tui.screens.ending import Ending, EndingScreen, best_score, move_by_hand, record_episode
from rlplay.tui.screens.panels import PanelsScreen


class ByHandScreen(PanelsScreen):
    _ending: Ending | None = None  # until it is shown
    _best_level: Level | None = None  # that for which the scene has the person's best score

    def _open(self, session: Session, speed: float) -> None:
        super()._open(session, speed)
        self.scene.clicks = self.scene.clicks._replace(action=self.action_take)
        self._best_level = None

    def paint(self, canvas: Canvas) -> None:
        scene, level = self.scene, self.scene.session.level
        if scene.world.natural_speed and level is not self._best_level:
            self._best_level = level
            scene.your_best = best_score(level, self._host.student.progress)
        super().paint(canvas)

    def action_arrow(self, direction: int) -> None:
        scene, run, world = self.scene, self.scene.run, self.scene.world
        if not run or scene.cursor is not None:
            scene.cursor = picture_of(scene).neighbour(scene, scene.focus, direction)
            return
        actions = range(len(world.actions(run.s)))
        pointed = [a for a in actions if world.direction(run.s, a) == direction]
        # A bandit's actions are listed from left to right, and others from top to bottom.
        is_horizontal = direction % 2 == 1
        along_the_list = is_horizontal == scene.world.has_one_state
        if pointed or (len(actions) == 1 and scene.offered):
            self.action_take(pointed[0] if pointed else 0)
        elif not scene.offered:
            self.notice = f"Not that way. Here you can go {' or '.join(world.actions(run.s))}."
        elif along_the_list:
            self.action_select(1 if direction in (1, 2) else -1)
        else:
            self.action_take()

    def action_diagonal(self, direction: int) -> None:
        run, name = self.scene.run, KING_MOVES[direction]
        if run and name in run.world.actions(run.s):
            self.action_take(run.world.actions(run.s).index(name))
        else:
            self.notice = f"There is no move {name} here."

    def action_take(self, a: int | None = None) -> None:
        if run := self._require_learner("A planner does not act. Press . for a sweep."):
            a = self.scene.selected if a is None else a
            self.scene.cursor = None
            if a is None:
                self.notice = "There is no exit here. Move with the arrow keys."
            elif not self._ending:
                self.notice = ""
                self.scene.worker.do(partial(self._move, run, a))
                self.update_widgets()

    def _move(self, run: Run, a: int) -> None:
        """In a lesson, this screen is only painted, and so it is not active."""
        if self.is_active and not self.pacer.running:
            self._ending = move_by_hand(run, a)
        else:
            run.move(a)

    def update_widgets(self) -> None:
        """With a user's agent, the move that ends an episode may finish after its key."""
        self.scene.ended = None
        if ending := self._ending:
            self._ending, self.scene.ended = None, ending.view
            self.app.push_screen(EndingScreen(self, ending))

    def describe_ending(self, ending: Ending) -> tuple[str, ...]:
        """A title, and then lines."""
        run, step = ending.view, ending.step
        move = f"{run.world.symbol(step.s, step.a)} {run.world.narrate(step)}"
        best = record_episode(run, ending.total, self._host.student.progress)
        self._best_level = None
        return ending.title, f"Last move: {move}.", f"Your score: {points(ending.total)}", best

    def ending_panel(self, width: int, height: int) -> Rect:
        panels = layout.arrange(self.scene, width, height).panels
        return panels.get("here", Rect(0, height - 7, width, 6))

    def action_select(self, step: int) -> None:
        self.scene.action += step
        if len(self.scene.offered) < 2:
            self.notice = "There is no other action to mark here."
