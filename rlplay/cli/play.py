"""rlplay play, and rlplay watch."""

import math
import sys
from typing import Any

import click

from rlplay.cli.flags import agent_flag, detect_look, given, look_flags, option_flags, seed_flag
from rlplay.core.errors import InputError, quote
from rlplay.core.numbers import read_number
from rlplay.lab.session import start


def _read_speed(text: str) -> float:
    speed = math.inf if text.strip().lower() == "max" else read_number(text)
    if speed is None or speed < 0.01:
        raise InputError(f"speed must be a number of steps a second, or max; not {quote(text)}.")
    return speed


def _playground(name: str, about: str, running: bool) -> click.Command:
    @click.command(
        name, help=f"{about}\n\nLEVEL is a built-in name, a file, or gym:ID. Default: book."
    )
    @click.argument("level", default="book")
    @agent_flag
    @click.option("--speed", default="4", metavar="N|max", help="Steps a second. Default: 4.")
    @seed_flag
    @look_flags
    @option_flags()
    def command(
        level: str,
        agent: str | None,
        speed: str,
        seed: int | None,
        ascii: bool,
        color: str | None,
        **flags: Any,
    ) -> None:
        pace, session = _read_speed(speed), start(level, agent, seed, **given(flags))
        if not (sys.stdin.isatty() and sys.stdout.isatty()):
            raise InputError(
                "The playground needs a terminal. Over ssh, add -t; or use train or solve."
            )
        from rlplay.tui.app import RlplayApp

        RlplayApp(session, detect_look(ascii, color), running, pace).run_to_the_end()

    return command


play_command = _playground(
    "play", "Open the playground, paused: you move, and the learner learns from you.", False
)
watch_command = _playground(
    "watch", "Open the playground with the learner, or a planner, running.", True
)
