"""A bandit with a context: which reminder gets a person to take a walk? The chances are made up."""

from functools import cached_property

import msgspec

from rlplay.core.features import Features, action_column, fixed_features
from rlplay.core.options import Values
from rlplay.core.step import Step
from rlplay.core.world import Blueprint
from rlplay.worlds.bandit import mean_rewards
from rlplay.worlds.table import Row, Table

REMINDERS = ("none", "text", "call")
CHANCES = {"busy": (0.5, 0.2, 0.1), "free": (0.3, 0.8, 0.5), "tired": (0.1, 0.2, 0.8)}


class Reminders(Table):
    kind = "reminders"
    title = "Health reminders"
    about = (
        "A health app sees that a person is busy, free or tired, and picks a reminder. The reward "
        "is 1 if they then take a walk. The best arm of this bandit depends on the context."
    )
    file_keys = msgspec.Struct
    level_defaults = {"episodes": 2000}
    suggested_options = {"alpha": "1/n", "epsilon": 0.1}
    is_bandit = True

    @classmethod
    def read(cls, file: object) -> Blueprint:
        return Blueprint(cls)

    def __init__(self, option_values: Values) -> None:
        rows = (
            Row(s, reminder, s, chance if walks else 1 - chance, walks, True)
            for s, chances in enumerate(CHANCES.values())
            for reminder, chance in zip(REMINDERS, chances, strict=True)
            for walks in (1.0, 0.0)
        )
        super().__init__(list(CHANCES), rows, dict.fromkeys(range(len(CHANCES)), 1.0))
        self.true_means = mean_rewards(self.mdp)

    @cached_property
    def features(self) -> Features:
        columns = [self.one_hot(), action_column(REMINDERS)]
        return fixed_features(columns, self.true_means.shape, [self.states], "one-hot")

    def narrate(self, step: Step) -> str:
        return "was followed by a walk" if step.r else "was followed by no walk"
