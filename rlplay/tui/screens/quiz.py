"""The quiz: what each key does, and which panel goes where."""

from collections.abc import Iterable
from functools import partial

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
ALWAYS = (
    Key("↑↓", "topic", "", {"up": "topic(-1)", "down": "topic(1)"}),
    Key("esc", "back", "", {"escape": "dismiss"}),
    QUIT,
)


class Quiz(CanvasScreen[None]):
    KEYS = (
        Key("enter", "answer", "", {"enter": "enter"}),
        Key("?", "show the working", "", {"question_mark": "working"}),
        Key("tab", "skip", "", {"tab": "next"}),
        *ALWAYS,
    )
    ANSWERED = (Key("enter", "next question", "", {}), *ALWAYS)

    def __init__(
        self, host: CanvasApp, seed: int | None = None, topics: Iterable[str] = ()
    ) -> None:
        super().__init__()
        self.quiz_session = QuizSession(seed, topics)
        self.typed = self.notice = ""
        self.menu = {"all": tuple(TOPICS)} | {name: (name,) for name in TOPICS}
        if self.quiz_session.topics not in self.menu.values():
            self.menu = {"mix": self.quiz_session.topics} | self.menu

    def footer_keys(self) -> tuple[Key, ...]:
        return self.ANSWERED if self.quiz_session.verdict else self.KEYS

    def _paint_status(self, bar: Canvas) -> None:
        theme, quiz_session = bar.theme, self.quiz_session
        bar.write(
            0, 0, [("rlplay  ", theme.accent), "Quiz", (f" · seed {quiz_session.seed}", theme.dim)]
        )
        score: Line = [("score ", theme.dim), f"{quiz_session.right} of {quiz_session.answered}"]
        bar.right(0, [*score, ("  streak ", theme.dim), str(quiz_session.streak)])

    def _paint_topics(self, bar: Canvas) -> None:
        theme, x = bar.theme, 0
        roomy = sum(len(name) + 2 for name in self.menu) <= bar.width
        for name, topics in self.menu.items():
            text = f" {name} " if roomy else f" {name}"
            bar.part(x, 0, len(text), 1).on_click(partial(self._study, name))
            if topics == self.quiz_session.topics:
                x = bar.write(x, 0, [(f" {name} ", theme.badge)])
            else:
                x = bar.write(x, 0, [(text, theme.dim)])

    def paint(self, canvas: Canvas) -> None:
        quiz_session, question = self.quiz_session, self.quiz_session.question
        self._paint_status(canvas.part(1, 0, canvas.width - 2, 1))
        area = canvas.part(0, 1, canvas.width, canvas.height - 3)
        area = area.inset(
            max(0, area.width - LARGEST[0]) // 2, max(0, area.height - LARGEST[1]) // 2
        )
        low, side = min(13, area.height * 3 // 7), max(GIVEN_WIDTH, area.width // 3)
        tall, wide = area.height - low, area.width - side
        figure, arm = question.before, find_choice(question, self.typed)
        if quiz_session.verdict:
            figure, arm = question.after, int(question.answer) if question.choices else None
        paint_figure(area.part(0, 0, wide, tall), figure, arm, self._clicked)
        paint_given(area.part(wide, 0, side, tall), question)
        paint_question(area.part(0, tall, area.width, low), quiz_session, self.typed)
        bar = canvas.part(0, canvas.height - 2, canvas.width, 1)
        if self.notice:
            bar.inset(1).paragraph(0, [(self.notice, canvas.theme.accent)])
        else:
            self._paint_topics(bar)

    def _clicked(self, action: str, at: int) -> None:
        if (arms := self.quiz_session.question.choices) and not self.quiz_session.verdict:
            self.typed, self.notice = arms[at], ""

    def _type(self, text: str) -> None:
        if self.quiz_session.verdict:
            self.notice = "This question is over. Press enter for the next."
        elif len(text) > LONGEST_ANSWER:
            self.notice = "No answer is that long. Backspace erases."
        else:
            self.typed = text

    async def press(self, event: events.Key) -> None:
        self.notice = ""
        if action_of(event.key, self.KEYS):
            await super().press(event)
        elif event.key == "backspace" and (self.typed or self.quiz_session.verdict):
            self._type(self.typed[:-1])
        elif event.is_printable or self.quiz_session.verdict:
            self._type(self.typed + (event.character or ""))
        else:
            self.notice = "That key does nothing here. Type an answer; backspace erases."

    def on_paste(self, event: events.Paste) -> None:
        self.notice = ""
        self._type(self.typed + printable(event.text).strip())
        self.app.redraw()

    def action_enter(self) -> None:
        if self.quiz_session.verdict:
            self.action_next()
            return
        try:
            self.quiz_session.answer(self.typed)
        except InputError as error:
            self.notice = str(error)

    def action_working(self) -> None:
        if self.quiz_session.verdict:
            self.notice = "That is all the working. Press enter for the next question."
        else:
            self.quiz_session.give_up()

    def action_next(self) -> None:
        self.quiz_session.next_question()
        self.typed = ""

    def _study(self, name: str, *click: int) -> None:
        self.quiz_session.choose_topics(self.menu[name])
        self.typed = ""

    def action_topic(self, step: int) -> None:
        at = list(self.menu.values()).index(self.quiz_session.topics)
        self._study(list(self.menu)[(at + step) % len(self.menu)])
