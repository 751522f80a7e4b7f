"""Large inputs, progress and Ctrl-C."""

import signal
import sys
from unittest import mock

import numpy as np
import pytest

import rlplay
from rlplay.core import progress
from rlplay.planning import bellman, graph
from tests.benchmarks import inputs
from tests.helpers import level, table
from tests.terminal import RLPLAY, Terminal

NEVER_REPORTS = """
import hashlib
from rlplay.cli.long_jobs import run_with_progress

run_with_progress(lambda: hashlib.pbkdf2_hmac("sha512", b"", b"", 2**31 - 1, 2**20), ascii=True)
"""


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ([*RLPLAY, "train", "book", "--agent", "dqn", "--steps", "1e12"], r"░ step [\d,]+, ep"),
        ([*RLPLAY, "train", "book", "--steps", "9", "--evaluate", "1e15"], "░ Evaluating"),
        ([*RLPLAY, "solve", "book", "--sweeps", "1e12", "--ascii"], r"- Sweep [\d,]+, \d+ s"),
        ([sys.executable, "-c", NEVER_REPORTS], "Loading"),  # one long call, in C
    ],
    ids=["train", "evaluate", "solve", "in C"],
)
def test_a_long_job_shows_progress_and_stops_on_ctrl_c(command, shown):
    with Terminal(command) as terminal:
        terminal.expect(shown)
        terminal.process.send_signal(signal.SIGINT)
        assert terminal.exit_code() == 130
        kept = " To resume your last run: rlplay open" * ("train" in command)
        assert terminal.text.strip().splitlines()[-1].strip() == f"rlplay: Stopped.{kept}"


def test_a_watcher_gets_a_solvers_progress_and_can_stop_it():
    def stop(activity, share):
        if "sweep" in activity:
            raise TimeoutError(activity)

    with progress.watching(stop), pytest.raises(TimeoutError, match="Solving: sweep 1"):
        rlplay.solve(level(inputs.grid(52)))


def test_json_in_blocks_is_the_json_of_the_whole(cli, write):
    path = write(inputs.grid(50, "open"))
    report = cli.json("solve", path, "--sweeps", 3)
    assert report == rlplay.solve(path, sweeps=3).report()
    assert (len(report["q"]), report["q"]["AW49"]) == (2500, {"exit": 1})
    assert cli.json("train", "cross", "--steps", 1, "--agent", "td")["q"] == {}


def test_a_large_backup_has_the_bits_of_a_small_one():
    grid = rlplay.load(level(inputs.grid(20)), living_reward=-0.04)
    with mock.patch.object(bellman, "MOST_SMALL_OUTCOMES", 0):
        as_if_large = rlplay.solve(grid, sweeps=40).q_array
    np.testing.assert_array_equal(as_if_large, rlplay.solve(grid, sweeps=40).q_array)


@pytest.mark.parametrize(("ends", "gamma"), [(True, 1), (True, 0.9), (False, 0.999)])
def test_a_table_with_long_range_moves_takes_few_sweeps_and_no_elimination(ends, gamma):
    large = rlplay.load(level(inputs.table(21_000, ends)), gamma=gamma)
    with mock.patch("scipy.sparse.linalg.splu", side_effect=AssertionError):
        v = rlplay.solve(large, "policy-iteration").v
    assert large.model.sweep(v) == pytest.approx(v, abs=1e-10)
    swept = rlplay.solve(large)
    assert swept.v == pytest.approx(v, abs=1e-7)
    assert swept.sweeps < 600


def test_a_grid_has_no_long_range_moves_even_if_a_cliff_leads_everywhere():
    text = inputs.grid(52, "open").replace("S .", ". X")
    grid = level(f'start = "anywhere"\n{text}[tiles.X]\ncliff = -1')
    assert not graph.Graph(grid.model).has_long_range_moves


def test_policy_iteration_on_a_large_grid_takes_few_rounds():
    grid = rlplay.load(level(inputs.grid(102, "open")), gamma=1, living_reward=-1)
    solution = rlplay.solve(grid, "policy-iteration")
    assert solution.sweeps <= 3
    assert grid.model.sweep(solution.v) == pytest.approx(solution.v, abs=1e-9)


def test_a_long_chain_of_risks_takes_few_searches():
    rows = [("a", "go", "end", 1, 1), ("0", "stay", "0", 1, -1)]
    rows += [(str(s + 1), "go", to, 0.5, -1) for s in range(200) for to in (str(s), "end")]
    search = mock.patch.object(graph.Graph, "search", autospec=True, side_effect=graph.Graph.search)
    with search as searches:
        values = rlplay.solve(table(rows)).values
    assert (values["a"], values["200"]) == (1, None)
    assert searches.call_count < 20
