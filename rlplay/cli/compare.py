"""rlplay compare."""

import sys
from collections.abc import Iterable
from contextlib import redirect_stdout
from functools import partial
from os.path import realpath
from typing import Any

import click

from rlplay.cli import flags
from rlplay.cli.long_jobs import leave, run_with_progress
from rlplay.cli.output import Printer, note_if_cut_off, plot_width, print_json
from rlplay.cli.plot_file import font_note
from rlplay.core import progress
from rlplay.core.errors import InputError, printable, quote
from rlplay.core.numbers import plural
from rlplay.core.options import defaults, spelling
from rlplay.experiments.compare import USUAL_SEEDS, compare
from rlplay.experiments.comparison import Comparison
from rlplay.experiments.exports import check_figure, is_own_csv, is_own_figure
from rlplay.experiments.measures import MEASURES, NOTES
from rlplay.lab.catalogue import load
from rlplay.lab.files import check_writable, may_replace
from rlplay.lab.settings import LEARNER_OPTIONS, LEVEL_OPTIONS
from rlplay.tui.theme import DEPTHS, Theme

PLOT_HEIGHT, WIDEST_PLOT = 17, 118
MOST_DESCRIBED = 8  # agents; the JSON has the options of all


def _read_sweeps(given: Iterable[str]) -> dict[str, list[str]]:
    sweep: dict[str, list[str]] = {}
    for text in given:
        name, _, listed = text.partition("=")
        values = [value.strip() for value in listed.split(",")]
        if not all(values) or spelling(name) in sweep:
            raise InputError(
                f"Cannot read --sweep {quote(text)}. Give each option once, with its values, "
                "as in --sweep alpha=0.1,0.5,1/n"
            )
        sweep[spelling(name)] = values
    return sweep


def _check_outputs(
    csv: str | None, plot: str | None, inputs: Iterable[str], overwrite: bool
) -> None:
    """Before the work, so that a mistake in a path does not lose it."""
    if plot is not None:
        check_figure(plot)
    taken = list(inputs)
    for path, is_own in ((csv, is_own_csv), (plot, is_own_figure)):
        if path is None:
            continue
        check_writable(path)
        if realpath(path) in map(realpath, taken):
            raise InputError(f"{printable(path)} is named twice. Write to a file of its own.")
        may_replace(path, overwrite, is_own)
        taken.append(path)


def _report(done: int, total: int) -> None:
    progress.report(f"{done:,} of {plural(total, 'run')}", done / total)


def _print_plot(out: Printer, found: Comparison) -> None:
    from rlplay.tui.canvas import Canvas
    from rlplay.tui.panels.bands import Series, paint_bands

    series = [Series(result.agent, result.band(found.measure)) for result in found.agents]
    if not any(one.band for one in series):
        if found.measure in ("regret", "error"):
            out.say(f"\nNo {found.measure} to plot: it needs an optimum, and none is known here.")
        elif found.measure == "best":
            out.say("\nNothing to plot: the share of best actions is measured only on bandits.")
        elif found.complete:
            out.say("\nNothing to plot: some seeds finished no episode. Give them more steps.")
        return
    width = plot_width(WIDEST_PLOT)
    canvas = Canvas(width, PLOT_HEIGHT + min(26, len(series)) // 3, out.theme)
    best = found.best_return if found.measure == "return" else None
    paint_bands(canvas, series, found.unit, best)
    out.say(f"\n{MEASURES[found.measure]}: mean and 95% band, smoothed", bold=True)
    colours = DEPTHS.get(out.theme.depth)
    for y in range(canvas.height):
        spans = canvas.segments(y)
        line = "".join(s.render(text, color_system=colours) if s else text for text, s, _ in spans)
        click.echo(line.rstrip(), color=colours is not None)


def _shown(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def _print_report(out: Printer, found: Comparison, length: str) -> None:
    out.say(
        f"{found.title} · {plural(found.seeds, 'seed')} from {found.seed} · {length}",
        True,
    )
    _print_plot(out, found)
    out.say()
    table = found.table()
    out.table(table)
    out.say()
    level_options = defaults(LEVEL_OPTIONS)
    for result in found.agents[:MOST_DESCRIBED]:
        own = (k for k, x in result.options.items() if x is not None and k not in level_options)
        if words := ", ".join(f"{k}={_shown(result.options[k])}" for k in own):
            out.say(f"{result.agent} has {words}")
    notes = [NOTES[name] for name in table[0] if name in NOTES]
    if notes:
        out.say("\n".join(["", "± gives the 95% interval for the mean over seeds.", *notes]))


@click.command("compare")
@click.argument("level")
@click.argument("agents", metavar="AGENT...", nargs=-1, required=True)
@click.option(
    "--seeds",
    type=flags.COUNT,
    default=USUAL_SEEDS,
    metavar="N",
    help=f"How many runs of each agent, from --seed up. Default: {USUAL_SEEDS}.",
)
@click.option(
    "--episodes", type=flags.COUNT, metavar="N", help="In each run. Default: the level's, or 500."
)
@click.option("--steps", type=flags.COUNT, metavar="N", help="Steps in each run, instead.")
@click.option(
    "--sweep",
    multiple=True,
    metavar="OPTION=X,Y,...",
    help="A curve for each value, as in alpha=0.1,0.5. Repeat it for every combination.",
)
@click.option(
    "--measure",
    type=click.Choice(list(MEASURES)),
    help="What to plot. Error is measured only if it is plotted. Default: the level's choice.",
)
@click.option("--csv", metavar="FILE", help="Write every curve to this file.")
@click.option("--plot", metavar="FILE", help="Draw a figure: .png, .pdf or .svg.")
@flags.overwrite_flag
@click.option("--workers", type=click.IntRange(1, 1024), metavar="N", help="Default: every core.")
@flags.json_flag
@flags.seed_flag
@flags.theme_flags
@flags.option_flags((*LEVEL_OPTIONS, *LEARNER_OPTIONS))
def compare_command(
    level: str,
    agents: tuple[str, ...],
    sweep: tuple[str, ...],
    csv: str | None,
    plot: str | None,
    overwrite: bool,
    as_json: bool,
    theme: Theme,
    **options: Any,
) -> None:
    """Run each AGENT on LEVEL from many seeds, and compare how they learn.

    AGENT is NAME[:key=value,...], as in sarsa:alpha=0.5. An option's flag goes to every agent that
    has a use for it. Ctrl-C keeps what has finished.
    """
    _check_outputs(csv, plot, (level, *agents), overwrite)
    options |= {"sweep": _read_sweeps(sweep), "progress": _report}
    with redirect_stdout(sys.stderr):  # an agent may print
        loaded = run_with_progress(partial(load, level, options["seed"]), theme.ascii)
        work = partial(compare, loaded, agents, **flags.given(options))
        found = run_with_progress(work, theme.ascii, returns_if_cancelled=True)
    finished = sum(result.seeds for result in found.agents)
    try:
        if csv and finished:
            found.to_csv(csv, overwrite)
        if plot and finished:
            figure = found.plot(plot, overwrite=overwrite)
            if note := font_note(figure.missing, plot):
                click.echo(note, err=True)
    finally:  # print the results even if the disk is full
        if as_json:
            print_json(found.to_dict())
        else:
            count = options["steps"] or options["episodes"] or loaded.episodes
            _print_report(Printer(theme), found, plural(count, found.unit[:-1]))
    if found.complete:
        note_if_cut_off(loaded, theme.ascii)
    else:
        total = plural(found.seeds * len(found.agents), "run")
        leave(f"Stopped early, with {finished:,} of {total} finished.")
