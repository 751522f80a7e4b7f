"""Flags that several commands share."""

import functools
import os
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

import click
from click.core import ParameterSource

from rlplay.core.errors import InputError
from rlplay.core.numbers import DOUBTFUL_POINT, read_number
from rlplay.core.options import Flag, Option, StateValues
from rlplay.lab.settings import OPTIONS, read_count
from rlplay.lab.user_argument import UserArgument
from rlplay.tui.theme import ASCII_TERMINALS, DEPTHS, Theme, make_theme

F = TypeVar("F", bound=Callable[..., Any])


class Count(click.ParamType[int]):
    """A whole number, which may be written as 1e6 or 1,000,000."""

    name = "count"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        text = re.sub(r"(?<=\d)[,_](?=\d{3}\b)", "", str(value))
        name = param.opts[0] if param else self.name
        if DOUBTFUL_POINT.fullmatch(text):
            raise InputError(f"{name} {text} may be thousands. Write it with no point.")
        number = int(text) if text.isdecimal() and len(text) < 30 else read_number(text)
        return read_count(name, value if number is None else number)


COUNT = Count()

seed_flag = click.option(
    "--seed", type=COUNT, metavar="N", help="Fixes all that is random. Default: a fresh one."
)
json_flag = click.option("--json", "as_json", is_flag=True, help="Print one JSON value instead.")
overwrite_flag = click.option(
    "--overwrite", is_flag=True, help="Replace a file that exists already."
)
agent_flag = click.option(
    "--agent",
    metavar="AGENT",
    type=UserArgument,
    help="NAME[:key=value,...], as in sarsa:alpha=0.5. See: rlplay list agents",
)


def option_flags(shown: Iterable[Option] = OPTIONS, without: str = "") -> Callable[[F], F]:
    """A flag for every option. Those that the command has no use for are left out of its help."""
    names = {option.name for option in shown}

    def decorate(command: F) -> F:
        for option in reversed(OPTIONS):
            if option.name == without:
                continue
            words = type(option) is Option
            command = click.option(
                f"--{option.name.replace('_', '-')}",
                option.name,
                metavar="|".join(map(option.show, option.presets)) if words else "X",
                is_flag=isinstance(option, Flag) or None,
                multiple=isinstance(option, StateValues),
                default=None,
                help=option.about,
                hidden=option.name not in names,
            )(command)
        return command

    return decorate


def given(flags: Mapping[str, object]) -> dict[str, Any]:
    return {name: value for name, value in flags.items() if value not in (None, ())}


def typed_flags() -> set[str]:
    context = click.get_current_context()
    source = context.get_parameter_source
    return {name for name in context.params if source(name) != ParameterSource.DEFAULT}


def _detect_theme(ascii: bool, color: str | None) -> Theme:
    from rich.console import Console

    console = Console(file=sys.stdout)
    reported = {"truecolor": "true", "256": "256", "standard": "16", "windows": "16"}
    system = "" if os.environ.get("NO_COLOR") else console.color_system or ""
    ascii |= sys.stdout.isatty() and os.environ.get("TERM", "").startswith(ASCII_TERMINALS)
    return make_theme(color or reported.get(system, "none"), ascii or console.options.ascii_only)


def theme_flags(command: Callable[..., None]) -> Callable[..., None]:
    """--ascii and --color, which reach the command as one `theme`."""

    @click.option("--ascii", is_flag=True, help="Draw with ASCII only.")
    @click.option(
        "--color", type=click.Choice(list(DEPTHS)), help="Override the terminal's colour depth."
    )
    @functools.wraps(command)
    def with_theme(ascii: bool, color: str | None, **others: Any) -> None:
        command(theme=_detect_theme(ascii, color), **others)

    return with_theme
