"""A lesson as its file gives it: pages that say, ask, let the student try, and explain."""

import os
import re
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from importlib import resources
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from rlplay.core.errors import InputError, printable, quote, unknown, within
from rlplay.course.lessons.actions import (
    MOST_STEPS,
    LessonAction,
    Subject,
    read_action,
    sessions_of,
)
from rlplay.course.progress import Record
from rlplay.experiments.race import Race
from rlplay.lab.catalogue import built_in_names, load
from rlplay.lab.files import read_text
from rlplay.lab.fitting import Fit
from rlplay.lab.gym_level import refuse_import
from rlplay.lab.level import Level
from rlplay.lab.level_file import read_level
from rlplay.lab.session import Session, start
from rlplay.lab.toml_file import convert, read_toml, respell

MOST_MEGABYTES, MOST_PAGES = 1, 200
MOST_STATES = 3_000_000  # added up over the pages that start a new run
LETTERS = "abcde"
FITTING = "fit"  # in place of a level
LECTURE_LESSONS = 21  # the second course begins after these
CLAIM = re.compile(r"\{([^{}|]*)\|([^{}]*)\}")  # {what the student reads|what must be true}
Panel = Literal["story", "here", "curve"]


class Page(msgspec.Struct):
    say: str
    level: str | None = None
    agent: str | list[str] | None = None
    seed: Annotated[int, msgspec.Meta(ge=0)] | None = None
    options: dict[str, Any] = {}
    panels: list[Panel] = msgspec.field(default_factory=lambda: ["story"])
    speed: Annotated[float, msgspec.Meta(ge=0.01)] | None = None
    first: list[str] = []
    ask: str = ""
    choices: Annotated[list[str | int | float], msgspec.Meta(max_length=len(LETTERS))] = []
    answer: str = ""  # the right choice's letter
    do: list[str] = []
    then: str = ""

    @property
    def lettered(self) -> dict[str, str]:
        return dict(zip(LETTERS, map(str, self.choices), strict=False))

    @property
    def sets_up(self) -> bool:
        """Whether it starts a new run. Otherwise it continues from where the page before ended."""
        return bool(self.options) or (self.level, self.agent, self.seed) != (None, None, None)

    @property
    def first_actions(self) -> list[LessonAction]:
        return list(map(read_action, self.first))

    @property
    def actions(self) -> list[LessonAction]:
        return list(map(read_action, self.do))


class LessonFile(msgspec.Struct):
    page: list[dict[str, Any]]
    title: str = ""
    about: str = ""


class LessonProgress(Record):
    file_prefix = "studied"
    page: Annotated[int, msgspec.Meta(ge=0)] = 0  # where to continue
    finished: bool = False
    predicted: dict[int, bool] = {}  # by page: whether the prediction was right


@dataclass(frozen=True)
class Lesson:
    name: str  # a built-in's name, or a whole path
    title: str
    about: str
    pages: tuple[Page, ...]
    _levels: dict[str, Level] = field(default_factory=dict, compare=False)

    def _latest(self, key: str, at: int) -> Any:
        given = (getattr(page, key) for page in self.pages[at::-1])
        return next((value for value in given if value is not None), None)

    def _level(self, source: str) -> Level:
        """Read once, since a guest can open no file. Its description would give away answers."""
        if source not in self._levels:
            named = source.lower() in built_in_names() or source.lower().startswith("gym:")
            path = Path(self.name).parent / source
            if "\n" in source:
                level = read_level(source, "lesson", self.title)
            elif not named and path.exists() and not path.is_file():  # a pipe may never end
                raise InputError(f"The level {quote(source)} is not an ordinary file.")
            elif named or path.suffix or os.path.lexists(path):
                refuse_import(source)
                level = load(source if named else path)
            else:
                raise unknown("level", source, built_in_names())
            self._levels[source] = replace(level, about="")
        return self._levels[source]

    def set_up(self, at: int) -> Subject:
        """A new run. A page that names no level or seed has the last that was named."""
        page = self.pages[at]
        source, seed = self._latest("level", at), self._latest("seed", at) or 0
        if source == FITTING:
            return Fit(seed)
        level, agent = self._level(source), page.agent if page.level else self._latest("agent", at)
        if isinstance(agent, list):
            return Race(level, agent, seed, **page.options)
        return start(level, agent, seed, page.options)

    def first_session(self) -> Session | None:
        """Its first world, as it stands before anything has happened."""
        for at, page in enumerate(self.pages):
            if page.level not in (None, FITTING):
                return sessions_of(self.set_up(at))[0]
        return None


def on_page(at: int) -> AbstractContextManager[None]:
    return within(f"Page {at + 1}")


def _read_page(table: dict[str, Any]) -> Page:
    table = respell(table, Page.__struct_fields__)
    page = convert({**table, "answer": str(table.get("answer", ""))}, Page)
    page.answer = page.answer.strip().lower()
    if (page.ask or page.choices or page.answer) and not (
        page.ask and len(page.choices) > 1 and page.answer in page.lettered
    ):
        raise InputError('A prediction needs ask, 2 to 5 choices, and a letter: answer = "b".')
    return page


def read_lesson(text: str, name: str) -> Lesson:
    file = convert(respell(read_toml(text), LessonFile.__struct_fields__), LessonFile)
    if len(file.page) > MOST_PAGES:
        raise InputError(f"A lesson may have up to {MOST_PAGES} pages. Split it in two.")
    pages, length = [], 0
    for at, table in enumerate(file.page):
        with on_page(at):
            page = _read_page(table)
            pages.append(page)
            actions = page.first_actions + page.actions
            length += sum(x.amount for x in actions if x.verb in ("steps", "episodes"))
            if length > MOST_STEPS:
                raise InputError(f"A lesson may run {MOST_STEPS:,} steps and episodes in all.")
    if not pages or not pages[0].level:
        raise InputError('The first [[page]] needs a level, as in level = "book".')
    title, about = (" ".join(printable(words).split()) for words in (file.title, file.about))
    return Lesson(name, title or printable(Path(name).stem), about, tuple(pages))


def built_in_lessons() -> list[Lesson]:
    """In the order of the course, which their files' numbers give."""
    files = sorted(resources.files("rlplay.course.syllabus").iterdir(), key=lambda file: file.name)
    return [
        read_lesson(file.read_text("utf-8"), file.name[3:].removesuffix(".toml"))
        for file in files
        if file.name.endswith(".toml")
    ]


def course_of(number: int) -> str:
    """Of a built-in lesson, counted from 1."""
    return "The lectures" if number <= LECTURE_LESSONS else "The textbook's examples"


def find_lesson(source: str) -> Lesson:
    """By name, by number or by path."""
    lessons, path = built_in_lessons(), Path(source)
    for number, lesson in enumerate(lessons, 1):
        if source.lower().replace("_", "-").lstrip("0") in (lesson.name, str(number)):
            return lesson
    if len(path.parts) <= 1 and not path.suffix and len(path.name) < 200 and not path.exists():
        raise unknown("lesson or file", source, (lesson.name for lesson in lessons))
    with within(source):
        lesson = read_lesson(read_text(path, MOST_MEGABYTES), str(path.resolve()))
        states = 0
        for at in (at for at, page in enumerate(lesson.pages) if page.sets_up):
            with on_page(at):  # now, and not half-way through a class
                states += sum(len(x.world.action_counts) for x in sessions_of(lesson.set_up(at)))
                if states > MOST_STATES:
                    raise InputError(f"A lesson's runs may have {MOST_STATES:,} states in all.")
    return lesson
