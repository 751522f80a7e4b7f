"""rlplay train."""

import shutil
import sys
import time
from typing import Any

import click
import numpy as np

from rlplay.cli import flags
from rlplay.cli.output import Printer, print_json
from rlplay.core.errors import HaltError, InputError
from rlplay.core.numbers import fixed, percent, plural
from rlplay.core.options import describe
from rlplay.lab.files import check_writable
from rlplay.lab.ledger import REWARDED, WINS
from rlplay.lab.run import Run
from rlplay.lab.settings import LEARNER_OPTIONS, LEVEL_OPTIONS

USUAL_STEPS = 100_000
MOST_WEIGHTS = 20  # more are only in the JSON


def _train(run: Run, steps: int | None, episodes: int | None) -> str:
    """Returns why learning diverged, if it did."""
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
    except HaltError as halt:
        if run.settings.learner.own:
            raise
        return str(halt)
    finally:
        if sys.stderr.isatty():
            click.echo("\r\x1b[K", err=True, nl=False)
    return ""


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


def _print_worth(out: Printer, run: Run) -> None:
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


def _print_report(out: Printer, run: Run, evaluation: dict[str, float] | None) -> None:
    learner, states = run.settings.learner, np.arange(len(run.world.choices))
    done = f"{plural(run.steps, 'step')}, {plural(run.episodes, 'episode')}"
    out.say(f"{run.level.title} · {learner.title} · seed {run.seed} · {done}", bold=True)
    out.say(
        describe(run.in_use, run.options)
        + f". Note: {learner.caveat}" * bool(learner.caveat)
        + "\n"
    )
    if run.level.has_model:
        tables = {readout.symbol: readout.read(states) for readout in run.readouts.values()}
        by_action = {symbol: table for symbol, table in tables.items() if table.ndim == 2}
        out.values(run.world, tables["V"], run.greedy(states), by_action)
    else:
        out.say(
            f"Won {run.rig.ledger.clock[WINS]:,} of {plural(run.episodes, 'game')} while learning."
        )
    if table := run.table:
        seen = f"{table['states']:,} states, {table['seen_twice']:,} of them seen twice"
        out.say(f"The table holds {seen}: {table['bytes'] / 1e6:.1f} MB.")
    if (weights := run.weights) and len(weights) <= MOST_WEIGHTS:
        out.say()
        out.table([["feature", "weight"], *([name, fixed(w, 4)] for name, w in weights.items())])
    if run.episodes > 1:
        _print_curve(out, run)
    if run.level.has_model:
        _print_worth(out, run)
    if (
        run.level.has_model
        and run.weights
        and run.options["features"] is None
        and run.agent == "linear-q"
    ):
        out.say(
            "A few features may not be able to express the best policy. Try --features one-hot."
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
@click.option("--save", metavar="FILE", help="Then save the run in a new file, for rlplay open.")
@flags.json_flag
@flags.seed_flag
@flags.look_flags
@flags.option_flags((*LEVEL_OPTIONS, *LEARNER_OPTIONS))
def train_command(
    level: str,
    steps: int | None,
    episodes: int | None,
    evaluate: int | None,
    save: str | None,
    as_json: bool,
    ascii: bool,
    color: str | None,
    **options: Any,
) -> None:
    """Let a learner learn LEVEL, and print what it learned."""
    if steps is not None and episodes is not None:
        raise InputError("Give --steps or --episodes, not both.")
    run = Run(level, **flags.given(options))
    if save:
        check_writable(save, overwrite=False)
    diverged = _train(run, USUAL_STEPS if steps is None and episodes is None else steps, episodes)
    if save:
        run.save(save)
    evaluation = run.evaluate(evaluate) if evaluate else None
    if as_json:
        extras = {"evaluation": evaluation, "diverged": diverged}
        print_json(run.report() | {name: extra for name, extra in extras.items() if extra})
    else:
        _print_report(Printer(flags.detect_look(ascii, color)), run, evaluation)
    if diverged:
        click.echo(diverged, err=True)
