"""A job's result, progress and cancelling."""

import threading
from concurrent.futures import CancelledError

import pytest

from rlplay.core import progress
from rlplay.core.job import Job


def test_a_job_shows_its_progress_and_stops_when_cancelled():
    reported = threading.Event()

    def work():
        while True:
            progress.report("Counting", 0.5)
            reported.set()

    job = Job(work, "Starting")
    assert reported.wait(10)
    assert (job.progress, job.is_done) == (("Counting", 0.5), False)
    job.cancel()
    assert job.wait(10)
    with pytest.raises(CancelledError):
        job.result()


def test_a_job_that_is_cancelled_while_it_waits_for_its_lock_never_starts():
    lock, started = threading.Lock(), threading.Event()
    with lock:
        job = Job(started.set, lock=lock)
        assert not job.wait(0.05)
        job.cancel()
    assert job.wait(10)
    assert not started.is_set()


def test_a_job_that_fails_is_done_and_keeps_its_error():
    told = threading.Event()
    job = Job(lambda: 1 / 0, on_done=told.set)
    assert told.wait(10)
    assert job.is_done
    with pytest.raises(ZeroDivisionError):
        job.raise_if_failed()
