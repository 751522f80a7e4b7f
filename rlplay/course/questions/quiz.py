"""The quiz: which question comes next, whether an answer is right, and the result of a round."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from rlplay.core.errors import InputError, quote, unknown
from rlplay.core.numbers import read_number
from rlplay.core.options import hyphenated
from rlplay.core.rng import Rng, stream
from rlplay.course.chance import shuffled
from rlplay.course.questions import choices, logs, updates
from rlplay.course.questions.question import PRECISION, Question, agree
from rlplay.lab.settings import read_seed

ROUND_LENGTH = 10


class Topic(NamedTuple):
    title: str
    make: Callable[[Rng], Question | None]  # None if the draw would teach nothing
    lesson: str  # the name of the one that teaches it


TOPICS = {
    "bellman": Topic("Bellman backup", choices.bellman, "values"),
    "model": Topic("Model estimate", logs.model, "model"),
    "direct": Topic("Direct evaluation", logs.direct, "direct"),
    "td": Topic("TD update", updates.td, "td"),
    "q-learning": Topic("Q-learning update", updates.q_learning, "q-learning"),
    "sarsa": Topic("SARSA update", updates.sarsa, "cliff"),
    "exploratory": Topic("Exploratory Q update", updates.exploratory_q, "bonus"),
    "ucb": Topic("UCB's next arm", choices.ucb, "ucb"),
    "weights": Topic("Weight update", updates.weights, "features"),
}
# Mostly the agents' own names.
ALIASES = {
    "q": "q-learning",
    "exploratory-q": "exploratory",
    "model-based": "model",
    "linear-q": "weights",
    "value-iteration": "bellman",
}


def read_topics(given: Iterable[str]) -> tuple[str, ...]:
    """In the order of TOPICS, so that how they were listed does not change the questions."""
    words = (hyphenated(word) for text in given for word in text.split(","))
    names = [ALIASES.get(word, word) for word in words] or ["all"]
    for name in names:
        if name not in (*TOPICS, "all"):
            raise unknown("topic", name, [*TOPICS, "all"])
    return tuple(name for name in TOPICS if name in names or "all" in names)


def draw(seed: int, topics: Sequence[str], number: int) -> tuple[Topic, Question]:
    """Question `number`, from 1. Every topic comes once before any comes again."""
    round_number, index = divmod(number - 1, len(topics))
    name = shuffled(stream(seed, f"quiz round {round_number}"), topics)[index]
    rng = stream(seed, f"quiz {name} {number}")
    while True:
        question = TOPICS[name].make(rng)
        if question and (question.choices or abs(question.answer) >= 0.1):  # or guessing 0 works
            return TOPICS[name], question


def answer_form(question: Question) -> str:
    if question.choices:
        return "Type an arm's name, or its first letter."
    examples = "0.45, 9/20 or 45%" if question.is_chance else "-0.45 or -9/20"
    return f"Type a number {PRECISION}, such as {examples}."


def find_choice(question: Question, typed: str) -> int | None:
    word = typed.strip().lower().removeprefix("arm ").strip()
    matches = (a for a, arm in enumerate(question.choices) if arm.startswith(word))
    return next(matches, None) if word else None


def read_answer(question: Question, typed: str) -> float:
    """Raises an InputError for what is no answer at all."""
    text = typed.strip().removeprefix("=").strip()
    if not text:
        raise InputError("Type an answer first. Or tab skips, and ? shows the working.")
    if question.choices:
        if (arm := find_choice(question, text)) is None:
            raise InputError(f"Not counted: choose from {', '.join(question.choices)}.")
        return arm
    # No answer reaches 1,000, so a comma is a decimal one. 1 1/2 must not be read as 11/2.
    number = None if re.search(r"\d +\d", text) else read_number(text.replace(",", "."))
    if number is None:
        raise InputError(f"Not counted: {quote(text)} is not one number or fraction.")
    if question.is_chance and not 0 <= number <= 1:
        raise InputError("Not counted: a chance is from 0 to 1, or from 0% to 100%.")
    if "%" in text and not question.is_chance:
        raise InputError("Not counted: this is not a chance, so give it without %.")
    return number


def usual_form(question: Question, typed: str) -> str:
    """Answers that are marked alike get the same text, so that they can be counted together."""
    answer = read_answer(question, typed)
    known = (x for x in (question.answer, *question.wrong_answers.values()) if agree(answer, x))
    return question.show(next(known, answer))


class Verdict(NamedTuple):
    right: bool | None  # None if the working was asked for instead
    remark: str = ""


def mark(question: Question, answer: float) -> Verdict:
    if agree(answer, question.answer):
        return Verdict(True)
    for mistake, value in question.wrong_answers.items():
        if agree(answer, value):
            return Verdict(False, f"You get that answer if you {mistake}.")
    close = abs(answer - question.answer) < 0.0501
    return Verdict(
        False, f"Your answer is close, but it must be right {PRECISION}." if close else ""
    )


class QuizSession:
    """One person's quiz. Only an answer changes the score."""

    def __init__(self, seed: int | None = None, topics: Iterable[str] = ()) -> None:
        self.seed, self.topics = read_seed(seed), read_topics(topics)
        self.number = 0
        self.next_round()

    def next_round(self) -> None:
        self.right = self.answered = self.streak = 0
        self.missed = Counter[Topic]()  # wrong, skipped or shown
        self.round_is_over = False
        self._ask(self.number + 1)

    @property
    def number_in_round(self) -> int:
        return (self.number - 1) % ROUND_LENGTH + 1

    def _ask(self, number: int) -> None:
        self.number = number
        self.topic, self.question = draw(self.seed, self.topics, number)
        self.verdict: Verdict | None = None

    def answer(self, typed: str) -> None:
        self.verdict = mark(self.question, read_answer(self.question, typed))
        self.answered += 1
        self.right += bool(self.verdict.right)
        self.streak = self.streak + 1 if self.verdict.right else 0

    def give_up(self) -> None:
        self.verdict = Verdict(None)

    def next_question(self) -> None:
        if not (self.verdict and self.verdict.right):
            self.missed[self.topic] += 1
        if self.number_in_round == ROUND_LENGTH:
            self.round_is_over = True
        else:
            self._ask(self.number + 1)

    def choose_topics(self, topics: Iterable[str]) -> None:
        """A question whose working has been seen is not asked again."""
        self.topics = read_topics(topics)
        if self.verdict:
            self.next_question()
        else:
            self._ask(self.number)
