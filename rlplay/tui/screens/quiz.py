"""The quiz: what each key does, and which panel goes where."""

from collections.abc import Iterable, Iterator
from functools import partial

from textual import events
from textual.containers import Vertical
from textual.widget import Widget
from textual.widgets import Tab, Tabs

from rlplay.core.errors import InputError
from rlplay.course.lessons.lesson import built_in_lessons
from rlplay.course.questions.quiz import ROUND_LENGTH, TOPICS, QuizSession, find_choice, usual_form
from rlplay.tui.canvas import Canvas, Line, Rect
from rlplay.tui.class_question import ClassQuestion
from rlplay.tui.keys import QUIT, Key
from rlplay.tui.panels.quiz import paint_figure, paint_given, paint_question
from rlplay.tui.screens.base import AppScreen, Dialog
from rlplay.tui.terminal import CanvasApp
from rlplay.tui.widgets import CanvasView, Text, TextField, place

LONGEST_ANSWER = 20
LARGEST = (120, 34)  # the questions are small, and more room would only spread them out
GIVEN_WIDTH = 33
# No letter but q is a command, because an arm's name may be typed.
COMMON_KEYS = (
    Key("↑↓", "topic", "", {"down": "topic(1)", "up": "topic(-1)"}),
    Key("esc", "back", "", {"escape": "dismiss"}),
    QUIT,
)


class _AnswerField(TextField):
    def check_consume_key(self, key: str, character: str | None) -> bool:
        return key not in ("q", "question_mark") and super().check_consume_key(key, character)


class RoundResult(Dialog[bool]):
    """Its answer is whether to play another round."""

    KEYS = (
        Key("enter", "another round", "", {"enter": "dismiss(True)"}),
        Key("esc", "leave the quiz", "", {"escape": "dismiss(False)"}),
        QUIT,
    )

    def __init__(self, behind: "Quiz") -> None:
        super().__init__(behind)
        self.quiz = behind.quiz

    def widgets(self) -> Iterator[Widget]:
        lessons = {x.name: f"lesson {n}, {x.title}" for n, x in enumerate(built_in_lessons(), 1)}
        missed = self.quiz.missed.most_common()
        rows = (f"  {x.title:<20}  {count:>2} missed   {lessons[x.lesson]}" for x, count in missed)
        advice = "\n".join(
            ["What to revise:", *rows, "", "To open the lessons, press esc and then L."]
        )
        yield Vertical(
            Text(f"You got {self.quiz.right} of {ROUND_LENGTH} right.\n", classes="notice"),
            Text(advice if missed else "There is nothing to revise.", markup=False),
            Text("Press enter for another round."),
            classes="dialog",
        )


class Quiz(AppScreen[None]):
    AUTO_FOCUS = "TextField"
    KEYS = (
        Key("enter", "answer", "", {"enter": "enter"}),
        Key("?", "show the working", "", {"question_mark": "working"}),
        Key("tab", "skip", "", {"tab": "next"}),
        *COMMON_KEYS,
    )
    KEYS_AFTER_ANSWER = (Key("enter", "next question", "", {}), *COMMON_KEYS)

    def __init__(
        self, host: CanvasApp, seed: int | None = None, topics: Iterable[str] = ()
    ) -> None:
        super().__init__()
        self.quiz = QuizSession(seed, topics)
        self.typed, self._shows_seed = "", not host.IS_FOLLOWED  # the seed gives the answers
        self.menu = {"all": tuple(TOPICS)} | {name: (name,) for name in TOPICS}
        if self.quiz.topics not in self.menu.values():
            self.menu = {"mix": self.quiz.topics} | self.menu

    def _type(self, text: str) -> None:
        self.typed, self.notice = text, ""
        if self.is_mounted:
            self.field.value, self.field.cursor_position = text, len(text)

    def on_input_changed(self) -> None:
        self.typed = self.field.value

    def widgets(self) -> Iterator[Widget]:
        self.backdrop = CanvasView(self.paint, id="backdrop")
        self.field = _AnswerField(max_length=LONGEST_ANSWER, classes="placed")
        tabs = (Tab(name, id=name) for name in self.menu)
        self.tabs = Tabs(*tabs, active=self._topic_name, classes="placed")
        self.tabs.can_focus = False
        yield from (self.backdrop, self.field, self.tabs)

    @property
    def _topic_name(self) -> str:
        return next(name for name, x in self.menu.items() if x == self.quiz.topics)

    def after_input(self) -> None:
        """Now, and not at the next frame, since more keys may have been typed already."""
        self.field.display = is_open = not self.quiz.verdict
        self.set_focus(self.field if is_open else None)

    def update_widgets(self) -> None:
        canvas, self.tabs.display = self.backdrop.canvas, not self.notice
        self.after_input()
        if canvas.field:
            place(self.field, canvas.field)
        place(self.tabs, Rect(0, canvas.height - 2, canvas.width, 1))

    def footer_keys(self) -> tuple[Key, ...]:
        return self.KEYS_AFTER_ANSWER if self.quiz.verdict else self.KEYS

    def class_question(self) -> ClassQuestion | None:
        quiz, question = self.quiz, self.quiz.question
        if quiz.verdict or quiz.round_is_over:
            return None

        def go_on(answer: str | None) -> None:
            self._type(answer or "")
            self.action_enter() if answer else quiz.give_up()

        identity = quiz.seed, quiz.topics, quiz.number
        read = partial(usual_form, question)
        return ClassQuestion(identity, question.ask, {}, go_on, question.solution, read)

    def _paint_status(self, bar: Canvas) -> None:
        theme, quiz = bar.theme, self.quiz
        seed = f" · seed {quiz.seed}" if self._shows_seed else ""
        bar.write(0, 0, [("rlplay  ", theme.accent), "Quiz", (seed, theme.dim)])
        score: Line = [("score ", theme.dim), f"{quiz.right} of {quiz.answered}"]
        bar.right(0, [*score, ("  streak ", theme.dim), str(quiz.streak)])

    def paint(self, canvas: Canvas) -> None:
        quiz, question = self.quiz, self.quiz.question
        self._paint_status(canvas.bar(0))
        area = canvas.part(0, 1, canvas.width, canvas.height - 3)
        spare_width, spare_height = area.width - LARGEST[0], area.height - LARGEST[1]
        area = area.inset(max(0, spare_width) // 2, max(0, spare_height) // 2)
        question_height = min(13, area.height * 3 // 7)
        given_width = max(GIVEN_WIDTH, area.width // 3)
        width, height = area.width - given_width, area.height - question_height  # of the figure
        figure, arm = question.before, find_choice(question, self.typed)
        if quiz.verdict:
            figure, arm = question.after, int(question.answer) if question.choices else None
        paint_figure(area.part(0, 0, width, height), figure, arm, self._clicked)
        paint_given(area.part(width, 0, given_width, height), question)
        paint_question(area.part(0, height, area.width, question_height), quiz, self.typed)
        bar = canvas.part(0, canvas.height - 2, canvas.width, 1)
        if self.notice:
            bar.inset(1).paragraph(0, [(self.notice, canvas.theme.accent)])

    def _clicked(self, at: int) -> None:
        if (arms := self.quiz.question.choices) and not self.quiz.verdict:
            self._type(arms[at])

    def on_key(self, event: events.Key) -> None:
        if self.quiz.verdict and event.is_printable:
            self.notice = "This question is over. Press enter for the next."

    def on_tabs_tab_activated(self, event: Tabs.TabActivated) -> None:
        if event.tabs.active == event.tab.id != self._topic_name:
            self._choose_topic(event.tabs.active)
            self.app.redraw()

    def action_enter(self) -> None:
        if self.quiz.verdict:
            self.action_next()
            return
        try:
            self.quiz.answer(self.typed)
        except InputError as error:
            self.notice = str(error)

    def action_working(self) -> None:
        if self.quiz.verdict:
            self.notice = "That is all the working. Press enter for the next question."
        else:
            self.quiz.give_up()

    def action_next(self) -> None:
        self.quiz.next_question()
        self._show_next()

    def _show_next(self) -> None:
        if self.quiz.round_is_over:
            self.app.push_screen(RoundResult(self), self._after_round)
        else:
            self._type("")

    def _after_round(self, again: bool | None) -> None:
        if again:
            self.quiz.next_round()
            self._type("")
        else:
            self.dismiss()

    def _choose_topic(self, name: str) -> None:
        self.quiz.choose_topics(self.menu[name])
        self._show_next()
        self.tabs.active = name

    def action_topic(self, step: int) -> None:
        at = list(self.menu.values()).index(self.quiz.topics)
        self._choose_topic(list(self.menu)[(at + step) % len(self.menu)])
