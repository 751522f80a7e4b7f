"""`rlplay.compare`: its numbers, and who does the work."""

import json
import math
import multiprocessing
import pickle
import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest
from scipy import stats

import rlplay
from rlplay import InputError, Run, compare
from rlplay.agents import LEARNERS
from rlplay.experiments import agent_configs, multi_seed_loop, worker_pool, worker_process
from rlplay.experiments.batch import Batch
from rlplay.experiments.measures import RunLength, best_return, score


def returns_of(level, agent, seeds, episodes):
    runs = [Run(level, agent, seed) for seed in seeds]
    for run in runs:
        run.advance(episodes=episodes)
    return np.array([run.curve.returns for run in runs])


def set_compiles(monkeypatch, compiles):
    monkeypatch.setattr(LEARNERS["q-learning"], "compiles", compiles)


def test_the_cliff_of_sutton_and_barto():
    """Example 6.6, read off the plot: the mean of episodes 101 to 500."""
    agents = ["sarsa", "q-learning"]
    found = compare("cliff", agents, 100, 500, seed=0, gamma=1, alpha=0.5, epsilon=0.1)
    assert [r.mean[100:].mean() for r in found.agents] == pytest.approx([-25, -48], abs=5)


@pytest.mark.slow
def test_the_testbed_of_sutton_and_barto():
    """Figures 2.2 and 2.4, read off the plots: the mean of pulls 901 to 1000."""
    agents, sweep = ["greedy", "epsilon-greedy", "ucb:c=2"], {"epsilon": [0.01, 0.1]}
    found = compare("testbed", agents, seeds=2000, steps=1000, seed=0, sweep=sweep)
    rewards = [result.mean[900:].mean() for result in found.agents]
    assert rewards == pytest.approx([1.04, 1.31, 1.38, 1.48], abs=0.08)
    assert [r.summary["return"].mean for r in found.agents] == pytest.approx(rewards)


@pytest.mark.parametrize("level", ["book", "testbed"])
@pytest.mark.parametrize(("seeds", "episodes"), [(3, 20), (500, 30), (2, 10_001)])
def test_the_band_is_students_interval_over_the_same_runs_as_run_gives(level, seeds, episodes):
    (result,) = compare(level, "q-learning", seeds, episodes, seed=5).agents
    returns = returns_of(level, "q-learning", range(5, 5 + seeds), episodes)
    margin = stats.t.ppf(0.975, seeds - 1) * returns.std(axis=0, ddof=1) / math.sqrt(seeds)
    np.testing.assert_allclose(result.mean, returns.mean(axis=0), atol=1e-12)
    np.testing.assert_allclose(result.high - result.mean, margin, atol=1e-9)
    np.testing.assert_allclose(result.mean - result.low, margin, atol=1e-9)
    assert result.x[-1] == episodes
    assert len(result.x) == (episodes if episodes <= 10_000 else 5001)


@pytest.mark.parametrize("agent", LEARNERS)
@pytest.mark.parametrize(
    ("name", "span"),
    [
        ("book", RunLength(6, False)),
        ("cross", RunLength(60, True)),
        ("testbed", RunLength(30, False)),
    ],
)
def test_a_reset_run_state_is_as_good_as_a_new_run(agent, name, span, monkeypatch):
    monkeypatch.setattr(multi_seed_loop, "compiled", lambda function, args: function)
    level = rlplay.load(name, max_steps=15)
    (config,) = agent_configs.agent_configs(level, [agent], {}, {})
    if not config.compiles or not multi_seed_loop.suits(config.start(3), span):
        assert (
            level.blueprint.generated or not config.compiles or "layers" in config.start(3).options
        )
        return
    first = config.start(3)
    run_state, seeds = multi_seed_loop.new_multi_seed_loop(first, range(3, 6), span)
    scores = multi_seed_loop.run_multi_seed_loop(run_state, seeds, span, first.world, lambda: None)
    for i, seed in enumerate(range(3, 6)):
        run = Run(level, agent, seed)
        run.advance(**{"steps" if span.in_steps else "episodes": span.length})
        for measure, expected in score(run.curve, span, best_return(run.level), run.world).items():
            np.testing.assert_array_equal(scores[measure][i], expected)


def test_one_seed_is_that_run_and_has_no_width():
    (result,) = compare("book", "sarsa", seeds=1, episodes=30, seed=9).agents
    expected = returns_of("book", "sarsa", [9], 30)[0].tolist()
    assert result.low.tolist() == result.mean.tolist() == result.high.tolist() == expected


def test_results_do_not_depend_on_who_does_the_work(monkeypatch):
    def go(**how):
        return compare("book", "q-learning", seeds=40, episodes=400, seed=1, noise=0.3, **how)

    expected = go(workers=1)
    assert go(workers=3) == expected
    with ThreadPoolExecutor(2) as threads:
        assert go(executor=threads) == expected
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as processes:
        assert go(executor=processes) == expected
    set_compiles(monkeypatch, False)
    assert go(workers=2) == expected


@pytest.mark.parametrize("name", ["book", "racing-car", "testbed", "gym:Taxi-v4"])
def test_a_pickled_world_is_still_constant(name):
    (config,) = agent_configs.agent_configs(rlplay.load(name), ["sarsa"], {}, {})
    mdp = pickle.loads(pickle.dumps(config, protocol=4)).start(0).world.mdp
    assert not any(part.flags.writeable for part in mdp if isinstance(part, np.ndarray))


def test_a_worker_process_reports_errors_and_its_own_end():
    (config,) = agent_configs.agent_configs(rlplay.load("book"), ["sarsa"], {}, {})
    process = worker_process.WorkerProcess()
    with pytest.raises(InputError, match="seed must be"):
        process.work(Batch(0, config, range(-1, 0), RunLength(1, False)))
    process._process.kill()
    with pytest.raises(InputError, match="sarsa ended its process"):
        process.work(Batch(0, config, range(1), RunLength(1, False)))
    process.stop()


def test_a_small_job_waits_for_neither_compiler_nor_processes():
    script = (
        "import sys, rlplay; from rlplay.experiments import worker_pool;"
        "worker_pool.WorkerProcess = None;"
        "worker_pool.NUMBA_LOAD_SECONDS = 60;"  # so that the job is small on a busy machine too
        "rlplay.compare('book', ['sarsa', 'td'], seeds=3, episodes=10);"
        "print({'numba', 'textual', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_memory_does_not_grow_with_the_seeds(monkeypatch):
    def peak(seeds):
        tracemalloc.start()
        compare("testbed", "greedy", seeds=seeds, steps=2000, workers=1)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    monkeypatch.setattr(worker_pool, "LEAST_PENDING", 4)
    # As large a job, because a small one would leave the compiler's 45 MB to be counted below.
    compare("testbed", "greedy", seeds=4000, steps=2000, workers=1)
    assert peak(4000) < 1.5 * peak(800)


def test_length_and_regret():
    optimal, random = compare("cliff", ["optimal", "random"], 4, 5, seed=0, max_steps=50).agents
    assert optimal.length.mean.tolist() == [13] * 5
    assert optimal.regret.mean.tolist() == [0] * 5
    assert random.regret.mean == pytest.approx(np.cumsum(-13 - random.mean))
    assert random.summary["regret"].mean == random.regret.mean[-1]
    assert random.error is None


def test_under_steps_a_point_holds_the_latest_episode():
    run = Run("book", "sarsa", seed=2)
    run.advance(steps=300)
    found = compare("book", "sarsa", seeds=1, steps=300, seed=2)
    curve, (result,) = run.curve, found.agents
    assert found.unit == "steps"
    assert result.x.tolist() == list(range(curve.steps[0], 301))
    latest = [max(i for i, end in enumerate(curve.steps) if end <= x) for x in result.x]
    assert result.mean == pytest.approx(curve.returns[latest])
    assert result.length.mean == pytest.approx(curve.lengths[latest])


def test_many_steps_are_binned():
    (result,) = compare("cliff", "q-learning:epsilon=0", seeds=2, steps=50_001, seed=0).agents
    assert len(result.x) <= 10_000
    assert (result.x[-1], result.mean[-1], result.length.mean[-1]) == (50_001, -13, 13)


def test_too_few_steps_for_an_episode_leave_an_empty_curve():
    (result,) = compare("cliff", "sarsa", seeds=2, steps=5).agents
    assert result.to_dict()["mean"] == []
    assert result.summary["return"] is None


def test_error_is_against_the_optimum_or_the_fixed_policy():
    level = rlplay.load("book")
    found = compare(level, ["optimal", "sarsa"], 1, 250, seed=4, measure="error")
    optimal, sarsa = found.agents
    run = Run(level, "sarsa", seed=4)
    run.advance(episodes=250)
    truth = rlplay.solve(level).values
    gaps = [run.values[state] - truth[state] for state in run.q]
    assert optimal.error.mean.max() < 1e-6
    assert sarsa.error.mean[-1] == pytest.approx(math.sqrt(np.mean(np.square(gaps))), abs=1e-5)
    assert (len(sarsa.error.x), sarsa.error.x[-1]) == (100, 250)
    assert sarsa.mean.tolist() == run.curve.returns.tolist()
    (td,) = compare("random-walk", "td:alpha=0.02", 3, 600, seed=0, measure="error").agents
    assert td.error.mean[-1] < 0.08 < td.error.mean[0]


def test_a_measure_that_does_not_exist_is_none():
    found = compare("racing-car", "sarsa", 2, 3, gamma=1, max_steps=20, measure="error")
    assert found.agents[0].error is found.agents[0].summary["error"] is None
    assert json.loads(json.dumps(found.to_dict(), allow_nan=False)) == found


def test_a_world_with_no_model_has_neither_regret_nor_error():
    found = compare("chase-small", "dqn", 2, 3, measure="error")
    assert found.best_return is found.agents[0].regret is found.agents[0].error is None
    assert found.table()[0] == ["agent", "seeds", "return", "length"]


def test_the_result_is_shaped_like_the_json():
    found = compare("cliff", ["optimal"], seeds=2, episodes=2)
    assert found["agents"][0]["mean"] is found.agents[0].mean
    assert {"agent", "x", "mean", "low", "high"} <= found.agents[0].keys()
    assert found.best_return == -13
    assert repr(found).splitlines()[1].split() == ["optimal", "2", "-13.00", "13.00", "0.00"]


def test_progress_counts_runs_up_to_the_total():
    seen = []
    compare("book", ["sarsa", "td"], 3, 5, progress=lambda *counts: seen.append(counts))
    assert seen == sorted(seen)
    assert (seen[0], seen[-1]) == ((0, 6), (6, 6))


def test_ctrl_c_keeps_what_has_finished():
    def interrupt(done, total):
        if done:
            raise KeyboardInterrupt

    found = compare("testbed", "greedy", seeds=10**7, steps=1000, progress=interrupt)
    assert not found.complete
    assert 0 < found.agents[0].seeds < found.seeds
    assert found.agents[0].mean[-1] == pytest.approx(1, abs=0.8)


@pytest.mark.parametrize("compiles", [True, False])
def test_another_thread_can_cancel_in_the_middle_of_a_run(compiles, monkeypatch):
    set_compiles(monkeypatch, compiles)
    cancel, calls = threading.Event(), threading.Semaphore(0)
    how = {"steps": 10**15, "cancel": cancel, "progress": lambda *_: calls.release()}
    with ThreadPoolExecutor(1) as background:
        future = background.submit(compare, "book", "q-learning", **how)
        for _ in range(5):
            calls.acquire(timeout=60)
        cancel.set()
        found = future.result(60)
    assert (found.complete, found.agents[0].seeds, len(found.agents[0].x)) == (False, 0, 0)
    for thread in threading.enumerate():
        if thread.name.startswith("rlplay_"):
            thread.join(60)
            assert not thread.is_alive()


def test_by_steps_only_a_bandit_has_regret():
    assert compare("cliff", "random", 2, steps=50).agents[0].regret is None
    assert compare("tea-stall", "random", 2, steps=50).agents[0].regret.x[-1] == 50
