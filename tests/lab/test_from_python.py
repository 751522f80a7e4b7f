"""Levels, policies and logs from Python objects; and results as HTML, arrays and DataFrames."""

import re
import signal
import textwrap

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import sparse

import rlplay
from rlplay import InputError
from rlplay.lab import html
from rlplay.lab.catalogue import built_in_names

# The forest example in the manual of the MDP Toolbox (Chadès and others), at γ = 0.9.
P = np.array([[[0.1, 0.9, 0], [0.1, 0, 0.9], [0.1, 0, 0.9]], [[1, 0, 0]] * 3])
R = np.array([[0, 0], [0, 1], [4, 2]])
R3 = np.repeat(R.T[:, :, None], 3, axis=2)
FOREST = [26.244, 29.484, 33.484]
MIXED = {"cool": {"slow": 0.5, "fast": 0.5}, "warm": "slow"}
EPISODES = [
    [("A", "go", "B", -1), ("B", "go", "(0, 1)", 2.5)],
    [("B", "go", "A", 1), ("A", "go", "B", -1)],
    [("B", "stay", "(0, 1)", 4)],
]


@pytest.fixture
def no_matplotlib(monkeypatch):
    monkeypatch.setattr(html, "find_spec", lambda name: None)


def as_sparse(array):
    return [sparse.csr_matrix(part) for part in array]


@pytest.mark.parametrize(
    "p, r",
    [
        (P, R),
        (P.tolist(), R3.tolist()),
        (P.astype(np.float32), sparse.csr_array(R)),
        (as_sparse(P), as_sparse(R3)),
        (np.array(as_sparse(P), object), R),
    ],
)
def test_arrays_of_any_kind_give_the_published_values(p, r):
    solution = rlplay.solve(rlplay.from_arrays(p, r))
    assert solution.values.to_numpy() == approx(FOREST)
    assert solution.policy == {s: ["0"] for s in "012"}


@pytest.mark.parametrize(
    "p, r, problem",
    [
        (P[0], R, "P has the shape (3, 3)"),
        (P.swapaxes(0, 1), R, "swapaxes"),
        (P, R.T, "R has the shape (2, 3)"),
        (P * 0.5, R, "P[0, 0, :] adds up to 0.5"),
        (np.where(P == 0.9, np.nan, P), R, "P[0, 0, 1] is nan"),
        (-P, R, "P[0, 0, 0] is -0.1"),
        (P, np.where(R == 4, np.inf, R), "R[2, 0] is inf"),
        ([[[1], [1, 0]]], R, "rows of equal length"),
        (P, None, "R must be an array"),
        ("P", R, "P must be an array"),
    ],
)
def test_bad_arrays_are_refused(p, r, problem):
    with pytest.raises(InputError, match=re.escape(problem)):
        rlplay.from_arrays(p, r)


def test_a_level_from_arrays_has_episodes_and_says_why_it_is_not_saved(tmp_path):
    level = rlplay.from_arrays([[[0, 1, 0], [0, 0, 1], [0, 0, 1]]], [[1], [2], [0]], 1, start=0)
    assert rlplay.solve(level).values == {"0": 3, "1": 2, "2": 0}
    assert rlplay.compare(level, ["sarsa"], seeds=2, episodes=2).agents[0].mean.tolist() == [3, 3]
    with pytest.raises(InputError, match="given as arrays"):
        rlplay.Run(level).save(tmp_path / "a.rlplay")
    with pytest.raises(InputError, match="not terminal"):
        rlplay.from_arrays([[[0, 1], [0, 1]]], [[1], [0]], start=1)


@pytest.mark.parametrize("name", ["book", "windy", "racing-car"])
def test_indented_text_is_the_same_level_and_can_be_saved(name, tmp_path):
    level = rlplay.from_text("\n" + textwrap.indent(rlplay.load(name).text, "    ") + "    ")
    assert rlplay.solve(level).values == rlplay.solve(name).values
    rlplay.Run(level).save(tmp_path / "a.rlplay")
    assert rlplay.open(tmp_path / "a.rlplay").level.title == level.title


def test_a_dict_policy_is_solved_learned_and_saved(tmp_path):
    # V(cool) = 1.5 + 0.5·(0.75·V(cool) + 0.25·V(warm)); V(warm) = 1 + 0.25·(V(cool) + V(warm))
    exact = {"cool": 20 / 7, "warm": 16 / 7, "overheated": 0}
    assert rlplay.solve("racing-car", policy=MIXED, gamma=0.5).values == approx(exact)
    for agent in ("td:alpha=0.01", "model-based"):
        run = rlplay.Run("racing-car", agent, seed=1, policy=MIXED, gamma=0.5)
        run.advance(steps=4000)
        assert run.values == approx(exact, abs=0.15) and run.visits["warm"]["fast"] == 0
    run.save(tmp_path / "a.rlplay")
    assert rlplay.open(tmp_path / "a.rlplay").policy == run.policy
    best = rlplay.solve("book")
    assert rlplay.solve("book", policy=best.policy).values == approx(best.values)


def test_a_policy_too_large_to_open_again_is_not_saved(tmp_path):
    level = rlplay.from_arrays([sparse.eye(30_000)] * 2, np.ones((30_000, 2)))
    run = rlplay.Run(level, "td", policy=dict.fromkeys(range(30_000), 1))
    with pytest.raises(InputError, match="too many states"):
        run.save(tmp_path / "a.rlplay")


@pytest.mark.parametrize(
    "policy, problem",
    [
        ({"cool": "slow"}, "no action for state warm"),
        (MIXED | {"cooll": "slow"}, "Did you mean cool?"),
        (MIXED | {"warm": "slo"}, "Did you mean slow?"),
        (MIXED | {"warm": {"slow": 0.4}}, "in warm add up to 0.4"),
        (MIXED | {"warm": {"slow": np.nan}}, "from 0 to 1"),
        (["slow", "slow"], "not a list"),
    ],
)
def test_a_bad_policy_is_refused(policy, problem):
    with pytest.raises(InputError, match=re.escape(problem)):
        rlplay.Run("racing-car", "direct", policy=policy)


@pytest.mark.parametrize("agent", ["direct", "q-learning", "model-based"])
def test_lists_and_dataframes_give_what_the_file_gives(agent, tmp_path):
    columns = ("episode", "state", "action", "next", "reward")
    rows = [(number, *row) for number, episode in enumerate(EPISODES, 1) for row in episode]
    frame = pd.DataFrame(rows, columns=columns)
    frame.to_csv(tmp_path / "log.csv", index=False)
    expected = rlplay.learn(tmp_path / "log.csv", agent)
    gym_order = [[(s, a, r, s2) for s, a, s2, r in episode] for episode in EPISODES]
    frames = frame, frame.set_index("episode"), frame.to_dict("records")
    for log in (EPISODES, gym_order, [columns, *rows], *frames):
        found = rlplay.learn(log, agent)
        assert (found.values, found.q, found.episodes) == (expected.values, expected.q, 3)


def test_tuples_may_have_numbers_or_tuples_for_states():
    assert rlplay.learn([(0, 1, 2.0, 1), (1, 0, 3.0, 2)]).values == {"0": 5, "1": 3, "2": 0}
    assert rlplay.learn([(0, 1, 2.0, 1, True), (1, 0, 3, 2, True)]).values["0"] == 2
    assert rlplay.learn([((0, np.int64(1)), "go", (0, 2), 3)]).values["(0, 1)"] == 3


@pytest.mark.parametrize(
    "log, problem",
    [
        ([], "no transitions"),
        (7, "A log is a path"),
        ([EPISODES[0], [("A", "go", "B", np.nan)]], "Episode 2, row 1"),
        ([*EPISODES[0], ("A", "go")], "Row 3"),
        ([(0, 1, 2, 3)], "Name the fields"),
        (pd.DataFrame({"state": ["A"], "action": ["go"], "next": ["B"]}), "called reward"),
    ],
)
def test_a_bad_log_is_refused(log, problem):
    with pytest.raises(InputError, match=problem):
        rlplay.learn(log)


def test_values_go_out_as_arrays_and_dataframes(tmp_path):
    solution = rlplay.solve("cliff")
    grid, frame = solution.values.to_grid(), solution.to_pandas()
    assert grid.shape == (4, 12) and grid[3, 0] == -13 and np.isnan(grid[3, 1:11]).all()
    assert solution.q.to_grid()[3, 0].tolist() == list(solution.q["A4"].values())
    assert frame.loc["A4", ["value", "policy", "Q(east)"]].tolist() == [-13, "north", -113]
    with pytest.raises(InputError, match="not the cells"):
        rlplay.solve("racing-car").values.to_grid()
    for agent in ("td", "sarsa"):
        run = rlplay.Run("cliff", agent)
        run.step("north")
        assert run.to_pandas().loc["A4", "N(north)"] == 1
    found = rlplay.compare("book", ["td", "sarsa"], seeds=2, episodes=3)
    found.to_csv(tmp_path / "a.csv")
    pd.testing.assert_frame_equal(found.to_pandas(), pd.read_csv(tmp_path / "a.csv"))


@pytest.mark.parametrize("name", [*built_in_names(), "gym:Taxi-v4", "gym:FrozenLake-v1"])
def test_every_level_shows_itself_and_a_run_without_solving(name, no_matplotlib):
    level = rlplay.load(name, seed=1)
    assert "γ" in level._repr_html_() and "optimum" not in vars(level)
    run = rlplay.Run(level, seed=1)
    run.advance(steps=3)
    assert "3 steps" in run._repr_html_()


@pytest.mark.parametrize("name", ["racing-car", "chase-small", "mountain-car"])
def test_a_world_that_is_not_a_grid_has_a_picture(name):
    assert "<img" in rlplay.load(name)._repr_html_() and "<img" in rlplay.Run(name)._repr_html_()


def test_users_text_is_escaped(no_matplotlib):
    row = '["<i>s", "<i>a", "<i>end", 1, 7.25]'
    level = rlplay.from_text(f'kind="table"\ntitle="<i>t"\nstart="<i>s"\ntransitions=[{row}]')
    found = rlplay.compare(level, ["sarsa"], seeds=2, episodes=2)
    (run := rlplay.Run(level)).step()
    for thing in (level, rlplay.solve(level), run, found):
        page = thing._repr_html_()
        assert "<i>" not in page and "&lt;i&gt;" in page and "7.25" in page and "<img" not in page


def test_a_large_grid_shows_a_corner_and_a_picture_of_the_whole():
    page = rlplay.from_text("S" + "." * 199 + "\n" + ("." * 200 + "\n") * 198 + "." * 199 + "G")
    page = page._repr_html_()
    assert page.count("<td") == 400 and "200 × 200" in page and "<img" in page


def test_an_interrupt_within_a_step_waits_for_the_step_to_end():
    run, same = (rlplay.Run("cliff", "sarsa", seed=1) for _ in range(2))
    burst = run._burst_towards

    def interrupted_burst(*limits):
        signal.raise_signal(signal.SIGINT)
        burst(*limits)

    run._burst_towards = interrupted_burst
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            run.advance(steps=100)
    finally:
        after = signal.signal(signal.SIGINT, before)
    same.step()
    assert (run.steps, run.q, after) == (1, same.q, signal.default_int_handler)
