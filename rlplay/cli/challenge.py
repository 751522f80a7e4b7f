"""rlplay challenge."""

from functools import partial

import click

from rlplay.cli.flags import seed_flag, theme_flags
from rlplay.cli.play import show
from rlplay.core.errors import InputError
from rlplay.course.challenges.challenge import find_challenge
from rlplay.course.student import Student
from rlplay.lab.session import start
from rlplay.tui.theme import Theme


@click.command("challenge")
@click.argument("level", required=False)
@seed_flag
@theme_flags
def challenge_command(level: str | None, seed: int | None, theme: Theme) -> None:
    """Explore a hidden world, as a learner must, and earn up to three stars.

    LEVEL is a challenge's name or number (see: rlplay list challenges), daily, or any level. With
    no LEVEL, choose from a list.
    """
    student = Student(challenge=None if level is None else find_challenge(level), seed=seed)
    if student.challenge and student.challenge.seed and seed is not None:
        raise InputError("The date is the seed of the daily challenge. Leave out --seed.")
    from rlplay.tui.screens.challenge_list import ChallengeList

    show(start("book", None, seed), theme, partial(ChallengeList, begin=True), student=student)
