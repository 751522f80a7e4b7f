"""rlplay solve."""

from typing import Any

import click

from rlplay.cli import flags
from rlplay.cli.output import Printer, print_json
from rlplay.core.mdp import best_actions
from rlplay.core.numbers import fixed, plural
from rlplay.core.options import GAMMA, POLICY, describe
from rlplay.lab.solution import solve
from rlplay.planning.planners import PLANNERS, SAMPLES
from rlplay.worlds import grid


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
    solution = solve(level, method, sweeps, **flags.given(options))
    if as_json:
        return print_json(solution.report())
    out, solved = Printer(flags.detect_look(ascii, color)), solution.level
    rounds = "round" if solution.method == "policy-iteration" and sweeps is None else "sweep"
    work = f"{PLANNERS[solution.method].title} · {plural(solution.sweeps, rounds)}"
    seed = "" if solution.seed is None else f" · seed {solution.seed}"
    out.say(
        f"{solved.title} · {work}{seed}",
        bold=True,
    )
    out.say(describe(solution.in_use, solution.options) + "\n")
    out.values(solved.world, solution.v, best_actions(solution.q_array), {"Q": solution.q_array})
    out.say(f"\nValue from the start: {fixed(solved.model.from_start(solution.v), 4)}")
    if "policy" in solution.options:
        out.say("The values are the fixed policy's. The actions are greedy on them.")
    if solved.exit_is_cut_off:
        out.say("No exit can be reached from the start.")
    return None
