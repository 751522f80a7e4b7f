"""A level as a Gymnasium environment. Imported on demand, because Gymnasium is an extra."""

from functools import cached_property
from typing import Any

import gymnasium
import numpy as np

from rlplay.core.mdp import outcomes
from rlplay.core.rng import stream
from rlplay.lab.level import Level

Info = dict[str, Any]


class LevelEnv(gymnasium.Env[int, int]):
    """An observation is a state's number: on a grid, row·width + column.

    An action is a place in that state's list, `info["actions"]`. In a state with fewer actions
    than the space has, the numbers wrap around, so any action takes an exit.
    """

    def __init__(self, level: Level) -> None:
        self.level, self.mdp = level, level.world.mdp
        self.observation_space: Any = gymnasium.spaces.Discrete(len(self.mdp.choices))
        self.action_space: Any = gymnasium.spaces.Discrete(self.mdp.width)
        self._s: int | None = None

    def _info(self, s: int) -> Info:
        world = self.level.world
        mask = (np.arange(self.mdp.width) < self.mdp.choices[s]).astype(np.int8)
        return {"state": world.name(s), "actions": tuple(world.actions(s)), "action_mask": mask}

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[int, Info]:
        super().reset(seed=seed)
        self._rng = stream(int(self.np_random.integers(2**62)), "world")
        self._s, self._age = int(self.mdp.start(self._rng)), 0
        return self._s, self._info(self._s)

    def step(self, action: int) -> tuple[int, float, bool, bool, Info]:
        if self._s is None:
            raise gymnasium.error.ResetNeeded("Call reset() before step().")
        if not 0 <= action < self.mdp.width:
            raise gymnasium.error.InvalidAction(f"{action} is not in {self.action_space}.")
        if not (choices := self.mdp.choices[self._s]):
            return self._s, 0.0, True, False, self._info(self._s)
        t = self.mdp.step(self._s, int(action) % choices, self._rng)
        self._s, self._age = int(t.s2), self._age + 1
        truncated = not t.done and self._age >= self.level.options["max_steps"]
        return self._s, float(t.r), bool(t.done), truncated, self._info(self._s)

    @cached_property
    def P(self) -> dict[int, dict[int, list[tuple[float, int, float, bool]]]]:
        """The model, in the form of Gymnasium's toy-text environments."""
        mdp = self.mdp
        rows = list(
            zip(*(x.tolist() for x in (mdp.prob, mdp.to, mdp.reward, mdp.done)), strict=True)
        )
        return {
            s: {
                a: [rows[k] for k in outcomes(mdp, s, a % n)] if n else [(1.0, s, 0.0, True)]
                for a in range(mdp.width)
            }
            for s, n in enumerate(mdp.choices.tolist())
        }

    @property
    def initial_state_distrib(self) -> Any:
        chances = np.diff(self.mdp.start_upto, prepend=0)
        return np.bincount(self.mdp.starts, chances, len(self.mdp.choices))
