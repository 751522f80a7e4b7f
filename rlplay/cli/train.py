"""rlplay train."""

import threading
from collections.abc import Callable
from os.path import realpath
from typing import Any, NamedTuple, TypeVar

import click
import numpy as np

from rlplay.cli import flags
from rlplay.cli.long_jobs import FRAME_SECONDS, GRACE_SECONDS, run_with_progress, tell
from rlplay.cli.output import Printer, note_if_cut_off, plot_width, print_json
from rlplay.cli.plot_file import PlotFile, plot_flags
from rlplay.core import progress
from rlplay.core.compiling import CompileError
from rlplay.core.errors import HaltError, InputError, printable
from rlplay.core.numbers import fixed, percent, plural
from rlplay.core.options import describe
from rlplay.figures.animation import stops
from rlplay.lab.files import check_writable, may_replace
from rlplay.lab.recent import RecentRuns, is_own
from rlplay.lab.run import Run
from rlplay.lab.run_stats import REWARDED, WINS
from rlplay.lab.saving import check_can_save
from rlplay.lab.settings import LEARNER_OPTIONS, LEVEL_OPTIONS
from rlplay.tui.theme import Theme

T = TypeVar("T")
USUAL_STEPS = 100_000
PLOT_HEIGHT, WIDEST_PLOT = 9, 78
MOST_WEIGHTS = 20  # more are only in the JSON


class TrueValues(NamedTuple):
    """What takes a solver. It is found first, so that progress does not break into the report."""

    policy_value: float | None
    optimal_value: float | None
    best_return: float | None
    cut_off: str


def _find_true_values(run: Run) -> TrueValues:
    best_return = run.level.best_return if run.episodes > 1 else None
    return TrueValues(run.policy_value, run.optimal_value, best_return, run.level.cut_off)


class Trainer:
    """Does long work on a run, and keeps the run if Ctrl-C stops that work."""

    def __init__(self, run: Run, path: str | None, overwrite: bool, ascii: bool) -> None:
        self.run, self.path, self.overwrite, self.ascii = run, path, overwrite, ascii
        self._trained = threading.Event()
        self._saved = False

    def run_with_progress(self, work: Callable[[], T]) -> T:
        return run_with_progress(work, self.ascii, keep=self._keep)

    def train(self, steps: int | None, episodes: int | None, file: PlotFile | None) -> str:
        def work() -> str:
            try:
                diverged = _train(self.run, steps, episodes, file)
                if problem := self._save():
                    raise InputError(f"{problem} {RecentRuns().keep_at_exit(self.run)}")
                return diverged
            finally:
                self._trained.set()

        return self.run_with_progress(work)

    def _save(self) -> str:
        """Returns why it could not."""
        if self.path and not self._saved:
            try:
                self.run.save(self.path, self.overwrite)
            except InputError as error:
                return str(error)
            self._saved = True
        return ""

    def _keep(self) -> str:
        if not (is_own(self.run) or self._trained.wait(GRACE_SECONDS)):
            tell("Waiting to keep the run. To stop without it, press Ctrl-C again.")
            while not self._trained.wait(FRAME_SECONDS):
                pass
        problem = self._save()
        if self._saved:
            steps, path = plural(self.run.steps, "step"), printable(str(self.path))
            return f"Saved after {steps}. To resume it: rlplay open {path}"
        return f"{problem} {RecentRuns().keep_at_exit(self.run)}".strip()


def _train(run: Run, steps: int | None, episodes: int | None, file: PlotFile | None) -> str:
    """Returns why learning diverged, if it did."""

    def report() -> None:
        share = run.steps / steps if steps else run.episodes / (episodes or 1)
        progress.report(f"step {run.steps:,}, episode {run.episodes:,}", share)

    run.goes_back = False
    try:
        if file and file.records:
            for stop in stops(steps or episodes or 0, run.world):
                if steps:
                    run.advance(stop - run.steps, None, report)
                else:
                    run.advance(None, stop - run.episodes, report)
                file.record(run)
        else:
            run.advance(steps, episodes, report)
    except HaltError as halt:
        if run.learner.is_users_code or isinstance(halt, CompileError):
            raise
        if file and file.records:
            file.record(run)
        return str(halt)
    return ""


def _print_learned(out: Printer, run: Run) -> None:
    if run.level.has_model:
        states, readouts = np.arange(len(run.world.action_counts)), run.readouts
        first = {readout.symbol: readout.read(states[:1]) for readout in readouts.values()}
        by_action = {symbol: numbers for symbol, numbers in first.items() if numbers.ndim == 2}
        out.values(run.world, readouts["values"].read(states), run.greedy(states), by_action)
    elif not run.world.winnable:
        out.say(f"It finished {plural(run.episodes, 'episode')} while learning.")
    else:
        wins = run.run_state.stats.clock[WINS]
        out.say(f"Won {wins:,} of {plural(run.episodes, 'game')} while learning.")
    if table := run.table:
        seen = f"{table['states']:,} states, {table['seen_twice']:,} of them seen twice"
        out.say(f"The table holds {seen}: {table['bytes'] / 1e6:.1f} MB.")
    if (weights := run.weights) and len(weights) <= MOST_WEIGHTS:
        out.say()
        out.table([["feature", "weight"], *([name, fixed(w, 4)] for name, w in weights.items())])


def _print_curve(out: Printer, run: Run, best: float | None) -> None:
    from rlplay.tui.canvas import Canvas
    from rlplay.tui.panels.curve import paint_returns

    canvas = Canvas(plot_width(WIDEST_PLOT), PLOT_HEIGHT, out.theme)
    paint_returns(canvas, run, best, "episode")
    legend = "" if best is None else f" (╌ best possible {fixed(best)})"
    out.say(f"\nReturn per episode{legend}", bold=True)
    out.say("\n".join(line.rstrip() for line in str(canvas).splitlines()))


def _print_worth(out: Printer, run: Run, ours: float | None, best: float | None) -> None:
    whose = "The fixed policy" if run.options.get("policy") else "The greedy policy"
    whose = "Its policy, with its chances," if run.learner.keeps_chances else whose
    worth = "may never end, so it has no finite value"
    if ours is not None:
        worth = f"is worth {fixed(ours, 4)} from the start"
    optimum = "There is no optimum" if best is None else f"The optimum is {fixed(best, 4)}"
    optimum += ", for a learner that can tell the states apart" * run.learner.keeps_chances
    out.say(f"\n{whose} {worth}. {optimum}.")
    if run.agent == "linear-q" and run.options["features"] is None:
        out.say(
            "A few features may not be able to express the best policy. Try --features one-hot."
        )


def _print_report(
    out: Printer, run: Run, true_values: TrueValues, evaluation: dict[str, float] | None
) -> None:
    out.reading(run.level)
    learner = run.learner
    done = f"{plural(run.steps, 'step')}, {plural(run.episodes, 'episode')}"
    out.say(f"{run.level.title} · {learner.title} · seed {run.seed} · {done}", bold=True)
    note = f". Note: {learner.values_note}" if learner.values_note else ""
    out.say(f"{describe(run.in_use, run.options)}{note}\n")
    _print_learned(out, run)
    if run.episodes > 1:
        _print_curve(out, run, true_values.best_return)
    if run.level.has_model and run.has_policy:
        _print_worth(out, run, true_values.policy_value, true_values.optimal_value)
    if evaluation:
        wins = f", {percent(evaluation['win_rate'])} won" if "win_rate" in evaluation else ""
        out.say(f"Greedy episodes: mean return {fixed(evaluation['mean_return'], 4)}{wins}.")
    if true_values.cut_off:
        out.say(true_values.cut_off)
    if not run.run_state.stats.clock[REWARDED] and not any((run.weights or {}).values()):
        out.say("No reward has been seen yet, so there was nothing to learn from.")


@click.command("train")
@click.argument("level")
@flags.agent_flag
@click.option(
    "--steps", type=flags.COUNT, metavar="N", help=f"How many steps. Default: {USUAL_STEPS:,}."
)
@click.option("--episodes", type=flags.COUNT, metavar="N", help="How many episodes, instead.")
@click.option("--evaluate", type=flags.COUNT, metavar="N", help="Then play N greedy episodes.")
@click.option("--save", metavar="FILE", help="Then save the run in a new file, for rlplay open.")
@plot_flags
@flags.overwrite_flag
@flags.json_flag
@flags.seed_flag
@flags.theme_flags
@flags.option_flags((*LEVEL_OPTIONS, *LEARNER_OPTIONS))
def train_command(
    level: str,
    steps: int | None,
    episodes: int | None,
    evaluate: int | None,
    save: str | None,
    plot: str | None,
    view: str | None,
    overwrite: bool,
    as_json: bool,
    theme: Theme,
    **options: Any,
) -> None:
    """Let a learner learn LEVEL, and print what it learned."""
    if steps is not None and episodes is not None:
        raise InputError("Give --steps or --episodes, not both.")
    if evaluate == 0:
        raise InputError("--evaluate needs at least 1 episode.")
    if steps is None and episodes is None:
        steps = USUAL_STEPS
    if save and plot and realpath(save) == realpath(plot):
        raise InputError("Give --save and --plot a file each.")
    file = PlotFile.if_asked(plot, view, overwrite)
    run = run_with_progress(lambda: Run(level, **flags.given(options)), theme.ascii)
    if save:
        check_can_save(run)
        check_writable(save, may_replace(save, overwrite))
    if file:
        run_with_progress(lambda: file.choose(run, view), theme.ascii)
    trainer = Trainer(run, save, overwrite, theme.ascii)
    diverged = trainer.train(steps, episodes, file)
    evaluation = trainer.run_with_progress(lambda: run.evaluate(evaluate)) if evaluate else None
    if as_json:
        extras = {"evaluation": evaluation, "diverged": diverged}
        extras = {name: extra for name, extra in extras.items() if extra}
        print_json(trainer.run_with_progress(run.findings) | extras, theme.ascii)
        note_if_cut_off(run.level, theme.ascii)
    else:
        _print_report(
            Printer(theme),
            run,
            trainer.run_with_progress(lambda: _find_true_values(run)),
            evaluation,
        )
    if diverged:
        click.echo(diverged, err=True)
    if file:
        tell(trainer.run_with_progress(lambda: file.write(run)))
