"""The commands that open the app: play, watch, open, race and fit."""

import math
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import click

from rlplay.cli.flags import COUNT, agent_flag, given, option_flags, seed_flag, theme_flags
from rlplay.cli.long_jobs import run_with_progress
from rlplay.core.errors import InputError, quote
from rlplay.core.numbers import read_number
from rlplay.lab.plan import Plan
from rlplay.lab.session import Session, start, start_watching
from rlplay.lab.user_argument import UserArgument
from rlplay.tui.pacer import AUTO
from rlplay.tui.theme import Theme

NAMED_SPEEDS = {"auto": AUTO, "max": math.inf}


def read_speed(text: str) -> float:
    if (word := text.strip().lower()) in NAMED_SPEEDS:
        return NAMED_SPEEDS[word]
    if (speed := read_number(text)) is None or speed < 0.01:
        raise InputError(
            f"speed must be a number of steps a second, auto or max; not {quote(text)}."
        )
    return speed


def speed_flag(default: int | str) -> Callable[[Any], Any]:
    about = f"Steps a second. auto starts slowly and speeds up. Default: {default}."
    return click.option("--speed", default=str(default), metavar="N|auto|max", help=about)


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def show(session: Session, theme: Theme, over: Any = None, **how: Any) -> None:
    """Open the app. `over` and `how` are as `RlplayApp` takes them."""
    if not has_terminal():
        raise InputError(
            "The playground needs a terminal. Over ssh, add -t; or use train or solve."
        )
    from rlplay.tui.app import RlplayApp

    app = RlplayApp(session, theme, over=over, **how)
    app.run_to_the_end(app.keep_work)


LEVEL_HELP = "\n\nLEVEL is a built-in name, a file, or gym:ID. Default: book."


def _playground_flags(command: Callable[..., None]) -> Callable[..., None]:
    level = click.argument("level", default="book")
    for flag in (option_flags(), theme_flags, seed_flag, speed_flag("auto"), agent_flag, level):
        command = flag(command)
    return command


@click.command(
    "play",
    help=f"Open the playground, paused: you move, and the learner learns from you.{LEVEL_HELP}",
)
@_playground_flags
def play_command(
    level: str, agent: str | None, speed: str, seed: int | None, theme: Theme, **flags: Any
) -> None:
    pace = read_speed(speed)
    show(
        run_with_progress(partial(start, level, agent, seed, given(flags)), theme.ascii),
        theme,
        speed=pace,
    )


@click.command(
    "watch", help=f"Open the playground with the learner, or a planner, running.{LEVEL_HELP}"
)
@click.option("--steps", type=COUNT, metavar="N", help="Train for N steps, then watch it play.")
@click.option("--episodes", type=COUNT, metavar="N", help="Train for N episodes, instead.")
@_playground_flags
def watch_command(
    level: str,
    agent: str | None,
    speed: str,
    seed: int | None,
    theme: Theme,
    steps: int | None,
    episodes: int | None,
    **flags: Any,
) -> None:
    from rlplay.tui.auto_pace import Training

    if steps is not None and episodes is not None:
        raise InputError("Give --steps or --episodes, not both.")
    pace = read_speed(speed)
    begin = start_watching if episodes is None else start
    session = run_with_progress(partial(begin, level, agent, seed, given(flags)), theme.ascii)
    if episodes is not None and isinstance(session, Plan):
        raise InputError("A planner has no episodes. Give --steps, the number of sweeps.")
    training = None if steps is None and episodes is None else Training(steps, episodes)
    show(session, theme, running=True, speed=pace, training=training)


@click.command("open")
@click.argument("file", required=False)
@theme_flags
def open_command(file: str | None, theme: Theme) -> None:
    """Continue a saved run exactly. With no FILE, resume your most recent run."""
    from rlplay.lab.recent import RecentRuns

    recent = RecentRuns()
    show(run_with_progress(partial(recent.resume, file), theme.ascii), theme, recent=recent)


@click.command("race")
@click.argument("level")
@click.argument("agents", metavar="AGENT...", nargs=-1, type=UserArgument)
@speed_flag(1000)
@seed_flag
@theme_flags
@option_flags()
def race_command(
    level: str, agents: tuple[str, ...], speed: str, seed: int | None, theme: Theme, **flags: Any
) -> None:
    """Watch two to four learners side by side, on one LEVEL and seed.

    For example: rlplay race cliff q-learning sarsa
    """
    from rlplay.experiments.race import Race
    from rlplay.tui.screens.race import RaceScreen

    race = run_with_progress(partial(Race, level, agents, seed, **given(flags)), theme.ascii)
    over = partial(RaceScreen, race=race, speed=read_speed(speed))
    show(race.configs[0].start(race.seed), theme, over)


@click.command("fit")
@seed_flag
@theme_flags
def fit_command(seed: int | None, theme: Theme) -> None:
    """Fit a curve to noisy points, one gradient step at a time, and see it overfit."""
    from rlplay.lab.fitting import Fit
    from rlplay.tui.screens.fitting import Fitting

    show(start("book", "linear-q", seed), theme, partial(Fitting, fit=Fit(seed)))
