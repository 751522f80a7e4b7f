"""rlplay serve."""

import os
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath
from typing import Any

import click

from rlplay.cli.flags import (
    agent_flag,
    given,
    option_flags,
    overwrite_flag,
    seed_flag,
    theme_flags,
    typed_flags,
)
from rlplay.cli.play import has_terminal, read_speed, speed_flag
from rlplay.core.errors import InputError, quote
from rlplay.core.numbers import read_number
from rlplay.course.challenges.challenge import find_challenge
from rlplay.course.lessons.lesson import find_lesson
from rlplay.course.student import Student
from rlplay.lab.catalogue import load
from rlplay.lab.level import Level
from rlplay.lab.session import start
from rlplay.lab.settings import read_seed, split_agent
from rlplay.serve.config import MOST_STATES, ServerConfig
from rlplay.serve.passcode import new_passcode
from rlplay.tui.theme import Theme

NOT_UNDER_SSHD = ("host", "port", "passcode", "open", "present", "ascii", "color", "record")


def _check_ssh_can_send(passcode: str) -> None:
    from asyncssh.saslprep import SASLPrepError, saslprep

    try:
        saslprep(passcode)
    except SASLPrepError:
        raise InputError("SSH cannot send this --passcode. Use letters and digits.") from None


def _check_flags(typed: set[str], passcode: str | None) -> None:
    if sys.platform == "win32":
        raise InputError(
            "serve needs Linux or macOS. On Windows, run it inside WSL. "
            "Guests can join from any system."
        )
    for name in NOT_UNDER_SSHD:
        if name in typed and "sshd" in typed:
            raise InputError(
                f"--{name} has no use with --sshd, where sshd lets guests in. Drop it."
            )
    for name in ("ascii", "color"):
        if name in typed and "present" not in typed:
            raise InputError(f"--{name} is for your own screen. Add --present, or drop it.")
    if {"open", "passcode"} <= typed:
        raise InputError("--open means no passcode. Give either --open or --passcode.")
    if {"challenge", "lesson"} <= typed:
        raise InputError("Guests begin in one place. Give either --challenge or --lesson.")
    if passcode is not None and not (passcode.strip() and passcode.isprintable()):
        raise InputError("--passcode must be text that can be typed. For none, use --open.")
    if passcode is not None:
        _check_ssh_can_send(passcode)
    if "present" in typed and not has_terminal():
        raise InputError("--present needs a terminal. Over ssh, add -t.")


def _read_idle(text: str) -> float:
    """In seconds."""
    minutes = read_number(text)
    if minutes is None or minutes <= 0:
        raise InputError(f"--idle must be a number of minutes, above 0; not {quote(text)}.")
    return minutes * 60


def _shared_level(source: str, agent: str | None, seed: int | None, flags: dict[str, Any]) -> Level:
    """Read here, once: guests can open no file, and are not told where this one is."""
    if split_agent(agent or "")[0].lower().endswith(".py"):
        raise InputError("Guests cannot run a Python agent. Choose from: rlplay list agents")
    level = load(source, seed)
    if level.text:  # a Gymnasium ID may have a slash too
        level = replace(level, name=PurePath(level.name).name)
    if (states := len(level.world.states)) > MOST_STATES:
        raise InputError(
            f"This level has {states:,} states, and the limit for a class is {MOST_STATES:,}. "
            "Serve a smaller one."
        )
    start(level, agent, seed, flags)  # a bad option is the host's error, not each guest's
    return level


def _student_factory(
    lesson: str | None, challenge: str | None, seed: int | None
) -> Callable[[], Student]:
    """The seed counts only under sshd. A contest has its own."""
    choice = None if challenge is None else find_challenge(challenge)
    return partial(
        Student, None if lesson is None else find_lesson(lesson), choice, read_seed(seed)
    )


@click.command("serve")
@click.argument("level", default="book")
@click.option(
    "--host",
    default="127.0.0.1",
    metavar="ADDRESS",
    help="Where to listen; 0.0.0.0 lets the network in. Default: this machine only.",
)
@click.option(
    "--port", type=click.IntRange(0, 65535), default=2222, metavar="N", help="Default: 2222."
)
@click.option("--passcode", help="What guests type as the password. Default: a fresh one.")
@click.option("--open", is_flag=True, help="Ask for no passcode.")
@click.option("--present", is_flag=True, help="Drive the app here, while guests follow it.")
@click.option(
    "--max-guests", type=click.IntRange(1, 1000), default=150, metavar="N", help="Default: 150."
)
@click.option(
    "--idle",
    default="30",
    metavar="MINUTES",
    help="Disconnect a guest who presses no key for this long. Default: 30.",
)
@click.option(
    "--record",
    metavar="FILE.csv",
    help="Where to write who came, their answers and scores. Default: in the state folder.",
)
@overwrite_flag
@click.option("--sshd", is_flag=True, help="Serve one guest on this terminal, as a ForceCommand.")
@click.option(
    "--challenge", metavar="NAME", help="Guests begin in this challenge. It may be any level."
)
@click.option("--lesson", metavar="NAME", help="Guests begin in this lesson or lesson file.")
@agent_flag
@speed_flag("auto")
@seed_flag
@theme_flags
@option_flags()
def serve_command(
    level: str,
    host: str,
    port: int,
    passcode: str | None,
    open: bool,
    present: bool,
    max_guests: int,
    idle: str,
    record: str | None,
    overwrite: bool,
    sshd: bool,
    challenge: str | None,
    lesson: str | None,
    agent: str | None,
    speed: str,
    seed: int | None,
    theme: Theme,
    **flags: Any,
) -> None:
    """Let a class join over SSH, each guest in a playground of their own.

    LEVEL is where they begin: a built-in name, a file, or gym:ID. Default: book.
    """
    _check_flags(typed_flags(), passcode)
    options = given(flags)
    student = _student_factory(lesson, challenge, seed)
    contest_seed = None if challenge is None else seed
    if challenge is not None:
        seed = None  # the playground shows its seed, and the contest's is secret
    begin = partial(start, _shared_level(level, agent, seed, options), agent, seed, options)
    config = ServerConfig(
        begin, read_speed(speed), max_guests, _read_idle(idle), student, contest_seed
    )
    if sshd:
        from rlplay.serve.sshd import receive

        sys.exit(receive(config))
    from rlplay.serve.host import hold_class
    from rlplay.serve.record import ClassRecord

    passcode = None if open else passcode or new_passcode()
    class_record = ClassRecord(None if record is None else Path(record).expanduser(), overwrite)
    status = hold_class(config, host, port, passcode, theme if present else None, class_record)
    os._exit(status)  # the lecturer's compiler or solver may still be at work
