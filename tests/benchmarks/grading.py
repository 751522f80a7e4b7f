"""Grades a class of 120 for each assignment, and checks the marks. The target is a minute."""

import json
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from tests.coursework.answers import RIGHT, hand_in, planted

CLASS, TARGET_SECONDS = 120, 60
BROKEN = ["while True: pass", "x = bytearray(2**32)", "import os; os.abort()"]


def main():
    print("| Assignment | Files | Right marks | Seconds |\n|---|--:|--:|--:|")
    failed = False
    for rule, right in RIGHT.items():
        wrong = [code for _, code in planted(rule)]
        codes = [*BROKEN, *islice(cycle(right * 3 + wrong), CLASS - len(BROKEN))]
        with tempfile.TemporaryDirectory() as folder:
            command = ["grade", hand_in(Path(folder), codes), "--as", rule, "--json"]
            started = time.monotonic()
            done = subprocess.run([sys.executable, "-m", "rlplay", *command], capture_output=True)
            seconds = time.monotonic() - started
        marks = zip(codes, json.loads(done.stdout), strict=True)
        agreed = sum((mark["score"] == 1) == (code in right) for code, mark in marks)
        print(f"| `{rule}` | {CLASS} | {agreed} | {seconds:.0f} |", flush=True)
        failed |= agreed < CLASS or seconds > TARGET_SECONDS
    print()
    sys.exit(failed)


if __name__ == "__main__":
    main()
