"""Shows one run or plan in panels, with the keys that change how it is shown."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

from textual.screen import Screen

from rlplay.core.board import Cell
from rlplay.core.errors import InputError
from rlplay.course.lessons.view_settings import ViewSettings
from rlplay.lab.run import Run
from rlplay.lab.session import Session
from rlplay.tui import hints, layout
from rlplay.tui.auto_pace import AutoPace
from rlplay.tui.canvas import Canvas
from rlplay.tui.keys import Key
from rlplay.tui.pacer import Pacer
from rlplay.tui.panels.bars import paint_options, paint_status
from rlplay.tui.panels.curve import measure_of, measures, paint_curve
from rlplay.tui.panels.game import paint_game
from rlplay.tui.panels.here import paint_here
from rlplay.tui.panels.last_step import paint_last_step_panel
from rlplay.tui.panels.learning import paint_learning
from rlplay.tui.panels.titles import paint_number
from rlplay.tui.panels.world import current_view, map_views, paint_map, paint_world
from rlplay.tui.scene import Clicks, Scene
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


class PanelsScreen(PacedScreen):
    def __init__(self, host: CanvasApp, session: Session, speed: float) -> None:
        super().__init__()
        self._host, self._canvas_size = host, layout.LEAST
        self._open(session, speed)

    def _open(self, session: Session, speed: float) -> None:
        clicks = Clicks(
            state=self.action_look,
            cell=self.action_point,
            view=self.action_show,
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
        notice = self.notice or hints.present_hint(scene)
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
        elif name == "story" and scene.game and scene.summarising and not needs_details:
            paint_game(canvas, scene, scene.game)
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

    def action_measure(self) -> None:
        scene = self.scene
        if self._require_learner("A planner has only the one curve."):
            names = measures(scene)
            scene.measure = names[(names.index(measure_of(scene)) + 1) % len(names)]

    def action_about(self) -> None:
        self.scene.describing = not self.scene.describing
        if "story" not in layout.arrange(self.scene, *self._canvas_size).panels:
            self.scene.describing, self.scene.zoom = True, "story"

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
        if not self.scene.can_inspect:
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
