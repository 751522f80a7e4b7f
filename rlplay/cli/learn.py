"""rlplay learn."""

from typing import Any

import click

from rlplay.agents import LEARNERS
from rlplay.cli import flags
from rlplay.cli.output import MOST_ROWS, Printer, print_json
from rlplay.core.errors import InputError, quote
from rlplay.core.numbers import plural, short
from rlplay.core.options import describe
from rlplay.lab.episodes import LOG_LEARNERS, learn, log_options, open_log
from rlplay.lab.learned import Learned
from rlplay.planning.undiscounted import NoOptimumError

USUAL = ("direct", "td", "model-based", "q-learning", "sarsa")
OPTIONS = [option for name in LOG_LEARNERS for option in log_options(LEARNERS[name])]


def _read_initial(presets: tuple[str, ...]) -> dict[str, object]:
    initial: dict[str, object] = {}
    for preset in presets:
        for part in preset.split(",") if preset.count("=") > 1 else [preset]:
            state, equals, value = part.rpartition("=")
            if not equals:
                raise InputError(
                    f"Cannot read --initial {quote(part)}. Write it as D=8, or D:east=8."
                )
            initial[state] = value
    return initial


def _number(x: float | None) -> str:
    return "-∞" if x is None else short(x, 4)


def _print_working(out: Printer, learned: Learned) -> None:
    episode = 0
    for step in learned.working:
        if step.episode != episode:
            out.say(f"\nEpisode {(episode := step.episode)}", bold=True)
        *names, reward = step.transition
        out.say(f"  {', '.join(names)}, {short(reward)}")
        for update in step.updates:
            out.say(f"      {update.name} ← {update.rule}")
            indent = " " * len(out.look.spell(update.name))
            out.say(f"      {indent} = {update.working} = {update.result}")
    if learned.sums:
        out.say("\nThe solved model satisfies Q(s,a) = Σ T̂·(R̂ + γ·V(s')):", bold=True)
    for equation in learned.sums:
        out.say(f"  {equation.name} = {equation.working} = {equation.result}")


def _print_table(out: Printer, head: list[str], rows: list[list[str]], left: int) -> None:
    out.say()
    out.table([head, *rows[:MOST_ROWS]], left, more=len(rows) - MOST_ROWS)


def _print_heading(out: Printer, learned: Learned) -> None:
    learner = LEARNERS[learned.agent]
    seed = "" if learned.seed is None else f", seed {learned.seed}"
    out.say(f"{learner.title}: {describe(log_options(learner), learned.options)}{seed}", bold=True)


def _print_details(out: Printer, learned: Learned) -> None:
    if learned.sightings:
        rows = [
            [state, action, after, str(seen.times), _number(seen.prob), _number(seen.reward)]
            for state, actions in learned.sightings.items()
            for action, sightings in actions.items()
            for after, seen in sightings
        ]
        _print_table(out, ["state", "action", "next", "seen", "T̂", "R̂"], rows, left=3)
    if learned.q:
        rows = [
            [state, action, _number(q)]
            for state, qs in learned.q.items()
            for action, q in qs.items()
        ]
        _print_table(out, ["state", "action", "Q"], rows, left=2)


@click.command("learn")
@click.argument("log")
@flags.agent_flag
@click.option(
    "--initial",
    multiple=True,
    metavar="STATE=X",
    help="Preset V or every Q of a state; D:east=8 sets one Q.",
)
@click.option(
    "--actions",
    default="",
    metavar="A,B,...",
    help="Actions that a state has even if the log never takes them there.",
)
@click.option("--explain", is_flag=True, help="Print every update.")
@flags.json_flag
@flags.seed_flag
@flags.look_flags
@flags.option_flags(OPTIONS)
def learn_command(
    log: str,
    agent: str | None,
    initial: tuple[str, ...],
    actions: str,
    explain: bool,
    as_json: bool,
    seed: int | None,
    ascii: bool,
    color: str | None,
    **options: Any,
) -> None:
    """Learn from the episodes in LOG: one transition a line, as `state, action, next, reward`.

    Without --agent, it sets the answers of five learners side by side. gamma is 1 unless given.
    """
    recorded, given, offered = (
        open_log(log),
        flags.given(options),
        actions.replace(",", " ").split(),
    )
    own = {agent: given}
    if agent is None:
        own = {
            name: {o.name: given[o.name] for o in log_options(LEARNERS[name]) if o.name in given}
            for name in USUAL
        }
        for name in given.keys() - {key for used in own.values() for key in used}:
            raise InputError(f"Nothing here uses {name}. Name a learner that has it, with --agent.")
    presets = _read_initial(initial)
    answers = []
    for learner, used in own.items():
        try:
            answers.append(learn(recorded, str(learner), presets, offered, explain, seed, **used))
        except NoOptimumError as error:
            if agent:
                raise
            click.echo(f"{learner} has no answer. {error}", err=True)
    if recorded.doubt:
        click.echo(recorded.doubt, err=True)
    if as_json:
        return print_json(
            answers[0].report() if agent else {"agents": [answer.report() for answer in answers]}
        )

    out, first = Printer(flags.detect_look(ascii, color)), answers[0]
    out.say(f"{plural(first.episodes, 'episode')}, {plural(first.steps, 'transition')}")
    for learned in answers:
        if explain:
            out.say()
        _print_heading(out, learned)
        _print_working(out, learned)
    if agent:
        _print_details(out, first)
    rows = [
        [state, *(_number(answer.values[state]) for answer in answers)] for state in first.values
    ]
    _print_table(
        out, ["state", *("V" if agent else answer.agent for answer in answers)], rows, left=1
    )
    if any(answer.q for answer in answers) and not offered:
        out.say(
            "\nA max counts only the actions that the log shows in a state. --actions adds others."
        )
    return None
