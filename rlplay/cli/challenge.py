"""rlplay challenge."""

from functools import partial

import click

from rlplay.cli.flags import look_flags, seed_flag
from rlplay.cli.play import show
from rlplay.course.challenges.challenge import find_offer
from rlplay.course.desk import Desk
from rlplay.lab.session import start
from rlplay.tui.look import Look


@click.command("challenge")
@click.argument("level", required=False)
@seed_flag
@look_flags
def challenge_command(level: str | None, seed: int | None, look: Look) -> None:
    """Play a world blind, as a learner must, and see how your total compares.

    LEVEL is a challenge's name or number (see: rlplay list challenges), or any level. With no
    LEVEL, choose from the ladder.
    """
    desk = Desk(offer=None if level is None else find_offer(level), seed=seed)
    from rlplay.tui.screens.ladder import Ladder

    show(start("book", None, seed), look, partial(Ladder, begin=True), desk=desk)
