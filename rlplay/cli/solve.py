"""rlplay solve."""

from functools import partial
from typing import Any

import click
import numpy as np

from rlplay.cli import flags
from rlplay.cli.long_jobs import run_with_progress, tell
from rlplay.cli.output import Printer, note_if_cut_off, print_json
from rlplay.cli.plot_file import PlotFile, plot_flags
from rlplay.cli.working import print_rounds, print_sweeps
from rlplay.core.errors import InputError
from rlplay.core.mdp import best_actions
from rlplay.core.numbers import fixed, plural
from rlplay.core.options import GAMMA, POLICY, describe, hyphenated
from rlplay.figures.animation import stops
from rlplay.figures.frame import figure_views
from rlplay.lab.catalogue import load
from rlplay.lab.plan import Plan
from rlplay.lab.solution import Solution, solve
from rlplay.planning.planners import (
    IN_PLACE,
    INITIAL,
    PLANNERS,
    POLICY_ITERATION,
    SAMPLES,
    planner_title,
)
from rlplay.tui.theme import Theme
from rlplay.worlds import WORLDS

MODEL_OPTIONS = [option for kind in WORLDS.values() if kind.has_model for option in kind.options]


def _from_the_start(solution: Solution) -> Plan:
    options = {option.name: solution.options[option.name] for option in solution.in_use}
    return Plan(solution.level, solution.method, solution.seed, **options)


def _swept(solution: Solution, exact: bool) -> Plan:
    """The sweeps again, to the same end."""
    plan = _from_the_start(solution)
    while not plan.finished if exact else plan.steps < solution.sweeps:
        plan.advance(1)
    return plan


def _draw(file: PlotFile, solution: Solution, exact: bool) -> str:
    if file.records:
        plan = _from_the_start(solution)
        for stop in stops(_swept(solution, exact).steps if exact else solution.sweeps, plan.world):
            plan.advance(stop - plan.steps)
            file.record(plan)
    elif file.view not in figure_views(solution):  # it shows what the last sweep did
        return file.write(_swept(solution, exact))
    return file.write(solution)


def _print_report(out: Printer, solution: Solution, exact: bool) -> None:
    level = solution.level
    q, cut_off = run_with_progress(lambda: (solution.q_array, level.cut_off), out.theme.ascii)
    unit = "round" if exact and solution.method == POLICY_ITERATION.name else "sweep"
    work = f"{planner_title(solution.method)} · {plural(solution.sweeps, unit)}"
    seed = "" if solution.seed is None else f" · seed {solution.seed}"
    out.say(f"{level.title} · {work}{seed}", bold=True)
    out.say(describe(solution.in_use, solution.options) + "\n")
    out.values(level.world, solution.v, best_actions(q), {"Q": q})
    if level.world.has_start:
        out.say(f"\nValue from the start: {fixed(level.model.from_start(solution.v), 4)}")
    if "policy" in solution.options:
        out.say("These are the fixed policy's values. Each action shown has the highest Q.")
    if np.isnan(solution.v[level.world.states]).any():
        out.say("A state marked - has no value: at γ = 1, the rewards from there may never stop.")
    if cut_off:
        out.say(cut_off)


@click.command("solve")
@click.argument("level")
@click.option(
    "--method",
    metavar="NAME",
    help=f"One of: {', '.join(PLANNERS)}. Or your .py file. Default: the first.",
)
@click.option(
    "--sweeps",
    type=flags.COUNT,
    metavar="K",
    help="Stop after exactly K sweeps. By default they are synchronous, and start from zero.",
)
@click.option(
    "--explain",
    is_flag=True,
    help="Write out the sums of each sweep, or each round from a --policy.",
)
@plot_flags
@flags.overwrite_flag
@flags.json_flag
@flags.seed_flag
@flags.theme_flags
@flags.option_flags((POLICY, IN_PLACE, INITIAL, SAMPLES, GAMMA, *MODEL_OPTIONS))
def solve_command(
    level: str,
    method: str | None,
    sweeps: int | None,
    explain: bool,
    plot: str | None,
    view: str | None,
    overwrite: bool,
    as_json: bool,
    theme: Theme,
    **options: Any,
) -> None:
    """Find the optimal values of LEVEL from its true model; or, with --policy, that policy's.

    With --method policy-iteration, --policy is the policy to start from.
    """
    has_rounds = hyphenated(method) == POLICY_ITERATION.name and options["policy"]
    if explain and (as_json or (sweeps is None and not has_rounds)):
        raise InputError(
            "--explain needs --sweeps, such as --sweeps 2, or policy iteration from a --policy. "
            "It is not for --json."
        )
    file = PlotFile.if_asked(plot, view, overwrite)

    def work() -> Solution:
        solved = partial(solve, load(level), method, **flags.given(options))
        if file:
            file.choose(_from_the_start(solved(sweeps=0)), view)
        return solved(sweeps=sweeps)

    solution = run_with_progress(work, theme.ascii)
    if not as_json:
        Printer(theme).reading(solution.level)
    if explain and sweeps is None:
        print_rounds(Printer(theme), solution)
    elif explain:
        print_sweeps(Printer(theme), _from_the_start(solution), solution.sweeps)
    if as_json:
        print_json(run_with_progress(solution.findings, theme.ascii), theme.ascii)
        note_if_cut_off(solution.level, theme.ascii)
    else:
        _print_report(Printer(theme), solution, exact=sweeps is None)
    if file:
        tell(run_with_progress(lambda: _draw(file, solution, sweeps is None), theme.ascii))
