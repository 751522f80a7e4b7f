"""Runs batches: in the caller's thread if they are few, or else on every core or an executor."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor, wait
from dataclasses import replace
from itertools import chain, islice

from rlplay.core.compiling import NUMBA_LOAD_SECONDS, backend
from rlplay.experiments.batch import Batch, OnRun
from rlplay.experiments.measures import Scores, Summary, stack, summarise
from rlplay.experiments.multi_seed_loop import Tick
from rlplay.experiments.worker_process import WorkerProcess

POLL_SECONDS = 0.05
LEAST_PENDING = 128  # batches that are submitted and not yet collected; a limit saves memory


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _TooLong(Exception):
    """The work is too long for the caller's thread alone."""


class WorkerPool:
    """Gives each batch's summary to `keep`, in order, and always in the caller's thread."""

    def __init__(
        self, workers: int, plain_seconds: float, keep: Callable[[Batch, Summary], None], tick: Tick
    ) -> None:
        self._workers, self._on_summary, self._tick = workers, keep, tick
        self._unfinished: dict[
            int, tuple[Batch, list[Scores]]
        ] = {}  # by id, with the finished runs
        self._estimate, self._started = plain_seconds, time.perf_counter()
        self._processes: dict[int, WorkerProcess] = {}  # by the thread that uses each
        self._processes_lock = threading.Lock()
        self._is_stopped = False

    @property
    def _plain_seconds(self) -> float:
        return self._estimate + time.perf_counter() - self._started

    def _begin(self, batch: Batch) -> OnRun:
        runs: list[Scores] = []
        self._unfinished[id(batch)] = batch, runs
        return runs.append

    def _keep(self, batch: Batch, result: Summary) -> None:
        self._unfinished.pop(id(batch), None)
        self._on_summary(batch, result)

    def work(self, batches: Iterator[Batch], executor: Executor | None) -> None:
        try:
            self._work(batches, executor)
        except (KeyboardInterrupt, CancelledError):
            for batch, finished_runs in self._unfinished.copy().values():
                if runs := finished_runs.copy():
                    part = replace(batch, seeds=batch.seeds[: len(runs)])
                    self._on_summary(part, summarise(stack(runs)))
            raise

    def _work(self, batches: Iterator[Batch], executor: Executor | None) -> None:
        if executor is not None:
            return self._submit_all(batches, lambda b: executor.submit(b.work, self._plain_seconds))
        rest = self._work_here(batches)
        threads = ThreadPoolExecutor(self._workers, "rlplay")
        try:
            return self._submit_all(rest, lambda batch: threads.submit(self._work_in_thread, batch))
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
            with self._processes_lock:
                self._is_stopped = True
            for process in self._processes.values():
                process.stop()

    def _work_here(self, batches: Iterator[Batch]) -> Iterator[Batch]:
        """Until it is worth starting the compiler or processes. Returns the other batches."""

        def tick() -> None:
            self._tick()
            if self._plain_seconds >= NUMBA_LOAD_SECONDS:
                raise _TooLong

        for batch in batches:
            try:
                tick()
                self._keep(batch, batch.work(0, tick, self._begin(batch)))
            except _TooLong:
                return chain([batch], batches)
        return batches

    def _raise_if_stopped(self) -> None:
        if self._is_stopped:
            raise CancelledError

    def _work_in_thread(self, batch: Batch) -> Summary:
        if batch.config.compiles and backend():  # compiled code releases the GIL
            return batch.work(self._plain_seconds, self._raise_if_stopped, self._begin(batch))
        with self._processes_lock:
            self._raise_if_stopped()
            if (thread := threading.get_ident()) not in self._processes:
                self._processes[thread] = WorkerProcess()
        return self._processes[thread].work(batch, self._begin(batch))

    def _submit_all(
        self, batches: Iterator[Batch], submit: Callable[[Batch], Future[Summary]]
    ) -> None:
        limit = max(LEAST_PENDING, 4 * self._workers)
        pending: deque[tuple[Batch, Future[Summary]]] = deque()
        try:
            while True:
                pending.extend(
                    (batch, submit(batch)) for batch in islice(batches, limit - len(pending))
                )
                if not pending:
                    return
                self._tick()
                if wait([pending[0][1]], POLL_SECONDS).done:
                    batch, future = pending.popleft()
                    self._keep(batch, future.result())
        finally:
            for batch, future in reversed(pending):
                if not future.cancel() and future.done() and not future.exception():
                    self._keep(batch, future.result())
