"""Following the lecturer, and taking a copy."""

import os
import pickle
from contextlib import contextmanager

import numpy as np
import pytest

from rlplay.agents import LEARNERS
from rlplay.lab.catalogue import built_in_names
from rlplay.lab.session import start
from rlplay.planning.planners import PLANNERS
from rlplay.serve.config import Ending
from rlplay.serve.shared_file import HEADER, SharedFile, SharedFileReader
from rlplay.serve.snapshot import SnapshotTaker
from rlplay.tui.scene import Scene
from tests.helpers import state_of
from tests.serving import needs_ssh, serve, ssh, temporary_home
from tests.terminal import UP, Terminal


def mirrored(session):
    snapshot = pickle.loads(pickle.dumps(SnapshotTaker().take(Scene(session), False, 4)))
    mirror = snapshot.begin()
    while mirror.steps != session.steps:
        snapshot.apply_to(mirror)
    return mirror


def assert_a_copy_goes_on_alike(run):
    run.advance(steps=60)
    run.change(gamma=0.8, max_steps=50)
    run.move(0)
    copy = mirrored(run)
    assert (copy.last, copy.options) == (run.last, run.options)
    for each in (run, copy):
        each.advance(steps=60)
    assert state_of(copy) == state_of(run)


@pytest.mark.parametrize("level", built_in_names())
def test_a_copy_goes_on_as_the_original_does_on_every_level(level):
    assert_a_copy_goes_on_alike(start(level, None, seed=3))


@pytest.mark.parametrize("agent", LEARNERS)
def test_a_copy_goes_on_as_the_original_does_with_every_learner(agent):
    assert_a_copy_goes_on_alike(start("book", agent, seed=3))


@pytest.mark.parametrize("method", PLANNERS)
def test_a_plan_is_followed_to_the_same_sweep(method):
    plan = start("book", method, 3, {"noise": 0.4})
    plan.advance(5)
    np.testing.assert_array_equal(mirrored(plan).last.v, plan.last.v)


def test_the_shared_file_gives_only_the_latest_whole_message():
    shared_file = SharedFile()
    reader = SharedFileReader(shared_file.read_only)
    assert reader.read_new() is None
    shared_file.write(b"a long first message")
    shared_file.write(b"second")
    assert [reader.read_new(), reader.read_new()] == [b"second", None]
    with pytest.raises(OSError, match="Bad file descriptor"):
        os.write(shared_file.read_only, b"a guest's")
    shared_file.write(b"third")
    os.pwrite(shared_file._fd, b"fo", HEADER.size)  # as if it were being overwritten
    assert reader.read_new() is None


@contextmanager
def lecture(folder, prelude=""):
    command = serve("--present", "--open", "--port", "0", "--seed", "1", prelude=prelude)
    with Terminal(command, **temporary_home(folder)) as lecturer:
        port = lecturer.expect(r"(?s)How to join.*ssh -p (\d+) ")[1]
        yield lecturer, lambda name, size=(80, 24): Terminal(ssh(port, name), size)


@needs_ssh
def test_guests_follow_take_a_copy_and_return(tmp_path):
    with lecture(tmp_path) as (lecturer, join), join("ada") as ada:
        ada.expect("(?s)step 0.*Following the lecturer.*c take a copy")
        lecturer.expect("(?s)How to join.*ada joined.*g 1 guest")
        lecturer.send(UP + "..")
        lecturer.expect(r"step 3\b")
        ada.expect(r"step 3\b")
        ada.idle(0.3)
        lecturer.idle(0.3)
        assert ada.text.splitlines()[:-2] == lecturer.text.splitlines()[:-2]
        ada.send(".")
        ada.expect("(?s)step 3 .*The lecturer controls")

        ada.send("c..")
        ada.expect("(?s)step 5 .*g follow")
        ada.send(",,,")
        ada.expect("(?s)step 3 .*copied or edited here")
        lecturer.send(".")
        lecturer.expect(r"step 4\b")
        with join("bo", (140, 40)) as late:
            late.expect(r"\A.{100,}step 4\b")
            lecturer.send("g")
            lecturer.expect("(?s)How to join.*2 guests.*ada, bo")
        ada.send("g")
        ada.expect("(?s)step 4 .*Following the lecturer")
        ada.send("c.g")  # with no news from the lecturer in between
        ada.idle(0.3)
        ada.expect("(?s)step 4 .*Following the lecturer")


@needs_ssh
def test_on_the_scoreboard_g_works_and_q_asks_first(tmp_path):
    with lecture(tmp_path) as (lecturer, join), join("ada") as ada:
        lecturer.expect("g 1 guest")
        for keys, seen in (
            ("C\x07", "Join"),
            ("g\rq", "End the class for 1 guest"),
            ("n", "pulls"),
        ):
            lecturer.send(keys)
            lecturer.expect(seen)
        lecturer.send("qy")
        ada.expect("The class has ended")


@needs_ssh
def test_guests_follow_to_another_world_and_a_planner_until_the_end(tmp_path):
    with lecture(tmp_path) as (lecturer, join), join("ada") as ada:
        ada.expect("Following")
        for keys, seen in (
            ("w\t\r", "Bridge"),
            (" ", "RUNNING"),
            (" z", r"(?s)\A(?!.*2 Here).*PAUSED"),
            ("avalue\r...", r"sweep 3\b"),
            (",", r"sweep 2\b"),
        ):
            lecturer.send(keys)
            lecturer.expect(seen)
            ada.expect(seen)
        lecturer.send("\x03")
        assert lecturer.exit_code() == 0
        assert ada.exit_code() == Ending.CLASS_OVER


ONLY_THE_HOST_HAS_BRIDGE = """
from rlplay.serve import snapshot
start = snapshot.start
snapshot.start = lambda level, *args, **options: (
    open("bridge.py") if level.name == "bridge" else start(level, *args)
)
"""


@needs_ssh
def test_guests_skip_a_run_that_needs_a_file_of_the_lecturer(tmp_path):
    with lecture(tmp_path, ONLY_THE_HOST_HAS_BRIDGE) as (lecturer, join), join("ada") as ada:
        ada.expect("Following")
        lecturer.send("w\t\r")
        ada.expect("Guests cannot follow this run")
        lecturer.send("w\t\r")
        ada.expect("(?s)Discount.*Following")
