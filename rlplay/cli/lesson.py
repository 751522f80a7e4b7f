"""rlplay lesson."""

from functools import partial

import click

from rlplay.cli.flags import theme_flags
from rlplay.cli.play import show
from rlplay.core.errors import InputError, printable, within
from rlplay.core.numbers import plural
from rlplay.course.lessons.lesson import Lesson, built_in_lessons, find_lesson
from rlplay.course.student import Student
from rlplay.lab.session import start
from rlplay.tui.theme import Theme


def _check(lessons: list[Lesson]) -> None:
    from rlplay.course.lessons.claims import check

    wrong = 0
    for lesson in lessons:
        with within(lesson.name):
            results = check(lesson)
        failed = [result for result in results if result.problem]
        wrong += len(failed)
        correct = f"{len(results) - len(failed)} of {plural(len(results), 'claim')}"
        click.echo(f"{printable(lesson.name)}: it plays through, and bears out {correct}.")
        for page, text, problem in failed:
            click.echo(f"  Page {page} says '{text}', but {problem}.")
    if wrong:
        raise InputError(f"The run does not bear out {plural(wrong, 'claim')}.")


@click.command("lesson")
@click.argument("name", required=False)
@click.option("--check", is_flag=True, help="Play it with no screen, and test its claims.")
@theme_flags
def lesson_command(name: str | None, check: bool, theme: Theme) -> None:
    """Take the course. Your progress is remembered.

    NAME is a lesson's name or number (see: rlplay list lessons), or a lesson file of your own.
    With no NAME, choose from the list.
    """
    lesson = None if name is None else find_lesson(name)
    if check:
        _check([lesson] if lesson else built_in_lessons())
        return
    from rlplay.tui.screens.lesson_list import LessonList

    show(start("book", None, None), theme, partial(LessonList, begin=True), student=Student(lesson))
