"""Runs that version 0.2.0 saved, for every learner and kind of world, open whole and go on alike.

`expected.json` holds what that version itself read from each file.
"""

import json
import zipfile
from pathlib import Path

import pytest

import rlplay
from rlplay.core.state import named_arrays
from rlplay.lab.saved_names import stored_name
from tests.helpers import plain

FOLDER = Path(__file__).parents[1] / "saved" / "format-1"
EXPECTED = json.loads((FOLDER / "expected.json").read_text(encoding="utf-8"))
NEW_OPTIONS = {
    ("moves", "four"),
    ("baseline", "on"),
    ("target_network", "on"),
    ("replay", "on"),
    ("layers", "64x64"),
}
NEW_FOR = {
    "td": {("n", 1), ("lambda", 0), ("initial_v", 0)},
    "direct": {("alpha", "1/n"), ("initial_v", 0)},
    "dyna-q": {("kappa", 0), ("remember", "all")},
}


def _weighted(numbers):
    return sum(place * x for place, x in enumerate(numbers, 1))


def _assert_same(run, expected):
    def written(updates):
        return [[e.name, e.working, e.result] for e in (u.equation(run.learner) for u in updates)]

    new = NEW_OPTIONS | NEW_FOR.get(run.agent, set())
    options = {name: x for name, x in run.options.items() if (name, x) not in new}
    assert (run.steps, run.state, len(run.played), options) == tuple(
        expected[key] for key in ("steps", "state", "moves", "options")
    )
    assert _weighted(sum(n.values()) for n in run.visits.values()) == expected["visits"]
    sums = (
        run.curve.returns.sum(),
        _weighted(run.values.values()),
        sum((run.weights or {}).values()),
    )
    # A network's last digits depend on the processor.
    close = 1e-3 if run.agent == "dqn" else 1e-12
    assert sums == pytest.approx([expected[x] for x in ("returns", "values", "weights")], close)
    latest = [update for _, update in run.learner.updates_of(run.last.step.s)]
    for key, updates in ("last", run.learner.last_updates()[:3]), ("latest", latest[:2]):
        assert written(updates) == [[name, *rest] for name, _, *rest in expected[key]]


@pytest.mark.parametrize("name", EXPECTED)
def test_a_released_run_opens_whole_and_goes_on_as_it_would_have(name, tmp_path):
    run, expected = rlplay.open(FOLDER / f"{name}.rlplay"), EXPECTED[name]
    if "opened" not in expected:  # a planner's
        assert run.last.v.tolist() == pytest.approx(expected["values"], 1e-12)
        return
    _assert_same(run, expected["opened"])
    run.save(path := tmp_path / "again.rlplay")
    again = rlplay.open(path)
    with plain():
        again.advance(60)
    if run.agent == "dqn":  # it draws other batches, so its values are only near the old ones
        later = expected["60 steps later"]["values"]
        assert _weighted(again.values.values()) == pytest.approx(later, rel=0.5)
        return
    _assert_same(again, expected["60 steps later"])

    # Renaming a field must not change the names in a file.
    with zipfile.ZipFile(FOLDER / f"{name}.rlplay") as old, zipfile.ZipFile(path) as new:
        added = set(new.namelist()) - set(old.namelist())
    empty = {f"{stored_name(k)}.npy" for k, x in named_arrays(run.run_state).items() if not x.size}
    new_names = {"learner.episode.npy", "ledger.true_means.npy", "ledger.pulls.npy"}
    assert added - {"agent.samples.npy"} - empty == new_names - empty
    assert len(new.namelist()) == 1 + len(named_arrays(run.run_state))
