"""rlplay learn."""

from collections.abc import Iterable, Mapping
from itertools import islice, product
from typing import Any

import click

from rlplay.agents import LEARNERS
from rlplay.agents.options import ALPHA
from rlplay.cli import flags
from rlplay.cli.long_jobs import run_with_progress
from rlplay.cli.output import MOST_ROWS, Printer, print_json
from rlplay.core.errors import InputError, printable, quote
from rlplay.core.learner import Learner
from rlplay.core.numbers import plural, short
from rlplay.core.options import Values, describe, read_pairs
from rlplay.logs.episodes import LOG_LEARNERS, Homework, keeps_q, log_options, settings_for_log
from rlplay.logs.learned import Learned
from rlplay.logs.log_file import open_log
from rlplay.planning.undiscounted import NoOptimumError
from rlplay.tui.theme import Theme

USUAL = ("direct", "td", "model-based", "q-learning", "sarsa")
MOST_LISTED = 8
SEEN_ONLY = "(seen only)"
OPTIONS = [option for name in LOG_LEARNERS for option in log_options(LEARNERS[name])]


def _learners(agent: str | None, given: Mapping[str, object]) -> list[tuple[type[Learner], Values]]:
    """Without --agent, each flag goes to those of the usual learners that have a use for it."""
    if agent is not None:
        return [settings_for_log(agent, given)]
    own = {
        name: {o.name: given[o.name] for o in log_options(LEARNERS[name]) if o.name in given}
        for name in USUAL
    }
    own["direct"].pop(ALPHA.name, None)  # a homework's α is for the others: this one averages
    for name in given:
        if not any(name in used for used in own.values()):
            raise InputError(f"Nothing here uses {name}. Name a learner that has it, with --agent.")
    return [settings_for_log(name, used) for name, used in own.items()]


def _number(x: float) -> str:
    return short(x, 4)


def _print_working(out: Printer, learned: Learned) -> None:
    episode = 0
    for step in learned.working:
        if step.episode != episode:
            episode = step.episode
            out.say(f"\nEpisode {episode}", bold=True)
        *names, reward = step.transition
        out.say(f"  {', '.join(names)}, {short(reward)}")
        for update in step.updates:
            out.say(f"      {update.name} ← {update.rule}")
            indent = " " * len(out.theme.spell(update.name))
            out.say(f"      {indent} = {update.working} = {update.result}")
    if learned.sums:
        out.say("\nThe solved model satisfies Q(s,a) = Σ T̂·(R̂ + γ·V(s')):", bold=True)
    for equation in learned.sums:
        out.say(f"  {equation.name} = {equation.working} = {equation.result}")


def _print_table(
    out: Printer, head: list[str], rows: Iterable[list[str]], size: int, left: int
) -> None:
    out.say()
    out.table([head, *islice(rows, MOST_ROWS)], left, more=size - MOST_ROWS)


def _some(items: list[Any]) -> str:
    more = f" and {len(items) - MOST_LISTED:,} more" if len(items) > MOST_LISTED else ""
    return ", ".join(map(str, items[:MOST_LISTED])) + more


def _print_input(out: Printer, read: dict[str, Any]) -> None:
    out.say(f"{plural(read['episodes'], 'episode')}, {plural(read['transitions'], 'transition')}")
    source = "from the header" if read["header"] else "there is no header"
    out.say(f"Columns: {', '.join(read['columns'])} ({source})")
    if "state" not in read["columns"]:
        out.say("Each row is one pull of a bandit's arm. With α = 1/n, Q is the arm's mean reward.")
    out.say(f"Terminal states: {_some(read['terminal_states']) or 'none'}")
    if lines := read["cut_short_at_lines"]:
        out.say(f"Episodes that stop before a terminal state: at line {_some(lines)}")
    skipped = [f"column {quote(title)}" for title in read["skipped_columns"]]
    skipped += [f"line {x['line']} {quote(x['text'])}" for x in read["skipped_lines"]]
    out.say(f"Skipped: {_some(skipped) or 'nothing'}")


def _print_heading(out: Printer, learned: Learned) -> None:
    learner = learned.learner
    seed = "" if learned.seed is None else f", seed {learned.seed}"
    out.say(f"{learner.title}: {describe(log_options(learner), learned.options)}{seed}", bold=True)


def _print_details(out: Printer, learned: Learned) -> None:
    log = learned.log
    if learned.has_model:
        rows = (
            [x.state, x.action, x.next, str(x.times), _number(x.prob), _number(x.reward)]
            for x in learned.outcomes(MOST_ROWS)
        )
        head = ["state", "action", "next", "seen", "T̂", "R̂"]
        _print_table(out, head, rows, len(log.counts.s), left=3)
    if learned.q_array is not None:
        head, other = ["state", "action", "Q"], learned.seen_only
        tables = [answer.q_by_state() for answer in (learned, other) if answer]
        rows = (
            [state, action, *(_number(qs[action]) if action in qs else "-" for _, qs in both)]
            for both in zip(*tables, strict=True)
            for state, action in product([both[0][0]], both[0][1])
        )
        _print_table(out, [*head, f"Q {SEEN_ONLY}"] if other else head, rows, log.pairs, left=2)


def _print_answers(out: Printer, answers: list[Learned], explain: bool) -> None:
    first, alone = answers[0], len(answers) == 1
    _print_input(out, first.log.summary())
    if shared := next((answer.log.shared for answer in answers if answer.log.shared), None):
        out.say(f"Actions in each state that does not take exit: {_some(list(shared))}")
    for learned in answers:
        if explain or learned is first:
            out.say()
        _print_heading(out, learned)
        _print_working(out, learned)
    if alone:
        _print_details(out, first)
    columns = {"V" if alone else answer.agent: answer for answer in answers}
    others = {f"{name} {SEEN_ONLY}": x.seen_only for name, x in columns.items() if x.seen_only}
    names = first.log.names
    for table in [columns | others] if alone or not others else [columns, others]:
        rows = ([name, *(_number(x.v[s]) for x in table.values())] for s, name in enumerate(names))
        _print_table(out, ["state", *table], rows, len(names), left=1)
    if others:
        out.say(
            "\nAn action that was never tried keeps its first Q, and counts in a max, as in the "
            f"lectures.\n{SEEN_ONLY} counts only the actions that the log shows in each state."
            "\nTo choose, add --actions seen, or list the actions: --actions A,B,..."
        )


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
    metavar="A,B,...|seen",
    help="The actions of each state; or seen, for only those that the log shows in it.",
)
@click.option("--explain", is_flag=True, help="Print every update.")
@flags.json_flag
@flags.seed_flag
@flags.theme_flags
@flags.option_flags(OPTIONS, without="initial")
def learn_command(
    log: str,
    agent: str | None,
    initial: tuple[str, ...],
    actions: str,
    explain: bool,
    as_json: bool,
    seed: int | None,
    theme: Theme,
    **options: Any,
) -> None:
    """Learn from the episodes in LOG: one transition a line, as `state, action, next, reward`.

    Without --agent, it sets the answers of five learners side by side. gamma is 1 unless given.
    """
    learners = _learners(agent, flags.given(options))
    presets = read_pairs(initial, "--initial", "D=8, or D:east=8")
    offered = printable(actions).replace(",", " ").split()

    def work() -> tuple[list[Learned], list[str]]:
        problem, answers, notes = Homework(open_log(log), presets, offered), [], []
        for learner, settled in learners:
            if not agent and problem.log.is_bandit and learner.name != "q-learning":
                continue
            if not agent and not keeps_q(learner) and any(x.action for x in problem.presets):
                notes.append(f"{learner.name} has no answer. It keeps no Q for --initial to set.")
                continue
            try:
                answers.append(problem.answer(learner, settled, explain, seed))
            except NoOptimumError as error:
                if agent:
                    raise
                notes.append(f"{learner.name} has no answer. {error}")
        return answers, notes

    answers, notes = run_with_progress(work, theme.ascii)
    for note in notes:
        click.echo(note, err=True)
    if as_json:
        reports = [answer.report() for answer in answers]
        print_json(reports[0] if agent else {"input": reports[0]["input"], "agents": reports})
        return

    out = Printer(theme)
    _print_answers(out, answers, explain)
    if any(answer.options.get("alpha") == ALPHA.default for answer in answers):
        out.say(f"α shrinks as {ALPHA.default}, for n samples. For a fixed one, add: --alpha 0.5")
