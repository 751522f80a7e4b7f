"""Runs the benchmarks. Each prints its tables as Markdown, for rlplay/docs/speed.md."""

import compileall
import os
import subprocess
import sys
import time
from pathlib import Path

import click

import rlplay

USUAL = (
    "small",
    "compiling",
    "large",
    "learners",
    "app",
    "learning",
    "solving",
    "many_seeds",
    "grading",
    "own",
)
PARTS = (*USUAL, "deep", "watching", "classroom")


@click.command(help=f"Run these PARTS, or all but the last three of: {', '.join(PARTS)}.")
@click.argument("parts", metavar="[PARTS]...", nargs=-1, type=click.Choice(PARTS))
def main(parts):
    compileall.compile_dir(Path(rlplay.__file__).parent, quiet=1)  # as pip does
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as the command line does
    failed = False
    for part in parts or USUAL:
        click.echo(f"## {part}\n")
        started = time.monotonic()
        failed |= bool(subprocess.call([sys.executable, "-m", f"{__package__}.{part}"]))
        click.echo(f"Took {time.monotonic() - started:.0f} s, at load {os.getloadavg()[0]:.1f}.\n")
    sys.exit(failed)


main()
