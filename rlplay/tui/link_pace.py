"""Decides when a link can take the next frame, so that frames are dropped and never queue.

Each frame ends by asking the terminal where its cursor is. The answer shows that it has arrived.
If the terminal does not answer, frames are spaced as if the link were slow.
"""

import time

ASK_POSITION = "\x1b[6n"
ANSWER_SECONDS = 5.0  # after this, the answer counts as lost
SLOW_BYTES_PER_SECOND = 80_000  # well below what a 1 Mbit/s link carries


class LinkPace:
    def __init__(self, multiplexed: bool = False) -> None:
        """tmux and screen answer at once, however slow the link beyond them is."""
        self._multiplexed, self._answers = multiplexed, False
        self._unanswered = 0
        self._answer_due = self._sent_by = 0.0

    @property
    def awaits_answer(self) -> bool:
        return self._answers and self._unanswered > 0

    @property
    def seconds_to_wait(self) -> float:
        now = time.monotonic()
        if now > self._answer_due:
            self._unanswered = 0
        if self.awaits_answer:
            return self._answer_due - now
        return max(0, self._sent_by - now) if self._multiplexed or not self._answers else 0

    def sent(self, size: int) -> None:
        now = time.monotonic()
        self._unanswered += 1
        self._answer_due = now + ANSWER_SECONDS
        self._sent_by = now + size / SLOW_BYTES_PER_SECOND

    def answered(self) -> None:
        self._answers, self._unanswered = True, max(0, self._unanswered - 1)
