"""Gets batches done: on the spot if they are few, or else on every core or a given executor."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor, wait
from dataclasses import replace
from itertools import chain, islice

from rlplay.core.compiling import NUMBA_LOAD_SECONDS
from rlplay.experiments.batch import Batch, OnRun
from rlplay.experiments.measures import Scores, Summary, stack, summarise
from rlplay.experiments.multi_seed_loop import Tick
from rlplay.experiments.worker_process import WorkerProcess

POLL_SECONDS = 0.05
LEAST_AHEAD = 128  # batches handed out and not yet collected, which bounds memory


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _TooLong(Exception):
    """The job is not a small one after all."""


class WorkerPool:
    """Hands each batch's tally to `keep`, in order, and only ever in the calling thread."""

    def __init__(
        self, workers: int, plain_seconds: float, keep: Callable[[Batch, Summary], None], tick: Tick
    ) -> None:
        self._workers, self._hand_over, self._tick = workers, keep, tick
        self._begun: dict[int, tuple[Batch, list[Scores]]] = {}  # by id, with the finished runs
        self._guess, self._started = plain_seconds, time.perf_counter()
        self._processes: dict[int, WorkerProcess] = {}  # by the thread that feeds each
        self._hiring = threading.Lock()
        self._dismissed = False

    @property
    def _plain_seconds(self) -> float:
        return self._guess + time.perf_counter() - self._started

    def _begin(self, batch: Batch) -> OnRun:
        runs: list[Scores] = []
        self._begun[id(batch)] = batch, runs
        return runs.append

    def _keep(self, batch: Batch, result: Summary) -> None:
        self._begun.pop(id(batch), None)
        self._hand_over(batch, result)

    def work(self, batches: Iterator[Batch], executor: Executor | None) -> None:
        try:
            self._work(batches, executor)
        except (KeyboardInterrupt, CancelledError):
            for batch, growing in self._begun.copy().values():
                if runs := growing.copy():
                    part = replace(batch, seeds=batch.seeds[: len(runs)])
                    self._hand_over(part, summarise(stack(runs)))
            raise

    def _work(self, batches: Iterator[Batch], executor: Executor | None) -> None:
        if executor is not None:
            return self._share(batches, lambda b: executor.submit(b.work, self._plain_seconds))
        rest = self._work_here(batches)
        threads = ThreadPoolExecutor(self._workers, "rlplay")
        try:
            return self._share(rest, lambda batch: threads.submit(self._work_in_thread, batch))
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
            with self._hiring:
                self._dismissed = True
            for process in self._processes.values():
                process.stop()

    def _work_here(self, batches: Iterator[Batch]) -> Iterator[Batch]:
        """Until it proves worth waiting for the compiler or for processes. Returns the rest."""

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

    def _check(self) -> None:
        if self._dismissed:
            raise CancelledError

    def _work_in_thread(self, batch: Batch) -> Summary:
        if batch.config.compiles:  # compiled code releases the GIL
            return batch.work(self._plain_seconds, self._check, self._begin(batch))
        with self._hiring:
            self._check()
            if (thread := threading.get_ident()) not in self._processes:
                self._processes[thread] = WorkerProcess()
        return self._processes[thread].work(batch, self._begin(batch))

    def _share(self, batches: Iterator[Batch], submit: Callable[[Batch], Future[Summary]]) -> None:
        ahead = max(LEAST_AHEAD, 4 * self._workers)
        out: deque[tuple[Batch, Future[Summary]]] = deque()
        try:
            while True:
                out.extend((batch, submit(batch)) for batch in islice(batches, ahead - len(out)))
                if not out:
                    return
                self._tick()
                if wait([out[0][1]], POLL_SECONDS).done:
                    batch, future = out.popleft()
                    self._keep(batch, future.result())
        finally:
            for batch, future in reversed(out):
                if not future.cancel() and future.done() and not future.exception():
                    self._keep(batch, future.result())
