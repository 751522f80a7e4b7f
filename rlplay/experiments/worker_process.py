"""A process that works on batches that cannot be compiled, and so cannot share one by threads.

Unlike those of `multiprocessing`, it does not run the user's script again, can be started from
the app, and can be stopped in the middle of a run.
"""

import os
import pickle
import subprocess
import sys
import traceback
from contextlib import suppress

from rlplay.core.errors import InputError
from rlplay.experiments.batch import Batch, OnRun
from rlplay.experiments.measures import Scores, Summary


class WorkerProcess:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,  # Ctrl-C is for the parent to deal with
        )

    def work(self, batch: Batch, on_run: OnRun = lambda _: None) -> Summary:
        questions, answers = self._process.stdin, self._process.stdout
        assert questions and answers, "both are pipes"
        try:
            pickle.dump(batch, questions)
            questions.flush()
            for _ in batch.seeds:
                if isinstance(scores := pickle.load(answers), Exception):
                    break
                on_run(scores)
            answer: Summary | Exception = (
                scores if isinstance(scores, Exception) else pickle.load(answers)
            )
        except (OSError, EOFError, pickle.UnpicklingError):
            raise InputError(
                f"{batch.config.label} ended its process, at seed {batch.seeds[0]} or soon after. "
                "Try it alone with rlplay train."
            ) from None
        if isinstance(answer, Exception):
            raise answer
        return answer

    def stop(self) -> None:
        with suppress(OSError), self._process as process:
            process.kill()


def _serve() -> None:
    questions, answers = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what an agent prints must not pass for an answer
    parent = os.getppid()

    def leave_if_orphaned() -> None:
        if os.getppid() != parent:
            sys.exit()

    def send(answer: Scores | Summary | Exception) -> None:
        """Each run's scores, and then the batch's tally. An exception ends the batch."""
        pickle.dump(answer, answers)
        answers.flush()

    while questions.peek():  # type: ignore[union-attr]
        answer: Summary | Exception
        try:
            answer = pickle.load(questions).work(0, leave_if_orphaned, send)
        except InputError as error:
            answer = InputError(str(error))
        except Exception:  # its class may be one that the parent cannot import
            answer = RuntimeError(traceback.format_exc())
        send(answer)


if __name__ == "__main__":
    _serve()
