"""A batch: some seeds of one entrant. It can be pickled, so any executor can take it."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass

import numpy as np

from rlplay.core.kernel import PATIENCE_SECONDS, compiled
from rlplay.core.step import NONE
from rlplay.lab.entrants import Entrant
from rlplay.lab.loop import NO_LIMIT, run_steps
from rlplay.lab.measures import Scores, Span, Tally, best_return, score, stack, tally, value_error
from rlplay.lab.relay import run_relay, suits
from rlplay.lab.run import Run

MOST_LENGTH = 100_000  # of a batch's runs together, unless one alone is longer
LEAST_BATCHES = 16  # so that every core has work, and an interruption loses little
CROWD = 500  # for fewer seeds, a relay saves less time than it takes to compile
Tick = Callable[[], object]  # called every few hundredths of a second; it may raise, to stop

# Uncompiled learners gain nothing from threads, and a user's may keep state in its module.
_one_at_a_time = threading.Lock()


@dataclass(frozen=True)
class Batch:
    place: int  # the entrant's
    entrant: Entrant
    seeds: range
    span: Span
    with_error: bool = False
    crowded: bool = False  # the entrant has a great many seeds

    def work(self, plain_seconds: float, tick: Tick = lambda: None) -> Tally:
        """`plain_seconds` is the least that the whole comparison would take uncompiled."""
        with nullcontext() if self.entrant.compiles else _one_at_a_time:
            if self.entrant.compiles and plain_seconds >= PATIENCE_SECONDS:
                run = self.entrant.start(self.seeds[0])
                if self.crowded and not self.with_error and suits(run, self.span):
                    return tally(run_relay(run, self.seeds, self.span, tick))
                compiled(run_steps, (run.rig, NO_LIMIT, NO_LIMIT, NONE))  # no one run would wait
            return tally(stack([self._score(self.entrant.start(s), tick) for s in self.seeds]))

    def _score(self, run: Run, tick: Tick) -> Scores:
        span, errors = self.span, []
        for stop in span.points("error").tolist() if self.with_error else [span.length]:
            if span.in_steps:
                run.advance(steps=stop - run.steps, progress=tick)
            else:
                run.advance(episodes=stop - run.episodes, progress=tick)
            if self.with_error:
                errors.append(value_error(run))
        scores = score(run.curve, span, best_return(run.level), run.world)
        return {**scores, "error": np.array(errors)} if errors else scores


def batches(
    entrants: Sequence[Entrant], seeds: range, span: Span, with_error: bool
) -> Iterator[Batch]:
    """Seed by seed, so that entrants keep level. How sums round must not depend on the workers."""
    size = max(1, min(MOST_LENGTH // span.length, len(seeds) // LEAST_BATCHES))
    crowded = len(seeds) >= CROWD
    for first in range(0, len(seeds), size):
        for place, entrant in enumerate(entrants):
            yield Batch(place, entrant, seeds[first : first + size], span, with_error, crowded)
