"""The half of the editor that changes the grid: cursor, brushes, mouse and undo."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

from textual import events

from rlplay.core.errors import InputError
from rlplay.core.options import describe
from rlplay.core.world import OFFSETS
from rlplay.editor.brushes import AMOUNTS, SIDES, Brush, brushes_for, line
from rlplay.editor.draft import ANYWHERE, OPTIONS, Draft, read_size
from rlplay.editor.draft_file import level_text
from rlplay.editor.editing import Editing
from rlplay.editor.preview import DraftPreview
from rlplay.editor.toml_text import number_text
from rlplay.lab.session import Session
from rlplay.lab.settings import read_count
from rlplay.tui import keys, layout
from rlplay.tui.canvas import Canvas, Line
from rlplay.tui.panels import editor as panel
from rlplay.tui.scene import Clicks, Scene
from rlplay.tui.screens.base import CanvasScreen
from rlplay.tui.screens.editor_dialogs import LevelOptions, Listing, Prompt
from rlplay.tui.screens.editor_keys import EDITOR
from rlplay.tui.screens.waiting import WorkingScreen
from rlplay.tui.terminal import CanvasApp
from rlplay.tui.theme import Theme

T = TypeVar("T")
RIGHT_BUTTON = 3
LEAST_FILE_HEIGHT = 7


class PaintingScreen(WorkingScreen[Session | None], CanvasScreen[Session | None]):
    KEYS = EDITOR
    UNKNOWN_KEY_NOTICE = keys.SEE_HELP

    def __init__(self, host: CanvasApp, editing: Editing, seed: int) -> None:
        super().__init__()
        self._host, self.seed = host, seed
        self._open(editing)

    def _open(self, editing: Editing) -> None:
        self.editing, self.preview = editing, DraftPreview(editing, self._host.redraw_from_thread)
        self.scene = Scene(
            self.preview, view="values", cursor=0, clicks=Clicks(cell=self.action_point)
        )
        self.brushes, self.held = brushes_for(editing.draft), 1
        self.place = (0, 0)
        self.pen: object = None  # while it is down, this stands for the stroke
        self._drag: list[int] | None = None  # the cells that the mouse has pointed at
        self._erasing = self._dragged = False

    @property
    def draft(self) -> Draft:
        return self.editing.draft

    @property
    def cell(self) -> int:
        """The cursor's, which stays on the grid when that shrinks."""
        (row, column), (rows, columns) = self.place, self.draft.shape
        return min(row, rows - 1) * columns + min(column, columns - 1)

    def remarks(self, theme: Theme) -> list[Line]:
        return []

    def paint(self, canvas: Canvas) -> None:
        theme, scene, preview = canvas.theme, self.scene, self.preview
        scene.cursor = self.cell
        panels, (palette, note), _ = layout.arrange(scene, canvas.width, canvas.height)
        world = panels["world"]
        if note.x >= world.width:  # nothing stands under it
            world = world._replace(height=note.y + note.height - world.y)
        panel.paint_heading(canvas.part(1, 0, canvas.width - 2, 1), preview)
        panel.paint_grid(canvas.part(*world), scene, preview)
        if not scene.zoom:
            pen = self.pen is not None
            side, tall = canvas.part(*palette), len(self.brushes) + panel.PALETTE_EXTRA
            if side.height >= tall + LEAST_FILE_HEIGHT:
                panel.paint_file(side.part(0, tall, side.width, side.height), self, preview)
                side = side.part(0, 0, side.width, tall)
            panel.paint_palette(side, self, preview, self.brushes, self.held, pen)
            panel.paint_note(canvas.part(*note), preview, self.cell, self.remarks(theme))
        bar = canvas.part(1, canvas.height - 2, canvas.width - 2, 1)
        if bar.measure(self.notice) > bar.width:
            (box := canvas.part(*note)).fill(theme.paper)
            box.frame((), ink=theme.accent).inset(1).paragraph(0, [(self.notice, theme.accent)])
        elif notice := self.notice or (preview.answer.problem if scene.zoom else ""):
            bar.paragraph(0, [(notice, theme.accent)])
            return
        values = self.draft.options
        shown = [o for o in OPTIONS if o.name == "gamma" or values[o.name] != o.default]
        anywhere = ", start anywhere" if self.draft.starts_anywhere else ""
        bar.paragraph(0, [("o ", theme.accent), describe(shown, values), anywhere])
        bar.button(self.action_options)

    def footer_keys(self) -> tuple[keys.Key, ...]:
        escape = "lift the pen" if self.pen else "back" if self.scene.zoom else "play"
        words = {"space": f"paint {self.brushes[self.held].name[:5]}", "esc": escape}
        return tuple(key._replace(word=words.get(key.shown, key.word)) for key in self.KEYS)

    @property
    def large(self) -> bool:
        return self.scene.large

    @contextmanager
    def _telling(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.notice = str(error)

    def _ask(
        self,
        title: str,
        about: str,
        text: str,
        read: Callable[[str], T],
        then: Callable[[T], object],
    ) -> None:
        def answered(answer: T | None) -> None:
            if answer is not None:
                then(answer)

        self.app.push_screen(Prompt(self, title, about, text, read), answered)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._drag, self._erasing, self.notice = [], event.button == RIGHT_BUTTON, ""
        self.on_mouse_move(event)

    def on_mouse_move(self, event: events.MouseEvent) -> None:
        if self._drag is not None and event.button:
            self.backdrop.canvas.click(event.screen_x, event.screen_y, dragging=True)
            self.app.redraw()

    def on_mouse_up(self) -> None:
        if self._drag:  # only now, or a large map would scroll under the mouse
            self.place = divmod(self._drag[-1], self.draft.shape[1])
        self._drag, self._dragged = None, bool(self._drag)
        self.app.redraw()

    def on_click(self, event: events.Click) -> None:
        if self._dragged:
            event.prevent_default()

    def action_point(self, cell: int) -> None:
        brush, drag = self.brushes[self.held], self._drag
        if drag is not None and cell not in drag[-1:] and cell < self.draft.cells.size:
            drag.append(cell)
            cells = line(drag[-2:][0], cell, self.draft.shape[1])
            self._stroke(brush.eraser if self._erasing else brush, cells, drag)

    def _stroke(self, brush: Brush, cells: list[int], stroke: object = None) -> None:
        start = self.draft.start
        if not self.editing.change(brush.stroke(self.draft, cells), stroke) and stroke is None:
            self.notice = (
                f"{self.preview.world.name(cells[0])} is like that already: {brush.words}."
            )
            if brush.side and brush.amount and brush.eraser.stroke(self.draft, cells) is self.draft:
                self.notice = "This side is the edge of the grid, which stops every move already."
        elif start != self.draft.start:
            self.notice = "Episodes now begin on the painted starts."

    def action_arrow(self, direction: int) -> None:
        (rows, columns), (down, right) = self.draft.shape, OFFSETS[direction]
        row, column = divmod(self.cell, columns)
        if not (0 <= row + down < rows and 0 <= column + right < columns):
            self.notice = "This is the edge. ] adds a column at the right, and } a row below."
            return
        self.place = row + down, column + right
        if self.pen:
            self._stroke(self.brushes[self.held], [self.cell], self.pen)

    def action_dab(self) -> None:
        self._stroke(self.brushes[self.held], [self.cell])

    def action_erase(self) -> None:
        self._stroke(self.brushes[self.held].eraser, [self.cell])

    def action_side(self, name: str) -> None:
        """Adds that wall of the cursor's cell, or removes it."""
        wall = (*divmod(self.cell, self.draft.shape[1]), SIDES[name])
        self._stroke(Brush(name, wall not in self.draft.inner_walls), [self.cell])

    def action_pen(self) -> None:
        self.pen = None if self.pen else object()
        if self.pen:
            self._stroke(self.brushes[self.held], [self.cell], self.pen)

    def action_brush(self, at: int) -> None:
        if at >= len(self.brushes):
            self.notice = "There is no such brush. A level's own [tiles] add more."
        elif at == self.held and self.brushes[at].has_amount:
            self.action_amount()
        else:
            self.held = at
            self.notice = "Press space to paint at the cursor, or click or drag on the grid."

    def action_next_brush(self, step: int) -> None:
        self.action_brush((self.held + step) % len(self.brushes))

    def action_amount(self, sign: str = "") -> None:
        brush = self.brushes[self.held]
        if not brush.has_amount:
            self.notice = "Only the exit, the cliff and the wind have a number. Press 4, 5 or 6."
            return

        def take(changed: Brush) -> None:
            self.brushes[self.held] = changed
            self.notice = f"Now press space, or click, to paint: {changed.words}."

        about, text = AMOUNTS[brush.name].about, sign or number_text(brush.amount)
        self._ask(f"The {brush.name} brush", about, text, brush.set_to, take)

    def action_undo(self) -> None:
        with self._telling():
            self.editing.undo()

    def action_redo(self) -> None:
        with self._telling():
            self.editing.redo()

    def _resized(self, rows: int, columns: int) -> Draft:
        draft, most = self.draft.resized(rows, columns), self.app.student.most_cells
        if rows * columns > most:
            raise InputError(f"In a class, a grid has up to {most:,} cells, as in 250x250.")
        return draft

    def action_grow(self, down: int, right: int) -> None:
        rows, columns = self.draft.shape
        with self._telling():
            self.editing.change(self._resized(rows + down, columns + right))

    def action_size(self) -> None:
        def read(text: str) -> Draft:
            return self._resized(*read_size(text))

        about = "Columns by rows. The grid grows or shrinks at the right and the bottom."
        self._ask("Size", about, "{1}x{0}".format(*self.draft.shape), read, self.editing.change)

    def action_maze(self, seed: int | None = None) -> None:
        def lay(maze: Draft) -> None:
            self.editing.change(maze)
            self.notice = f"The maze of seed {self.seed}. m carves another, and u undoes it."

        self.seed = self.seed + 1 if seed is None else seed
        self.run_with_progress("Carving", partial(self.draft.with_maze, self.seed), lay)

    def action_seeded_maze(self) -> None:
        def read(text: str) -> int:
            return read_count("The seed", int(text) if text.isdecimal() else text)

        about = "The same seed and size always give the same maze."
        self._ask("Seed", about, str(self.seed), read, self.action_maze)

    def action_anywhere(self) -> None:
        anywhere = not self.draft.starts_anywhere
        self.editing.change(self.draft.with_start(ANYWHERE if anywhere else None))
        where = "any floor cell. Press a to go back" if anywhere else "the painted starts"
        self.notice = f"Episodes now begin on {where}."

    def action_title(self) -> None:
        about = "It stands at the top of the screen."
        self._ask("Title", about, self.editing.title, self.draft.with_title, self.editing.change)

    def action_text(self) -> None:
        write = partial(level_text, self.draft.narrow())
        self.run_with_progress("Writing", write, lambda text: self.app.push_screen(Listing(text)))

    def action_options(self) -> None:
        self.app.push_screen(LevelOptions(self, self.scene))

    def action_view(self) -> None:
        names = list(panel.VIEWS)
        self.scene.view = names[(names.index(self.scene.view or names[0]) + 1) % len(names)]

    def action_zoom(self) -> None:
        self.scene.zoom = None if self.scene.zoom else "world"
