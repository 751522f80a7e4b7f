"""The screen that shows one run or plan in panels, and what each key does there."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, ClassVar, TypeVar

from textual.screen import Screen

from rlplay.core.board import Cell
from rlplay.core.errors import InputError
from rlplay.course.lessons.view_settings import ViewSettings
from rlplay.lab.plan import Plan
from rlplay.lab.run import Run
from rlplay.lab.session import Session, restarted
from rlplay.tui import hints, keys, layout
from rlplay.tui.auto_pace import AutoPace
from rlplay.tui.canvas import Canvas, Rect
from rlplay.tui.keys import Key
from rlplay.tui.pacer import AUTO, Pacer
from rlplay.tui.panels.bars import paint_options, paint_status
from rlplay.tui.panels.curve import measure_of, measures, paint_curve
from rlplay.tui.panels.here import paint_here
from rlplay.tui.panels.last_step import paint_last_step_panel
from rlplay.tui.panels.learning import paint_learning
from rlplay.tui.panels.scores import points
from rlplay.tui.panels.titles import paint_number
from rlplay.tui.panels.world import current_view, map_views, paint_map, paint_world
from rlplay.tui.pictures import picture_of
from rlplay.tui.scene import Clicks, Scene
from rlplay.tui.screens.ending import Ending, EndingScreen, move_by_hand, record_episode
from rlplay.tui.screens.paced import PacedScreen
from rlplay.tui.terminal import CanvasApp
from rlplay.tui.views import view_names

T = TypeVar("T")
PANELS: dict[str, Callable[[Canvas, Scene], None]] = {
    "world": paint_world,
    "here": paint_here,
    "first map": partial(paint_map, panel="first map"),
    "second map": partial(paint_map, panel="second map"),
}


class RunScreen(PacedScreen):
    KEYS: ClassVar[tuple[Key, ...]] = keys.RUN_KEYS
    _ending: Ending | None = None  # until it is shown

    def __init__(self, host: CanvasApp, session: Session, speed: float) -> None:
        super().__init__()
        self._host, self._canvas_size = host, layout.LEAST
        self._open(session, speed)

    def _open(self, session: Session, speed: float) -> None:
        clicks = Clicks(
            state=self.action_look,
            cell=self.action_point,
            action=self.action_take,
            view=self.action_show,
            feature=self.action_features,
            options=self.action_options,
            run_or_pause=self.action_toggle,
        )
        self.scene = Scene(session, clicks=clicks, on_news=self._host.redraw_from_thread)
        self.auto_pace = AutoPace(self.scene)
        self.pacer = Pacer(self.scene, self._host.redraw, speed, self.auto_pace)

    def switch_to(self, session: Session | None) -> None:
        if session:
            self.pacer.pause()
            self.scene.stop_solving()
            self._open(session, self.pacer.speed)
        self.app.redraw()

    def _pause_and_push(
        self, screen: Screen[Any], then: Callable[[Any], None] | None = None
    ) -> None:
        self.pacer.pause()
        self.app.push_screen(screen, then)

    @property
    def large(self) -> bool:
        return self.scene.large

    def run_with_progress(
        self,
        activity: str,
        work: Callable[[], T],
        then: Callable[[T], object],
        otherwise: Callable[[str], object] | None = None,
    ) -> None:
        """If the work may take a while, the run is paused until it is done."""
        scene, pacer = self.scene, self.pacer
        must_pause = scene.large and pacer.running

        def after_current_step() -> T:
            scene.worker.wait()
            return work()

        def resume(result: T) -> None:
            if must_pause:
                pacer.start()
            then(result)

        if must_pause:
            pacer.pause()
        must_wait = scene.large and not scene.own
        super().run_with_progress(
            activity, after_current_step if must_wait else work, resume, otherwise
        )

    def apply_view_settings(self, view_settings: ViewSettings, panels: Sequence[str]) -> None:
        scene = self.scene
        scene.view, scene.cursor = view_settings.view, view_settings.cursor
        scene.revealed = view_settings.revealed
        scene.wanted, scene.zoom, scene.taught = panels, None, True

    def is_inspecting(self, lesson_view: ViewSettings) -> bool:
        """Whether the person has zoomed, or moved the cursor from where the lesson put it."""
        return bool(self.scene.zoom) or self.scene.cursor not in (lesson_view.cursor, None)

    def paint(self, canvas: Canvas) -> None:
        self._canvas_size = canvas.width, canvas.height
        scene, pace = self.scene, self.auto_pace
        automatic = self.pacer.is_auto and self.pacer.running
        too_fast = bool(scene.trial) or (automatic and pace.is_too_fast_to_read)
        scene.summarising = too_fast and not scene.describing
        panels, _, numbered = layout.arrange(scene, *self._canvas_size)
        seed_shown = paint_status(canvas.part(1, 0, canvas.width - 2, 1), scene, self.pacer)
        for name, rect in panels.items():
            self._paint_panel(canvas.part(*rect), name)
            if name in numbered:
                paint_number(canvas.part(*rect), numbered.index(name) + 1)
        bar = canvas.part(1, canvas.height - 2, canvas.width - 2, 1)
        notice = self.notice
        if not notice and scene.worker.is_slow:
            notice = "Your agent is thinking…" if scene.own else "Sweeping…"
        if not notice and automatic and not (scene.summarising and "story" in panels):
            notice = pace.milestone_text
        if notice:
            bar.paragraph(0, [(notice, canvas.theme.accent)])
        else:
            paint_options(bar, scene, self.pacer, with_seed=not seed_shown)

    def _paint_panel(self, canvas: Canvas, name: str) -> None:
        scene = self.scene
        needs_details = scene.worker.fault or scene.cursor is not None
        if name == "curve":
            paint_curve(canvas, scene)
        elif name == "story" and scene.run and scene.summarising and not needs_details:
            paint_learning(canvas, scene, scene.run, self.auto_pace)
        elif name == "story":
            paint_last_step_panel(canvas, scene)
        else:
            PANELS[name](canvas, scene.pictured if name == "world" else scene.acting)

    def footer_keys(self) -> tuple[Key, ...]:
        return hints.footer(self.KEYS, self.scene, self.pacer.running, not self.pacer.is_auto)

    def session_to_copy(self) -> Session:
        scene = self.scene
        if scene.asked or scene.fog is not None:
            raise InputError("A copy would show the answer. Wait until the lecturer has shown it.")
        scene.worker.wait()
        return scene.session

    def _require_learner(self, notice_for_planner: str) -> Run | None:
        if not self.scene.run:
            self.notice = notice_for_planner
        return self.scene.run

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
        return ending.title, f"Last move: {move}.", f"Your score: {points(ending.total)}", best

    def ending_panel(self, width: int, height: int) -> Rect:
        panels = layout.arrange(self.scene, width, height).panels
        return panels.get("here", Rect(0, height - 7, width, 6))

    def action_select(self, step: int) -> None:
        self.scene.action += step
        if len(self.scene.offered) < 2:
            self.notice = "There is no other action to mark here."

    def _tell_if_plan_finished(self) -> bool:
        session = self.scene.session
        if finished := isinstance(session, Plan) and session.finished:
            self.notice = (
                "There is nothing left to sweep. Change an option with o, or go back with ,"
            )
        return finished

    def action_toggle(self) -> None:  # type: ignore[override]
        if self.pacer.running:
            self.pacer.pause()
        elif not self._tell_if_plan_finished():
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

    def action_measure(self) -> None:
        scene = self.scene
        if self._require_learner("A planner has only the one curve."):
            names = measures(scene)
            scene.measure = names[(names.index(measure_of(scene)) + 1) % len(names)]

    def action_about(self) -> None:
        self.scene.describing = not self.scene.describing
        if "story" not in layout.arrange(self.scene, *self._canvas_size).panels:
            self.scene.describing, self.scene.zoom = True, "story"

    def action_step(self) -> None:
        self.pacer.pause()
        if not self._tell_if_plan_finished():
            self.scene.worker.do(self.scene.session.step)

    def action_back(self) -> None:
        self.pacer.pause()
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

    def action_show(self, view: str) -> None:
        self.scene.view = view

    def action_view(self, step: int) -> None:
        scene, names = self.scene, view_names(self.scene)
        if len(names) == 1:
            self.notice = "This world has only the one view."
        scene.zoom = scene.zoom if scene.zoom == "world" else None
        world = layout.arrange(scene, *self._canvas_size).panels["world"]
        scene.view = names[(names.index(current_view(scene, *world[2:])) + step) % len(names)]

    def action_look(self, s: int) -> None:
        self.notice = ""
        self.scene.cursor = None if s == self.scene.cursor and self.scene.run else s

    def action_point(self, cell: int) -> None:
        board = self.scene.world.board(self.scene.focus)
        if board and board.cells[cell] in (Cell.FLOOR, Cell.EXIT):
            self.action_look(int(board.states[cell]))

    def action_inspect(self) -> None:
        if not self.scene.world.has_model:
            self.notice = "This world has too many states to list, so only this one can be shown."
        elif self._require_learner("The arrows already inspect: a planner has no agent to move."):
            self.action_look(self.scene.focus)

    def action_zoom_panel(self, number: int) -> None:
        """A number beyond those on the screen means what it does on a large screen."""
        numbered = layout.arrange(self.scene, *self._canvas_size).numbered
        self.action_zoom((numbered if number <= len(numbered) else layout.PANEL_ORDER)[number - 1])

    def action_zoom(self, panel: str) -> None:
        if panel in layout.MAPS[len(map_views(self.scene)) :]:
            self.notice = "This world has no such panel."
        elif self.scene.zoom == panel or (self.scene.zoom and panel == "world"):
            self.scene.zoom = None
        else:
            self.scene.zoom = panel

    def action_reveal(self) -> None:
        self.scene.revealed = not self.scene.revealed
        if not self.scene.world.has_one_state:
            self.notice = (
                "t is for bandits. Here, press v until the error view compares with the truth."
            )

    def action_escape(self) -> None:
        if self.scene.zoom:
            self.scene.zoom = None
        elif self.scene.describing:
            self.scene.describing = False
        elif self.scene.cursor is not None:
            self.scene.cursor = None
        else:
            self.notice = "There is nothing to close. Press q to quit."

    def action_restart(self) -> None:
        if run := self._require_learner("A planner has no episodes. Press R to start from zero."):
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
        else:
            self.notice = "This agent has no features. Press a, and choose linear-q."

    def action_options(self) -> None:
        from rlplay.tui.screens.options import Options

        self.notice = ""
        self.app.push_screen(Options(self, self.scene))

    def action_help(self) -> None:
        from rlplay.tui.screens.help import Help

        self._pause_and_push(Help(self.KEYS, self.scene))
