"""The quiz: what each key does, and which panel goes where."""

from collections.abc import Iterable

from textual import events

from rlplay.core.errors import InputError, printable
from rlplay.course.questions.quiz import TOPICS, QuizSession, find_choice
from rlplay.tui.canvas import Canvas, Line
from rlplay.tui.keys import QUIT, Key, action_of
from rlplay.tui.panels.quiz import paint_figure, paint_given, paint_question
from rlplay.tui.screens.canvas_screen import CanvasScreen
from rlplay.tui.terminal import CanvasApp

LONGEST_ANSWER = 20
LARGEST = (120, 34)  # the questions are small, and more room would only spread them out
GIVEN_WIDTH = 33
# No letter but q is a command, because an arm's name may be typed.
COMMON_KEYS = (
    Key("↑↓", "topic", "", {"up": "topic(-1)", "down": "topic(1)"}),
    Key("esc", "back", "", {"escape": "dismiss"}),
    QUIT,
)


class Quiz(CanvasScreen[None]):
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
        self.typed = self.notice = ""
        self.menu = {"all": tuple(TOPICS)} | {name: (name,) for name in TOPICS}
        if self.quiz.topics not in self.menu.values():
            self.menu = {"mix": self.quiz.topics} | self.menu

    def footer_keys(self) -> tuple[Key, ...]:
        return self.KEYS_AFTER_ANSWER if self.quiz.verdict else self.KEYS

    def _paint_status(self, bar: Canvas) -> None:
        theme, quiz = bar.theme, self.quiz
        bar.write(0, 0, [("rlplay  ", theme.accent), "Quiz", (f" · seed {quiz.seed}", theme.dim)])
        score: Line = [("score ", theme.dim), f"{quiz.right} of {quiz.answered}"]
        bar.right(0, [*score, ("  streak ", theme.dim), str(quiz.streak)])

    def _paint_topics(self, bar: Canvas) -> None:
        theme, x = bar.theme, 0
        has_room = sum(len(name) + 2 for name in self.menu) <= bar.width
        for name, topics in self.menu.items():
            text = f" {name} " if has_room else f" {name}"
            bar.part(x, 0, len(text), 1).button(self._choose_topic, name)
            chosen = topics == self.quiz.topics
            x = bar.write(x, 0, [(f" {name} ", theme.badge) if chosen else (text, theme.dim)])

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
        else:
            self._paint_topics(bar)

    def _clicked(self, at: int) -> None:
        if (arms := self.quiz.question.choices) and not self.quiz.verdict:
            self.typed, self.notice = arms[at], ""

    def _type(self, text: str) -> None:
        if self.quiz.verdict:
            self.notice = "This question is over. Press enter for the next."
        elif len(text) > LONGEST_ANSWER:
            self.notice = "No answer is that long. Backspace erases."
        else:
            self.typed = text

    async def press(self, event: events.Key) -> None:
        self.notice = ""
        if action_of(event.key, self.KEYS):
            await super().press(event)
        elif event.key == "backspace" and (self.typed or self.quiz.verdict):
            self._type(self.typed[:-1])
        elif event.is_printable or self.quiz.verdict:
            self._type(self.typed + (event.character or ""))
        else:
            self.notice = "That key does nothing here. Type an answer; backspace erases."

    def on_paste(self, event: events.Paste) -> None:
        self.notice = ""
        self._type(self.typed + printable(event.text).strip())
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
        self.typed = ""

    def _choose_topic(self, name: str) -> None:
        self.quiz.choose_topics(self.menu[name])
        self.typed = ""

    def action_topic(self, step: int) -> None:
        at = list(self.menu.values()).index(self.quiz.topics)
        self._choose_topic(list(self.menu)[(at + step) % len(self.menu)])
