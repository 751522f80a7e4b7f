"""The example notebook runs in a real kernel."""

from pathlib import Path

import nbformat
from nbclient import NotebookClient

EXAMPLE = Path(__file__).parents[2] / "rlplay/docs/example.ipynb"
SHOW_AT_ONCE = """
import signal
from rlplay.core import notebook_progress
notebook_progress.SECONDS_BEFORE = notebook_progress.SECONDS_BETWEEN = 0
rlplay.solve("cliff"), rlplay.compare("book", ["td"], seeds=2, episodes=2);
"""
INTERRUPT = """
run = rlplay.Run("cliff", "sarsa", seed=3)
run.advance(steps=10**9, progress=lambda: run.steps > 50 and signal.raise_signal(signal.SIGINT))
"""
GO_ON = """
same = rlplay.Run("cliff", "sarsa", seed=3)
run.advance(steps=100)
same.advance(steps=run.steps)
assert run.q == same.q
"""


def test_the_example_runs_shows_progress_and_goes_on_after_an_interrupt(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    notebook = nbformat.read(EXAMPLE, 4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    notebook.cells += map(nbformat.v4.new_code_cell, (SHOW_AT_ONCE, INTERRUPT, GO_ON))
    bars = {}

    class Client(NotebookClient):
        def process_message(self, message, cell, index):
            if "<progress" in str(message["content"].get("data")):
                bars.setdefault(cell.source, []).append(message["content"]["data"]["text/plain"])
            return super().process_message(message, cell, index)

    Client(notebook, timeout=120, allow_error_names=["KeyboardInterrupt"]).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    shown = "".join(output.get("data", {}).get("text/html", "") for output in outputs)
    # The values are those of the classic grid in UC Berkeley's CS188 lectures.
    assert all(f">{value}<" in shown for value in ("0.64", "0.74", "0.85", "0.49", "0.28"))
    assert shown.count("<img") >= 2 and "<progress" not in shown
    assert [x.get("ename") for x in outputs if x.output_type in ("error", "stream")] == [
        "KeyboardInterrupt"
    ]
    assert "Solving" in bars[SHOW_AT_ONCE] and "0 of 2 runs" in bars[SHOW_AT_ONCE]
    assert bars[INTERRUPT][0].startswith("Step ")
