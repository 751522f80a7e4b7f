"""The list of lessons, and how far the student has come."""

from rlplay.core.errors import InputError
from rlplay.core.numbers import plural
from rlplay.course.lessons.lesson import LessonProgress, built_in_lessons, course_of
from rlplay.tui.canvas import Canvas
from rlplay.tui.panels.preview import paint_preview
from rlplay.tui.scene import Scene
from rlplay.tui.screens.chooser import UNSTORED, Chooser, chooser_keys
from rlplay.tui.screens.lesson import LessonScreen
from rlplay.tui.terminal import CanvasApp


class LessonList(Chooser[None]):
    HEADING = "Lessons"
    LIST_WIDTH = 36
    KEYS = chooser_keys("begin", "playground")

    def __init__(self, host: CanvasApp, begin: bool = False) -> None:
        """With `begin`, the lesson that was named opens at once."""
        chosen = host.student.lesson
        self._host, self._opens_at_once, self.lessons = host, begin and chosen, built_in_lessons()
        self._built_in = len(self.lessons)
        if chosen and chosen not in self.lessons:
            self.lessons.append(chosen)
        self._recall()
        unfinished = (at for at, record in enumerate(self.records) if not record.finished)
        names = [f"{number:>2} {lesson.title}" for number, lesson in enumerate(self.lessons, 1)]
        super().__init__(names, self.lessons.index(chosen) if chosen else next(unfinished, 0))
        self._scenes: dict[int, Scene | None] = {}

    def _recall(self) -> None:
        progress = self._host.student.progress
        self.records = [progress.recall(LessonProgress, lesson.name) for lesson in self.lessons]

    def on_mount(self) -> None:
        if self._opens_at_once:
            self.action_start()

    def mark(self, at: int) -> str:
        return "✓" if self.records[at].finished else "•" if self.records[at].page else ""

    def topic(self, at: int) -> str:
        return course_of(at + 1) if at < self._built_in else "Your own"

    def list_footer(self) -> str:
        return f"{sum(record.finished for record in self.records)} of {len(self.lessons)} done"

    def _status(self) -> str:
        record, pages = self.records[self.at], len(self.lessons[self.at].pages)
        right = f"{sum(record.predicted.values())} of {plural(len(record.predicted), 'prediction')}"
        if record.page:
            return f"You are on page {record.page + 1} of {pages}. Enter goes on from there."
        if record.finished:
            return f"Done, with {right} right." if record.predicted else "Done."
        return f"{plural(pages, 'page')}. Press enter to begin."

    def paint_page(self, canvas: Canvas) -> None:
        lesson = self.lessons[self.at]
        if self.at not in self._scenes:
            first_session = lesson.first_session()
            self._scenes[self.at] = Scene(first_session) if first_session else None
        scene = self._scenes[self.at]
        caption = scene.session.level.title if scene else ""
        paint_preview(canvas, lesson.title, lesson.about, self._status(), scene, caption)

    def action_start(self) -> None:
        try:
            self._host.push_screen(LessonScreen(self._host, self.lessons[self.at]), self._returned)
        except InputError as error:
            self.notice = str(error)

    def _returned(self, finished: bool | None) -> None:
        self._recall()
        if finished:
            self.notice = self._status()
            self.at = min(self.at + 1, len(self.lessons) - 1)
        if not self._host.student.progress.is_stored:
            self.notice = UNSTORED
