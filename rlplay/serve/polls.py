"""A question that the lecturer has put to the class, and the answers so far."""

from collections import Counter
from collections.abc import Callable, Hashable
from functools import partial

from rlplay.core.errors import InputError, quote
from rlplay.lab.run import Run
from rlplay.serve.record import ClassRecord
from rlplay.tui.class_question import ClassQuestion

ARROWS, DIGITS = "↑→↓←", "123456789"


class Poll:
    def __init__(self, number: int, question: ClassQuestion) -> None:
        self.number, self.question = number, question
        self.answers: dict[int, str] = {}  # by player
        self.is_open = True

    @property
    def counts(self) -> Counter[str]:
        return Counter(self.answers.values())

    @property
    def winner(self) -> str | None:
        """Of equally common answers, the one that came first."""
        return next((answer for answer, _ in self.counts.most_common(1)), None)


class Polls:
    def __init__(self, record: ClassRecord) -> None:
        self.current: Poll | None = None
        self.on_answer: Callable[[], object] = lambda: None
        self._record = record
        self._asked: dict[Hashable, Poll] = {}

    def turn_to(self, question: ClassQuestion | None) -> None:
        """A poll closes when its question has gone, since its answer may then be seen."""
        poll = self._asked.get(question.identity) if question else None
        if question and poll:
            poll.question = question
        elif question and question.is_shown:
            poll = self._asked[question.identity] = Poll(len(self._asked) + 1, question)
        if self.current and self.current is not poll:
            self.current.is_open = False
        self.current = poll

    def answer(self, player: int, answer: str) -> None:
        poll = self.current
        if poll and poll.is_open and player not in poll.answers:
            poll.answers[player], solution = answer, poll.question.solution
            is_right = None if solution is None else answer == solution
            self._record.answered(player, poll.number, poll.question.text, answer, is_right)
            self.on_answer()


def _action_named(names: list[str], typed: str) -> str:
    for name in names:
        if name.casefold() == typed.strip().casefold():
            return name
    raise InputError(f"{quote(typed)} is not a move here. They go from {names[0]} to {names[-1]}.")


def which_move(run: Run, take: Callable[[int], object]) -> ClassQuestion:
    world, s = run.world, run.s
    names = list(world.actions(s))
    directions = [world.direction(s, a) for a in range(len(names))]
    digits = iter(DIGITS)
    keys = [next(digits, "") if d is None else ARROWS[d] for d in directions]
    return ClassQuestion(
        object(),
        f"Which move next, at step {run.steps} of {run.level.title}?",
        dict(zip(keys, names, strict=True)) if all(keys) else {},
        lambda name: name and take(names.index(name)),
        read=partial(_action_named, names),
    )
