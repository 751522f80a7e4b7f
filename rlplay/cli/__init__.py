"""The command line. Each command's module is imported only when it is called."""

import gc
import importlib
import os

import click

from rlplay.cli.failures import ErrorReportingGroup, prepare_streams
from rlplay.core.errors import InputError, unknown

COMMANDS = {
    "play": ("play", "Play a level yourself; the learner learns from you."),
    "watch": ("play", "Watch a learner or a planner at work."),
    "train": ("train", "Let a learner learn, with no screen."),
    "solve": ("solve", "Plan on the true model."),
    "learn": ("learn", "Learn from recorded episodes, as in a homework problem."),
    "compare": ("compare", "Compare learners over many seeds."),
    "race": ("play", "Watch two to four learners side by side."),
    "open": ("play", "Continue a saved run, or the one that you last quit."),
    "fit": ("play", "Fit a curve to noisy points: least squares and overfitting."),
    "lesson": ("lesson", "Take the course: short lessons, each with a prediction to test."),
    "challenge": ("challenge", "Can you beat the learner, knowing only what it knows?"),
    "quiz": ("quiz", "Practise the updates by hand, or print a worksheet."),
    "assignment": ("assignment", "Write a task sheet and starter code."),
    "grade": ("grade", "Run students' files, and check them against a rule."),
    "edit": ("edit", "Paint a level, while its optimal policy redraws."),
    "serve": ("serve", "Let a class join over SSH."),
    "list": ("listing", "List the built-in levels, agents, lessons and more."),
}


class Commands(ErrorReportingGroup):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in COMMANDS:
            raise InputError(
                f"{unknown('command', cmd_name, COMMANDS)} To open a level: rlplay play LEVEL"
            )
        module = importlib.import_module(f"rlplay.cli.{COMMANDS[cmd_name][0]}")
        command: click.Command = getattr(module, f"{cmd_name}_command")
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, about) for name, (_, about) in COMMANDS.items()])

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """With no command, play."""
        if not args or (args[0].startswith("-") and args[0] not in ("-h", "--help", "--version")):
            args = ["play", *args]
        return super().parse_args(ctx, args)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="rlplay")
def rlplay() -> None:
    """A terminal playground for reinforcement learning. With no command, it plays the book grid."""


def main() -> None:
    # Nothing here gains from BLAS's threads, and starting them takes longer than a small job.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports and the compiler make many long-lived objects, and scanning them pauses the screen.
    gc.set_threshold(50_000, 20, 100)
    prepare_streams()
    rlplay(prog_name="rlplay")
