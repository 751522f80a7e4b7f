"""Guests run machine code that the host prepared, and never compile."""

import json
import os
import subprocess
import sys
from contextlib import suppress

import pytest

import rlplay
from rlplay.agents import LEARNERS
from rlplay.core import compiling, numba_backend
from rlplay.core.errors import InputError
from rlplay.core.step import NONE
from rlplay.lab.catalogue import built_in_names
from rlplay.lab.loop import run_steps
from rlplay.serve.machine_code import read_request, write_request
from tests.helpers import plain
from tests.serving import Server, alive, children, empty_cache, eventually, needs_proc, needs_ssh
from tests.terminal import UP

GUEST = """
import json, os, sys, time
import rlplay
from rlplay.core import code_cache, compiling
from rlplay.serve import machine_code, sandbox

def wait_for_code(use):
    before, until = len(compiling._compiled), time.monotonic() + 100
    while len(compiling._compiled) == before and time.monotonic() < until:
        use()
        time.sleep(0.05)
    return len(compiling._compiled) > before

def is_refused(attempt):
    try:
        attempt()
    except (PermissionError, compiling.NotPreparedError):
        return True

def play():
    machine_code.use_prepared_code()
    sandbox.confine()
    for descriptor in machine_code.kept_descriptors():
        os.write(descriptor, b"not a request")
    run, folder = rlplay.Run("cliff", "sarsa", seed=1), code_cache.fixed_folder
    seen = {"learner": wait_for_code(run.warm_up)}
    run.advance(steps=2000)
    seen["q"] = run.learner.q.tolist()
    other = rlplay.Run("cliff", "q-learning").run_state, 1, 1, 0
    seen["refused"] = [
        is_refused(lambda: compiling.compiled(rlplay.lab.loop.run_steps, other)),
        is_refused(lambda: open(folder / "new", "w")),
        is_refused(lambda: os.listdir(folder.parent)),
    ]
    print(json.dumps(seen), flush=True)

if sys.argv[1] == "sshd":
    play()
else:
    machine_code.load_numba()
    compiler = machine_code.Compiler(lambda: None)
    if not (guest := os.fork()):
        play()
        os._exit(0)
    os.waitpid(guest, 0)
    compiler.close()
"""


def test_a_guest_gets_the_code_that_it_asks_for_and_one_under_sshd_finds_it_later(tmp_path):
    run = rlplay.Run("cliff", "sarsa", seed=1)
    run.advance(steps=2000)
    expected = {"learner": True, "q": run.learner.q.tolist(), "refused": [True] * 3}
    env = os.environ | empty_cache(tmp_path)
    for way in ("hosted", "sshd"):
        output = subprocess.check_output([sys.executable, "-c", GUEST, way], env=env, timeout=150)
        assert json.loads(output) == expected
        assert len(list(tmp_path.glob("cache/rlplay/*/*/*"))) == 1  # only what was used


def signature(function, args):
    types = numba_backend.numba.typeof(numba_backend._as_tuples(tuple(args)))
    return compiling._key(function, args), types


def test_a_request_describes_each_learner_on_each_kind_of_world():
    worlds = {type(rlplay.Run(name).run_state.world): name for name in built_in_names()}
    described = set()
    for level in worlds.values():
        for learner in LEARNERS:
            with suppress(InputError):  # it needs what the world does not offer
                if (run := rlplay.Run(level, learner)).compiles:
                    call = run_steps, (run.run_state, 1, 1, NONE)
                    assert signature(*read_request(write_request(*call))) == signature(*call)
                    described.add(learner)
    assert described == {name for name, learner in LEARNERS.items() if learner.compiles}


def test_a_request_describes_each_loop_of_the_solver(monkeypatch):
    described, run_plain = set(), compiling.run_plain

    def check(function, *args):
        assert signature(*read_request(write_request(function, args))) == signature(function, args)
        described.add(function.__module__)
        return run_plain(function, *args)

    monkeypatch.setattr(compiling, "run_plain", check)
    monkeypatch.setattr("rlplay.planning.optimum.MOST_SMALL_STATES", 0)
    with plain():
        rlplay.solve("cliff", gamma=0.987)  # which no other test has solved
    assert described == {"rlplay.planning.graph", "rlplay.planning.in_place"}


@pytest.mark.parametrize(
    ("function", "kind"),
    [
        ("builtins:print", "builtins:tuple"),
        ("rlplay.lab.loop:run_steps", "pathlib:Path"),
        ("rlplay.lab.loop:run_steps", "rlplay.__main__:main"),
    ],
)
def test_a_request_can_name_only_what_compiles(function, kind):
    with pytest.raises((KeyError, TypeError)):
        read_request(json.dumps([function, ["Group", kind, {}]]).encode())


@needs_proc
def test_the_served_learner_is_prepared_unasked_and_the_compiler_ends_with_the_server(tmp_path):
    with Server(tmp_path, "book", **empty_cache(tmp_path)) as server:
        eventually(lambda: list(tmp_path.glob("cache/rlplay/*/*/*")), seconds=100)
        started = children(server.process.pid)
    assert len(started) == 2
    eventually(lambda: not alive(started))


@needs_ssh
def test_a_class_is_served_without_numba(tmp_path):
    with Server(tmp_path, "--open", NUMBA_DISABLE_JIT="1") as server, server.join("ada") as ada:
        ada.expect("Welcome, ada")
        ada.send(UP)
        ada.expect("step 1")
        assert server.log.count("without Numba") == 1
