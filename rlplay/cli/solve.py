"""rlplay solve."""

from typing import Any

import click

from rlplay.cli import flags
from rlplay.cli.attend import attend
from rlplay.cli.output import Printer, print_json
from rlplay.core.mdp import best_actions
from rlplay.core.numbers import fixed, plural
from rlplay.core.options import GAMMA, POLICY, describe
from rlplay.lab.solution import Solution, solve
from rlplay.planning.planners import PLANNERS, POLICY_ITERATION, SAMPLES
from rlplay.worlds import grid


def _print_report(out: Printer, solution: Solution, exact: bool) -> None:
    level = solution.level
    q, cut_off = attend(lambda: (solution.q_array, level.exit_is_cut_off), out.look.ascii)
    unit = "round" if exact and solution.method == POLICY_ITERATION.name else "sweep"
    work = f"{PLANNERS[solution.method].title} · {plural(solution.sweeps, unit)}"
    seed = "" if solution.seed is None else f" · seed {solution.seed}"
    out.say(f"{level.title} · {work}{seed}", bold=True)
    out.say(describe(solution.in_use, solution.options) + "\n")
    out.values(level.world, solution.v, best_actions(q), {"Q": q})
    out.say(f"\nValue from the start: {fixed(level.model.from_start(solution.v), 4)}")
    if "policy" in solution.options:
        out.say("The values are the fixed policy's. The actions are greedy on them.")
    if cut_off:
        out.say("No exit can be reached from the start.")


@click.command("solve")
@click.argument("level")
@click.option(
    "--method", metavar="NAME", help=f"One of: {', '.join(PLANNERS)}. Default: the first."
)
@click.option(
    "--sweeps",
    type=flags.COUNT,
    metavar="K",
    help="Stop after exactly K synchronous sweeps from zero.",
)
@flags.json_flag
@flags.seed_flag
@flags.look_flags
@flags.option_flags((POLICY, SAMPLES, GAMMA, *grid.OPTIONS))
def solve_command(
    level: str,
    method: str | None,
    sweeps: int | None,
    as_json: bool,
    ascii: bool,
    color: str | None,
    **options: Any,
) -> None:
    """Find the optimal values of LEVEL from its true model; or, with --policy, that policy's."""
    look = flags.detect_look(ascii, color)
    solution = attend(lambda: solve(level, method, sweeps, **flags.given(options)), look.ascii)
    if as_json:
        print_json(attend(solution.findings, look.ascii), look.ascii)
    else:
        _print_report(Printer(look), solution, exact=sweeps is None)
