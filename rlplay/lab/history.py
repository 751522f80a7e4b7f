"""What it takes to go back: a few checkpoints, and a log of all that the seed does not decide."""

from typing import NamedTuple

from rlplay.core.options import Values
from rlplay.core.state import Snapshot, array_bytes, take_snapshot
from rlplay.core.step import Choice, Step
from rlplay.lab.loop import RunState

MOST_CHECKPOINTS = 24
MOST_BYTES = 64 * 2**20  # but a huge table still gets three checkpoints


class Event(NamedTuple):
    """Something that a person did when the run stood at `step`."""

    step: int
    move: int | None = None
    options: Values | None = None
    push: int | None = None  # its direction. With none of these, the episode was restarted.


class LastStep(NamedTuple):
    """A step that was taken, for the screen to explain."""

    choice: Choice
    step: Step
    ended: bool  # the episode did


class HumanMove(NamedTuple):
    """A person's move, by name."""

    step: int
    episode: int
    state: str
    action: str
    next: str
    reward: float
    done: bool


class Checkpoint(NamedTuple):
    step: int
    events: int  # how many had happened
    options: Values
    last: LastStep | None
    snapshot: Snapshot


class History:
    def __init__(self) -> None:
        self.events: list[Event] = []
        self.checkpoints: list[Checkpoint] = []

    def keep(self, run_state: RunState, step: int, options: Values, last: LastStep | None) -> None:
        kept, bytes_each = self.checkpoints, array_bytes(run_state)
        if len(kept) >= max(3, min(MOST_CHECKPOINTS, MOST_BYTES // bytes_each)):
            # Let gaps grow with age: people step back from the present, a little at a time.
            ends = [checkpoint.step for checkpoint in kept] + [step]
            gaps = {
                i: (ends[i + 1] - ends[i - 1]) / (step - ends[i] + 1) for i in range(1, len(kept))
            }
            del kept[min(gaps, key=gaps.__getitem__)]
        kept.append(Checkpoint(step, len(self.events), options, last, take_snapshot(run_state)))

    def before(self, step: int) -> Checkpoint:
        return [kept for kept in self.checkpoints if kept.step <= step][-1]

    def go_back(self, step: int) -> list[Event]:
        """Forget all after the checkpoint before `step`, and return the events to replay."""
        checkpoint = self.before(step)
        self.checkpoints = [kept for kept in self.checkpoints if kept.step <= step]
        since = self.events[checkpoint.events :]
        del self.events[checkpoint.events :]
        # A move made at `step` would go past it.
        return [e for e in since if e.step < step or (e.step == step and e.move is None)]
