"""Questions on a short log of experience: direct evaluation, and a model's estimates."""

from copy import deepcopy
from statistics import fmean

from rlplay.agents.direct import MeanUpdate
from rlplay.core.equation import Equation
from rlplay.core.numbers import short
from rlplay.core.rng import Rng
from rlplay.core.step import Step
from rlplay.core.world import World
from rlplay.course.chance import pick
from rlplay.course.questions.question import Figure, Question, row, written
from rlplay.course.questions.worlds import chain, slippery_lanes
from rlplay.lab.run import Run

MOST_ROWS = 9  # of a log, for a small terminal
LONGEST_EPISODE, MOST_RETURNS = 4, 3
HEAD = ("s", "a", "s'", "r")


def _last_step(run: Run) -> Step:
    assert run.last is not None
    return run.last.step


def _row(world: World, t: Step) -> list[str]:
    return row(world.name(t.s), world.symbol(t.s, t.a), world.name(t.s2), t.r)


def _sum_template(count: int) -> str:
    return " + ".join(["{}"] * count)


def _episode(run: Run) -> tuple[list[Step], list[MeanUpdate]]:
    steps: list[Step] = []
    while not (steps and steps[-1].done):
        run.step()
        steps.append(_last_step(run))
    return steps, run.learner.last_updates()


def _return(where: str, steps: list[Step], gamma: float, value: float) -> Equation:
    later = (x for i, t in enumerate(steps[1:], 1) for x in (gamma**i, t.r))
    template = "{}" + " + {}·{}" * (len(steps) - 1)
    return written(f"G from {where}", "Σ γ^t·r", template, [steps[0].r, *later], value)


def direct(rng: Rng) -> Question | None:
    level, seed = slippery_lanes(rng), rng.below(10**6)
    visit, other = pick(rng, [("first", "every"), ("every", "first")])
    run = Run(level, "direct", seed, visit=visit)
    before, world, gamma = deepcopy(run), run.world, level.options["gamma"]
    episodes = [_episode(run) for _ in range(pick(rng, (2, 3, 3)))]
    if run.steps > MOST_ROWS or any(len(steps) > LONGEST_EPISODE for steps, _ in episodes):
        return None
    s = pick(rng, [t.s for steps, _ in episodes for t in steps])
    samples, working = list[MeanUpdate](), list[Equation]()
    for number, (steps, updates) in enumerate(episodes, 1):
        visits = [i for i, t in enumerate(steps) if t.s == s][: 1 if visit == "first" else None]
        # The learner goes through an episode from its end.
        for i, u in zip(visits[::-1], (u for u in updates if u.s == s), strict=True):
            samples.append(u)
            working.append(_return(f"episode {number}, step {i + 1}", steps[i:], gamma, u.g))
    returns = [u.g for u in samples]
    if len(set(returns)) < 2 or len(returns) > MOST_RETURNS:
        return None
    last, earlier, name = samples[-1], returns[:-1], world.name(s)
    if len(earlier) > 1:
        template = _sum_template(len(earlier))
        working.append(written("the earlier returns", "", template, earlier, last.earlier))

    def value_with(visit: str, gamma: float) -> float:
        rerun = Run(level, "direct", seed, visit=visit, gamma=gamma)
        rerun.advance(episodes=len(episodes))
        return rerun.values[name]

    log = [[str(n), *_row(world, t)] for n, (steps, _) in enumerate(episodes, 1) for t in steps]
    other_rule = "count every visit" if other == "every" else "count only first visits"
    return Question(
        story=f"An agent always chooses →, but its moves can slip. These are its "
        f"{len(episodes)} episodes. Each ends in a terminal state, and γ = {short(gamma)}.",
        ask=f"What is V({name}) by {visit}-visit direct evaluation?",
        given=[[["episode", *HEAD], *log]],
        answer=last.new,
        working=[*working, last.equation(run.learner)],
        mistakes={
            other_rule: value_with(other, gamma),
            "forget γ": value_with(visit, 1),
            "add the returns but do not divide": sum(returns),
        },
        before=Figure(before, "policy", "The policy", "☻ is the agent; each S is a start"),
        after=Figure(run, "values", "V after these episodes", "a cell with no visit stays at 0", s),
    )


def model(rng: Rng) -> Question | None:
    # The estimates do not depend on γ, and at 0 the learner's planning takes no time.
    run = Run(chain(rng, gamma=0, spread=(-2, 0, 2)), "model-based", rng.below(10**6))
    world, s, a = run.world, run.s, rng.below(2)
    log = list[Step]()
    for _ in range(pick(rng, range(MOST_ROWS - 3, MOST_ROWS))):
        run.move(a if rng.random() < 0.65 else 1 - a)
        log.append(_last_step(run))
        if run.s != s and rng.random() < 0.7:  # so that most rows matter to the question
            run.restart_episode()
    run.restart_episode()
    before = deepcopy(run)
    run.move(a)
    last = _last_step(run)
    log.append(last)

    seen = run.learner.seen_outcomes(s, a) or []
    outcome = next(x for x in seen if x.s2 == last.s2)
    here = [t for t in log if t.s == s]
    tries = [t for t in here if t.a == a]
    rewards = [t.r for t in tries if t.s2 == last.s2]
    is_chance = rng.random() < 0.4  # fewer logs suit R̂, so T̂ is chosen less often
    if len(seen) < 2 or len(tries) == len(log) or len(tries) < 3:
        return None
    pair = f"{world.name(s)},{world.symbol(s, a)}"
    triple = f"{pair},{world.name(last.s2)}"
    times = written(
        f"N({triple})", "the rows with this s, a and s'", "{}", [len(rewards)], len(rewards)
    )
    if is_chance:
        value, name = outcome.prob, f"T̂({triple})"
        count = written(f"N({pair})", "the rows with this s and a", "{}", [len(tries)], len(tries))
        rule, numbers = "N(s,a,s') / N(s,a)", (outcome.times, len(tries))
        working = [count, times, written(name, rule, "{} / {}", numbers, value)]
        mistakes = {
            "leave out the last row": (len(rewards) - 1) / (len(tries) - 1),
            "divide by all the rows": len(rewards) / len(log),
            "count the other action too": fmean(t.s2 == last.s2 for t in here),
            "divide by all the visits to s": len(rewards) / len(here),
        }
    else:
        value, name = outcome.reward, f"R̂({triple})"
        if len(rewards) < 2 or value in (last.r, fmean(rewards[:-1])):
            return None
        rule, template = "the mean of their rewards", f"({_sum_template(len(rewards))}) / {{}}"
        working = [times, written(name, rule, template, [*rewards, outcome.times], value)]
        mistakes = {
            "leave out the last row": fmean(rewards[:-1]),
            "average over every s'": fmean(t.r for t in tries),
            "add the rewards but do not divide": sum(rewards),
            "keep only the latest reward": last.r,
        }
    legend = "T and R are the true values"
    return Question(
        story=f"A model-based learner has seen only these {len(log)} steps, which are from "
        "several episodes. It estimates the chance T̂ and the reward R̂ of each outcome.",
        ask=f"What is {name}?",
        given=[[HEAD, *(_row(world, t) for t in log)]],
        answer=value,
        working=working,
        mistakes=mistakes,
        before=Figure(before, "model", "Its model, without the last row", legend, s),
        after=Figure(run, "model", "Its model, with every row", legend, s),
        is_chance=is_chance,
    )
