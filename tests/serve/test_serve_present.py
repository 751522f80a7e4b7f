"""Following the lecturer, polls, and taking a copy."""

import csv
import os
import re
from contextlib import contextmanager

import numpy as np
import pytest

from rlplay.agents import LEARNERS
from rlplay.lab import saved, saving
from rlplay.lab.catalogue import built_in_names
from rlplay.lab.session import start
from rlplay.planning.planners import PLANNERS
from rlplay.serve.config import Ending
from rlplay.serve.shared_file import HEADER, SharedFile, SharedFileReader
from tests.helpers import state_of
from tests.serving import needs_ssh, serve, ssh, temporary_home
from tests.terminal import DOWN, ESCAPE, RIGHT, UP, Terminal


def mirrored(session):
    return saved.unpack(saving.pack(session))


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
def lecture(folder, *args):
    command = serve("--present", "--open", "--port", "0", "--seed", "1", *args)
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
            lecturer.send("g")
        ada.send("g")
        ada.expect("(?s)step 4 .*Following the lecturer")
        ada.send("c.")  # with no news from the lecturer in between
        ada.expect("step 5 ")
        ada.send("g")
        ada.expect("(?s)step 4 .*Following the lecturer")
        ada.send("L")
        ada.expect("Lessons")
        ada.send(ESCAPE)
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


def answers_in(record):
    with record.open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    polls = [name for name in rows[0] if re.match(r"poll \d+:", name)]
    return {row["name"]: [row["polls right"], *(row[x] for x in polls)] for row in rows}


@needs_ssh
def test_the_class_chooses_a_move_and_answers_a_prediction(tmp_path):
    record = tmp_path / "class.csv"
    with (
        lecture(tmp_path, "--noise", "0", "--record", str(record)) as (lecturer, join),
        join("ada") as ada,
        join("bo", (140, 40)) as bo,
        join("=cy") as cy,
    ):
        lecturer.expect("3 guests")
        lecturer.send("!")
        for guest, key in ((ada, UP), (bo, RIGHT), (cy, RIGHT)):
            guest.expect("Your answer +↑ north +→ east")
            guest.send(key)
        lecturer.expect("3 of 3 answered")
        lecturer.send("!")
        lecturer.expect("(?s)step 1 .*Here: B3.*chose east. Votes: east 2, north 1")

        lecturer.send("L")
        lecturer.expect("Lessons")
        lecturer.send(DOWN * 6 + "\r")
        lecturer.expect("0 of 3 answered")
        for guest, keys, seen in ((ada, "ca", "already"), (bo, "b", "You answered b: 20.33")):
            guest.expect("(?s)what is the mean age.*Your answer +Press a, b, c")
            assert guest.text.count("20.4") == 1, "it is a choice, and in no panel"
            guest.send(keys)
            guest.expect(seen)
        lecturer.expect("2 of 3 answered")
        lecturer.send("!")
        cy.expect("(?s)Poll 2: 2 answers.*b: 20.33.*1 · 50%.*Following")
        assert "✓" not in cy.text
        cy.send("bc")  # too late
        cy.expect("would show the answer")
        lecturer.send("!")
        cy.expect("✓ c: 20.4")
        lecturer.send("\r")
        cy.expect("You predict: 20.4")
        lecturer.send("\x03")
        assert lecturer.exit_code() == 0
        assert str(record).encode() in lecturer.output
    assert answers_in(record) == {
        "ada": ["1", "north", "c: 20.4"],
        "bo": ["0", "east", "b: 20.33"],
        "'=cy": ["0", "east", ""],
    }


@needs_ssh
def test_the_class_types_its_answers_to_a_quiz(tmp_path):
    with lecture(tmp_path) as (lecturer, join), join("ada") as ada, join("bo") as bo:
        lecturer.expect("2 guests")
        lecturer.send("P")
        lecturer.expect("Question 1")
        lecturer.send(DOWN)  # a Bellman backup, whose answer is a number
        for guest, keys, seen in (
            (ada, "x\r", "Not counted"),
            (ada, "\x7f1997/2\r", "You answered 998.5"),
            (bo, "998,5\r", "You answered 998.5"),
        ):
            guest.expect("(?s)Bellman backup.*Your answer")
            guest.send(keys)
            guest.expect(seen)
        assert "seed" not in ada.text
        lecturer.send("!!")
        ada.expect("(?s)998.5.*2 · 100%.*✓.*0 · 0%")
        lecturer.send("!")
        ada.expect("Wrong .* not 998.5")
