"""The editor: how work comes in from a run or from earlier, and goes out to a file or the run."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from weakref import WeakKeyDictionary

from rlplay.core.errors import InputError, printable
from rlplay.core.options import Values
from rlplay.core.world import Blueprint
from rlplay.editor.draft import blank, draft_of
from rlplay.editor.draft_file import level_text
from rlplay.editor.editing import Editing, read_path
from rlplay.editor.kept_drafts import KeptDraft, all_kept, restore
from rlplay.editor.move_run import moved_to, would_forget
from rlplay.lab.recent import is_own
from rlplay.lab.run import Run
from rlplay.lab.session import Session
from rlplay.tui.canvas import Line
from rlplay.tui.screens.confirm import Confirm
from rlplay.tui.screens.editor_dialogs import KeptChooser
from rlplay.tui.screens.editor_painting import PaintingScreen
from rlplay.tui.screens.help import Help
from rlplay.tui.screens.waiting import CANCELLED, ProgressScreen
from rlplay.tui.terminal import CanvasApp
from rlplay.tui.theme import Theme

KEEP_SECONDS = 2.0  # the most work that a power cut can take
NEWS_SECONDS = 0.25  # of the solver
COPY = "In the editor, c shows the level's text, to copy."
# So that undo and the file outlast a visit to the playground. With the level's options back then.
_left: WeakKeyDictionary[Blueprint, tuple[Editing, Values]] = WeakKeyDictionary()


def _restore(editing: Editing) -> str:
    try:
        restore(editing.kept_at)
    except InputError as error:
        return f"Unsaved work on {editing.title} could not be kept. {error}\n"
    return ""


class Editor(PaintingScreen):
    def __init__(self, host: CanvasApp, session: Session, editing: Editing | None = None) -> None:
        level, self.session = session.level, session
        draft = draft_of(level)
        self._played = draft or blank()
        if not editing and level.blueprint in _left:
            editing, before = _left[level.blueprint]
            since = {name: x for name, x in level.options.items() if draft and x != before[name]}
            editing.change(editing.draft.with_options(since))
        elif not editing:
            editing = Editing(draft, level.name, level.text) if draft else Editing(self._played)
        super().__init__(host, editing, session.seed)
        self.notice = "Move with the arrows and paint with space, or click and drag."
        if not draft:
            self.notice = "That world is not a grid, so here is a new one. esc goes back."
        elif isinstance(session, Run):
            self.place = divmod(session.s, draft.shape[1])

    def on_mount(self) -> None:
        self.set_interval(KEEP_SECONDS, self._keep_if_idle)
        self.set_interval(NEWS_SECONDS, self._show_progress)

    def _show_progress(self) -> None:
        if self.preview.solving:
            self.app.redraw()

    def _keep_if_idle(self) -> None:
        if not isinstance(self.app.screen, ProgressScreen):  # that work may be a save
            self._keep()

    def _open(self, editing: Editing) -> None:
        super()._open(editing)
        if editing.exit_message not in self._host.exit_hooks:
            self._host.exit_hooks += [partial(_restore, editing), editing.exit_message]
        self._look_for_kept()

    def _look_for_kept(self) -> dict[Path, KeptDraft]:
        found = {path: kept for path, kept in all_kept().items() if path != self.editing.kept_at}
        self._kept = [Editing.from_kept(*entry).title for entry in found.items()]
        return found

    def remarks(self, theme: Theme) -> list[Line]:
        session, remarks = self.session, list[Line]()
        if self._kept:
            more = f" and {len(self._kept) - 1} more" if len(self._kept) > 1 else ""
            offer = f"Unsaved work on {self._kept[0][:24]}{more} was kept: r takes it up."
            remarks.append([(offer, theme.accent)])
        if not session.world.map_shape:
            words = f"Change this grid, and esc plays it in place of {session.level.title[:24]}."
            remarks.append([(words, theme.dim)])
        elif would_forget(session, self.draft.shape, self.draft.options):
            remarks.append([("On this grid, the learner will have to start again.", theme.bad)])
        elif isinstance(session, Run) and session.steps:
            remarks.append([("Press esc, and the learner goes on with what it knows.", theme.dim)])
        else:
            remarks.append([("Press esc to play this grid, and E to come back.", theme.dim)])
        return remarks

    def _confirm(self, question: str, then: Callable[[], None]) -> None:
        self.app.push_screen(Confirm(self, question), lambda agreed: then() if agreed else None)

    def _keep(self) -> None:
        with suppress(InputError):  # it is tried again as the app ends, and told of then
            self.editing.keep()
            restore(self.editing.kept_at)

    def action_save(self) -> None:
        editing = self.editing
        if not editing.has_file:
            return self.action_save_as()
        try:
            loss = editing.loss_if_saved(editing.path)
        except InputError as error:
            return self.action_save_as(str(error))
        if loss:
            name = printable(editing.path.name)
            return self.action_save_as(f"{name} {loss}. To replace it anyway, type its name.")
        return self._save(editing.path)

    def action_save_as(self, why: str = "") -> None:
        path, about = self.editing.unused_path(), "A file in the current folder, or a path."
        try:
            self.editing.loss_if_saved(path)
        except InputError as error:
            why = f"{error} {COPY}"
        self._ask("Save as", why or about, str(path), read_path, self._save)

    def _save(self, path: Path, agreed: bool = False) -> None:
        def failed(why: str) -> None:
            self._keep()
            self.notice = f"Not saved. {why}" + ("" if self.preview.world.problem else f" {COPY}")

        try:
            loss = "" if agreed else self.editing.loss_if_saved(path)
        except InputError as error:
            return failed(str(error))
        if loss:
            return self._confirm(f"That file {loss}. Replace it?", partial(self._save, path, True))
        save = partial(self.editing.save, path, agreed)
        saved = f"Saved. To play it: rlplay play {printable(str(path))}"
        return self.run_with_progress("Saving", save, lambda _: self.tell(saved), failed)

    def action_recover(self) -> None:
        if found := self._look_for_kept():
            self.app.push_screen(KeptChooser(found, self.app.redraw_from_thread), self._take_up)
        else:
            self.notice = "No unsaved work from earlier is waiting."

    def _take_up(self, editing: Editing | None) -> None:
        if editing:
            self._keep()
            self._open(editing)
            self.notice = "This is the work as you left it. Press s to save it."
        self._look_for_kept()

    def action_help(self) -> None:
        self.app.push_screen(Help(self.KEYS, None))

    def action_escape(self) -> None:
        if self.pen:
            self.pen = None
        elif self.scene.zoom:
            self.scene.zoom = None
        else:
            self.run_with_progress("Comparing", self._is_as_played, self._go_back)

    def _is_as_played(self) -> bool:
        return self.draft is self._played or level_text(self.draft) == level_text(self._played)

    def _go_back(self, unchanged: bool) -> None:
        if unchanged:
            self._leave(None)
        elif (
            would_forget(self.session, self.draft.shape, self.draft.options)
            and not self.preview.world.problem
        ):
            choice = "Lose it?" if is_own(self.session) else "Start a new run?"
            self._confirm(f"What was learned does not fit this grid. {choice}", self._play)
        else:
            self._play()

    def _play(self) -> None:
        def failed(why: str) -> None:
            self.notice = why
            if why != CANCELLED:
                question = "This grid cannot be played yet. Go back to the old one?"
                self._confirm(question, partial(self._leave, None))

        def move_in() -> Session:
            self._host.recent.keep(self.session)  # first, since moving it changes it
            return moved_to(self.session, self.editing.level())

        self.run_with_progress("Building the world", move_in, self._leave, failed)

    def _leave(self, session: Session | None) -> None:
        level = (session or self.session).level
        _left[level.blueprint] = self.editing, level.options
        self._keep()
        self.dismiss(session)
