"""When the compiler is called for, and what a faulty cache costs: nothing but time."""

import os
import subprocess
import sys
import threading
from pathlib import Path
from unittest import mock

import pytest

import rlplay
from rlplay.core import code_cache, compiling
from rlplay.core.rng import stream
from rlplay.lab import engine
from rlplay.worlds.bandit import draw_means
from tests.helpers import plain, state_of
from tests.serving import needs_unix

SCRIPT = """
import numpy as np
from rlplay.core import compiling, progress, rng
from rlplay.worlds.bandit import draw_means

args = rng.stream(1, "test"), np.zeros(3)
with progress.watching(lambda doing, share: print(doing)):
    compiling.compiled(draw_means, args)(*args)
print(args[1].tolist())
"""
FULL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))"


def start(cache, first=""):
    env = os.environ | {"XDG_CACHE_HOME": str(cache), "PYTHONDONTWRITEBYTECODE": "1"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.Popen([sys.executable, "-c", first + SCRIPT], env=env, text=True, **pipes)


def had_to_compile(process):
    """It must get the right answer either way."""
    means = [0.0] * 3
    draw_means(stream(1, "test"), means)
    *said, answer = process.communicate()[0].splitlines()
    assert (process.returncode, answer) == (0, str(means))
    assert said in ([], ["Compiling"])
    return bool(said)


@needs_unix
def test_copies_may_compile_at_once_and_damaged_code_is_replaced(tmp_path):
    first, second = start(tmp_path), start(tmp_path)
    assert had_to_compile(first) | had_to_compile(second)
    (file,) = tmp_path.glob("*/*/*/*")
    code = bytearray(file.read_bytes())
    code[code.index(b"\x7fELF") + 100] ^= 1
    file.write_bytes(code)
    assert had_to_compile(start(tmp_path))
    assert not had_to_compile(start(tmp_path))


@needs_unix
def test_a_cache_that_is_full_or_cannot_be_made_is_done_without(tmp_path):
    (tmp_path / "file").touch()
    full, unmade = start(tmp_path, FULL_DISK), start(tmp_path / "file")
    assert had_to_compile(full) and had_to_compile(unmade)
    assert [file.stat().st_size for file in tmp_path.glob("*/*/*/*")] == [1000]
    assert had_to_compile(start(tmp_path))


def test_only_what_was_written_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(code_cache, "fixed_folder", tmp_path)
    code_cache.write("key", "this processor", b"code")
    assert code_cache.read("key", "another processor") is None
    with mock.patch.object(Path, "write_bytes", side_effect=PermissionError):
        code_cache.write("key", "this processor", b"other code")
    assert code_cache.read("key", "this processor") == b"code"
    (file,) = tmp_path.glob("*/*")
    for size in (35, 0):
        os.truncate(file, size)
        assert code_cache.read("key", "this processor") is None


def test_two_processors_that_share_a_home_keep_their_own_code(tmp_path, monkeypatch):
    monkeypatch.setattr(code_cache, "fixed_folder", tmp_path)
    code_cache.write("key", "one", b"first")
    code_cache.write("key", "other", b"second")
    assert [code_cache.read("key", stamp) for stamp in ("one", "other")] == [b"first", b"second"]


def test_a_run_goes_on_while_it_is_compiled_and_ends_the_same(monkeypatch):
    run, twin = (rlplay.Run("book", "q-learning", seed=3) for _ in range(2))
    with plain():
        twin.advance(steps=20_000)
    may_finish, compile_for = threading.Event(), compiling.backend().compile_for

    def held_back(*args, **kwargs):
        may_finish.wait(60)
        return compile_for(*args, **kwargs)

    monkeypatch.setattr("rlplay.core.numba_backend.compile_for", held_back)
    eager = {"NUMBA_LOAD_SECONDS": -1, "COMPILERS_TURN": 0}
    with mock.patch.multiple(compiling, _compiled={}, _compiling={}, **eager):
        run.advance(steps=1000)
        assert compiling.is_compiling()
        may_finish.set()
        compiling.COMPILERS_TURN = None
        run.advance(steps=19_000)
        assert len(compiling._compiled) == 1
    assert state_of(run) == state_of(twin)


@pytest.mark.parametrize(
    ("first", "reason"),
    [
        ("os.environ['NUMBA_DISABLE_JIT'] = '1'", "NUMBA_DISABLE_JIT switches it off."),
        ("sys.modules['numba'] = None", "import of numba halted; None in sys.modules."),
    ],
)
def test_without_numba_it_runs_and_says_so_once(first, reason):
    work = "rlplay.compare('cliff', ['sarsa'], seeds=2, episodes=3, seed=1).agents[0].mean.tolist()"
    script = f"""
import os, sys, rlplay
from rlplay.core import compiling
{first}
compiling.NUMBA_LOAD_SECONDS = -1
rlplay.solve('book')
print({work})
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stderr == f"rlplay: Long runs are slow without Numba. {reason}\n"
    assert done.stdout == f"{eval(work)}\n"


@pytest.mark.parametrize(
    ("seconds", "cached", "worth_it"),
    [(0.1, True, False), (1, True, True), (1, False, False), (60, False, True)],
)
def test_a_job_waits_only_if_that_is_quicker(seconds, cached, worth_it, monkeypatch):
    monkeypatch.setattr(code_cache, "holds", lambda key: cached)
    monkeypatch.setattr(compiling, "_compiled", {})
    assert compiling.worth_compiling(draw_means, (), seconds) == worth_it


@pytest.mark.parametrize("length", ["steps", "episodes"])
def test_a_long_run_soon_calls_for_the_compiler(length, monkeypatch):
    def call_if_long(function, args, plain_seconds, asks_again):
        if plain_seconds > 1e6:
            raise StopIteration
        return compiling.quickest(function, args, plain_seconds)

    monkeypatch.setattr(engine, "quickest", call_if_long)
    with plain(), pytest.raises(StopIteration):
        rlplay.Run("book", seed=0).advance(**{length: 10**15})


@needs_unix  # on Windows, a thread's clock moves in steps of 16 ms
def test_no_small_job_loads_the_compiler(write):
    log = write("A, east, B, -1\nB, exit, x, 10")
    script = f"""
import sys, rlplay
from rlplay.agents import LEARNERS
from rlplay.lab import engine
from rlplay.lab.catalogue import built_in_names

# The machine may be busy, so count only the time that this thread gets.
engine.time = type("Clock", (), dict(perf_counter=engine.time.thread_time))
small = [name for name in built_in_names() if name != "car-rental"]  # whose model is large
for name in [*small, "gym:Taxi-v4", "gym:FrozenLake8x8-v1"]:
    run = rlplay.Run(name, seed=0)
    run.advance(steps=200)
    run.report()
for agent in LEARNERS:
    rlplay.Run("book", agent, seed=0).advance(steps=400)
rlplay.learn({log!r}, "model-based")
print("numba" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"
