"""What `rlplay solve --explain` prints: the working, as a student would write it."""

import numpy as np

from rlplay.cli.output import Printer
from rlplay.core.arrays import Floats
from rlplay.core.errors import InputError
from rlplay.core.mdp import best_actions
from rlplay.core.numbers import percent, plural, short
from rlplay.core.world import World
from rlplay.lab.plan import Plan
from rlplay.lab.solution import Solution
from rlplay.planning.planners import Sweep
from rlplay.planning.rounds import Round
from rlplay.planning.sums import (
    action_sums,
    average_sum,
    counted_actions,
    has_only_zeros,
    policy_equation,
)

MOST_EXPLAINED = 10_000  # states times sweeps or rounds


def _refuse_too_much(world: World, times: int, advice: str) -> None:
    if times * len(world.states) > MOST_EXPLAINED:
        raise InputError(f"--explain is limited to {MOST_EXPLAINED:,} values. {advice}")


def _acting(world: World, least: int = 1) -> list[int]:
    return list(map(int, world.states[world.action_counts[world.states] >= least]))


def _choice(world: World, s: int, pi: Floats) -> str:
    names, used = world.actions(s), np.flatnonzero(pi[s]).tolist()
    return " + ".join(names[a] + f" {percent(pi[s, a])}" * (len(used) > 1) for a in used)


def _print_policy(out: Printer, world: World, pi: Floats, states: list[int]) -> None:
    for s in states:
        out.say(f"    π({world.name(s)}) = {_choice(world, s, pi)}")


def _print_sums(out: Printer, world: World, sweep: Sweep, s: int) -> None:
    for a in counted_actions(sweep, s):
        chance = "" if sweep.pi is None else f" ({percent(sweep.pi[s, a])})"
        sums = next(action_sums(sweep, s, a, world.actions(s)[a]))
        working = "" if has_only_zeros(sweep, s, a) else f"{sums.working} = "
        out.say(f"      {sums.name}{chance}: {working}{sums.result}")


def print_sweeps(out: Printer, plan: Plan, sweeps: int) -> None:
    """`plan` has made no sweep yet."""
    world = plan.world
    _refuse_too_much(world, sweeps, "Make fewer sweeps.")
    if plan.last.v.any():
        given = (f"V({world.name(s)}) = {short(plan.last.v[s])}" for s in _acting(world))
        out.say(f"At the start: {', '.join(given)}\n")
    for _ in range(sweeps):
        old = plan.last.pi
        plan.step()
        sweep = plan.last
        if sweep.improved_at == sweep.k and sweep.pi is not None:
            out.say(f"Improve the policy: {plural(sweep.switched, 'action')} changed", bold=True)
            _print_policy(out, world, sweep.pi, np.flatnonzero((sweep.pi != old).any(1)).tolist())
        how = ", in place" * sweep.in_place
        out.say(f"Sweep {sweep.k}{how}: {plan.planner.rule}", bold=True)
        zeros = []
        for s in _acting(world):
            if all(has_only_zeros(sweep, s, a) for a in counted_actions(sweep, s)):
                zeros.append(world.name(s))
                continue
            value = short(sweep.v[s])
            if sweep.pi is not None and len(counted_actions(sweep, s)) > 1:
                average = average_sum(sweep, s)
                value = f"{average.working} = {average.result}"
            out.say(f"  V({world.name(s)}) = {value}")
            _print_sums(out, world, sweep, s)
        if zeros:
            out.say(f"  V = 0, because every R and V(s') is 0, in: {', '.join(zeros)}")
        out.say()


def _decision(world: World, s: int, one: Round) -> str:
    old, new = _choice(world, s, one.pi), _choice(world, s, one.better)
    if old != new:
        best = one.q[s, one.better[s].argmax()]
        return f"changes from {old} to {new}, because {short(best)} > {short(one.v[s])}"
    ties = (best_actions(one.q[[s]])[0] & (one.pi[s] == 0)).any()
    return f"keeps {old}, because {'a tie keeps the old action' if ties else 'it is the best'}"


def print_rounds(out: Printer, solution: Solution) -> None:
    world, model = solution.world, solution.level.model
    _refuse_too_much(world, solution.sweeps, "Use a smaller level.")
    for k, one in enumerate(solution.round_arrays(), 1):
        out.say(f"Round {k}", bold=True)
        out.say("  The policy:")
        _print_policy(out, world, one.pi, _acting(world, 2))
        out.say("  Evaluate it: V(s) = Σ T·[R + γ·V(s')], for a from π")
        chain = model.under(one.pi)
        for s in _acting(world):
            out.say(f"    V({world.name(s)}) = {policy_equation(chain, s, world.name)}")
        out.say("  The solution of these equations:")
        for s in _acting(world):
            out.say(f"    V({world.name(s)}) = {short(one.v[s])}")
        out.say("  Improve it: π(s) ← the action with the highest Σ T·[R + γ·V(s')]")
        for s in _acting(world, 2):
            out.say(f"    {world.name(s)} {_decision(world, s, one)}")
            _print_sums(out, world, Sweep(k, one.v, one.q, one.v, model, None), s)
        changed = int((one.better != one.pi).any(axis=1).sum())
        stop = "No action changed, so policy iteration stops."
        out.say(f"  {plural(changed, 'action')} changed.\n" if changed else f"  {stop}\n")
