"""What the app knows about one student while it is open."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from rlplay.course.challenges.scoreboard import Scores
from rlplay.course.progress import ProgressStore
from rlplay.worlds.cells import MOST_CELLS_A_SIDE

if TYPE_CHECKING:  # the playground opens without them
    from rlplay.course.challenges.challenge import ChallengeChoice
    from rlplay.course.challenges.contest import Contest
    from rlplay.course.challenges.game import ChallengeRun
    from rlplay.course.lessons.lesson import Lesson


@dataclass
class Student:
    # These two were named on the command line. One that is not built in joins its list.
    lesson: Lesson | None = None
    challenge: ChallengeChoice | None = None
    seed: int | None = None  # of every challenge, except in a class; or each attempt draws one
    most_cells: int = MOST_CELLS_A_SIDE**2  # of a grid in the editor
    scores: Scores | None = None
    progress: ProgressStore = field(default_factory=ProgressStore)
    games: dict[ChallengeChoice, ChallengeRun] = field(default_factory=dict)  # the latest of each
    contests: dict[ChallengeChoice, Contest] = field(default_factory=dict)
