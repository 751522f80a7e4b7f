"""rlplay train."""

import shutil
import sys
import time
from typing import Any

import click
import numpy as np

from rlplay.cli import flags
from rlplay.cli.output import Printer, print_json
from rlplay.core.errors import InputError
from rlplay.core.numbers import fixed, percent, plural
from rlplay.core.options import describe
from rlplay.lab.ledger import REWARDED
from rlplay.lab.run import Run
from rlplay.lab.settings import LEARNER_OPTIONS, LEVEL_OPTIONS

USUAL_STEPS = 100_000


def _train(run: Run, steps: int | None, episodes: int | None) -> None:
    shown_at = time.monotonic()

    def show_progress() -> None:
        nonlocal shown_at
        if sys.stderr.isatty() and time.monotonic() > shown_at + 0.2:
            share = run.steps / steps if steps else run.episodes / (episodes or 1)
            click.echo(
                f"\r{share:4.0%}  step {run.steps:,}  episode {run.episodes:,}\x1b[K",
                err=True,
                nl=False,
            )
            shown_at = time.monotonic()

    try:
        run.advance(steps, episodes, show_progress)
    finally:
        if sys.stderr.isatty():
            click.echo("\r\x1b[K", err=True, nl=False)


def _print_curve(out: Printer, run: Run) -> None:
    from rlplay.tui.canvas import Canvas
    from rlplay.tui.panels.curve import paint_returns

    canvas, best = (
        Canvas(min(78, max(40, shutil.get_terminal_size().columns - 2)), 9, out.look),
        run.level.best_return,
    )
    paint_returns(canvas, run, best, "episode")
    out.say(
        "\nReturn per episode" + ("" if best is None else f" (╌ best possible {fixed(best)})"),
        bold=True,
    )
    out.say("\n".join(line.rstrip() for line in str(canvas).splitlines()))


def _print_report(out: Printer, run: Run, evaluation: dict[str, float] | None) -> None:
    learner, states = run.settings.learner, np.arange(len(run.world.mdp.choices))
    done = f"{plural(run.steps, 'step')}, {plural(run.episodes, 'episode')}"
    out.say(f"{run.level.title} · {learner.title} · seed {run.seed} · {done}", bold=True)
    out.say(
        describe(run.in_use, run.options)
        + f". Note: {learner.caveat}" * bool(learner.caveat)
        + "\n"
    )
    tables = {readout.symbol: readout.read(states) for readout in run.readouts.values()}
    by_action = {symbol: table for symbol, table in tables.items() if table.ndim == 2}
    out.values(run.world, tables["V"], run.greedy(states), by_action)
    if run.episodes > 1:
        _print_curve(out, run)
    ours, best = run.policy_value, run.optimal_value
    whose = "The fixed policy" if run.options.get("policy") else "The greedy policy"
    worth = (
        "may never end, so it has no finite value"
        if ours is None
        else f"is worth {fixed(ours, 4)} from the start"
    )
    out.say(
        f"\n{whose} {worth}. "
        + ("There is no optimum." if best is None else f"The optimum is {fixed(best, 4)}.")
    )
    if evaluation:
        wins = f", {percent(evaluation['win_rate'])} won" if "win_rate" in evaluation else ""
        out.say(f"Greedy episodes: mean return {fixed(evaluation['mean_return'], 4)}{wins}.")
    if run.level.exit_is_cut_off:
        out.say("No exit can be reached from the start.")
    if not run.rig.ledger.clock[REWARDED]:
        out.say("No reward has been seen yet, so there was nothing to learn from.")


@click.command("train")
@click.argument("level")
@flags.agent_flag
@click.option(
    "--steps", type=flags.COUNT, metavar="N", help=f"How many steps. Default: {USUAL_STEPS:,}."
)
@click.option("--episodes", type=flags.COUNT, metavar="N", help="How many episodes, instead.")
@click.option(
    "--evaluate", type=click.IntRange(1, 2**61), metavar="N", help="Then play N greedy episodes."
)
@flags.json_flag
@flags.seed_flag
@flags.look_flags
@flags.option_flags((*LEVEL_OPTIONS, *LEARNER_OPTIONS))
def train_command(
    level: str,
    steps: int | None,
    episodes: int | None,
    evaluate: int | None,
    as_json: bool,
    ascii: bool,
    color: str | None,
    **options: Any,
) -> None:
    """Let a learner learn LEVEL, and print what it learned."""
    if steps is not None and episodes is not None:
        raise InputError("Give --steps or --episodes, not both.")
    run = Run(level, **flags.given(options))
    _train(run, USUAL_STEPS if steps is None and episodes is None else steps, episodes)
    evaluation = run.evaluate(evaluate) if evaluate else None
    if as_json:
        print_json(run.report() | ({"evaluation": evaluation} if evaluation else {}))
    else:
        _print_report(Printer(flags.detect_look(ascii, color)), run, evaluation)
