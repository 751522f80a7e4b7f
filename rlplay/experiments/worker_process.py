"""A process for batches that cannot be compiled. Threads would not make those faster.

Unlike those of `multiprocessing`, it does not run the user's script again, can be started from
the app, and can be stopped in the middle of a run.
"""

import os
import pickle
import subprocess
import sys
import traceback
from contextlib import suppress
from typing import IO, Any, cast

from rlplay.core.errors import InputError
from rlplay.experiments.batch import Batch, OnRun
from rlplay.experiments.measures import Scores, Summary


def _receive(pipe: IO[bytes]) -> Any:
    reply = pickle.load(pipe)
    if isinstance(reply, Exception):
        raise reply
    return reply


class WorkerProcess:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,  # Ctrl-C is handled by the parent
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # the same on Windows
        )

    def work(self, batch: Batch, on_run: OnRun = lambda _: None) -> Summary:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies, "both are pipes"
        try:
            pickle.dump(batch, requests)
            requests.flush()
            for _ in batch.seeds:
                on_run(_receive(replies))
            return cast(Summary, _receive(replies))
        except (OSError, EOFError, pickle.UnpicklingError):
            raise InputError(
                f"{batch.config.label} ended its process, at seed {batch.seeds[0]} or soon after. "
                "Try it alone with rlplay train."
            ) from None

    def stop(self) -> None:
        with suppress(OSError), self._process as process:
            process.kill()


def _serve() -> None:
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what an agent prints must not be read as a reply
    parent = os.getppid()

    def exit_if_parent_ended() -> None:
        if os.getppid() != parent:
            sys.exit()

    def send(reply: Scores | Summary | Exception) -> None:
        """Each run's scores, and then the batch's summary. An exception ends the batch."""
        pickle.dump(reply, replies)
        replies.flush()

    while requests.peek():  # type: ignore[union-attr]
        try:
            send(pickle.load(requests).work(0, exit_if_parent_ended, send))
        except InputError as error:
            send(InputError(str(error)))
        except Exception:  # its class may be one that the parent cannot import
            send(RuntimeError(traceback.format_exc()))


if __name__ == "__main__":
    _serve()
