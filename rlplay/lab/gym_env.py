"""A level as a Gymnasium environment. Imported on demand, because Gymnasium is an extra."""

from functools import cached_property
from typing import Any

import gymnasium
import numpy as np

from rlplay.core.errors import unknown
from rlplay.core.mdp import Mdp, outcomes, start_chances
from rlplay.core.rng import stream
from rlplay.core.step import TRUNCATED
from rlplay.lab.gym_render import as_image, as_text, has_image
from rlplay.lab.level import Level
from rlplay.lab.loop import WORLD_STREAM

Info = dict[str, Any]


class LevelEnv(gymnasium.Env[Any, int]):
    """An observation is a state's number: on a grid, row·width + column.
    In a world with no model it is an array, from `World.gym_observation`.

    An action is a place in that state's list, `info["actions"]`. In a state with fewer actions
    than the space has, the numbers wrap around, so any action takes an exit.

    Walls that move count the steps of all episodes. A reset with a seed puts them back.
    """

    def __init__(self, level: Level, render_mode: str | None = None) -> None:
        level.world.require_start()
        self.level, self._steps = level.at(0), 0
        self.world = self.level.world.opened(tabular=False)
        spaces = gymnasium.spaces
        self.action_space: Any = spaces.Discrete(self.world.width)
        self.observation_space: Any = spaces.Discrete(len(self.world.action_counts))
        if not level.has_model:
            numbers, low, high = self.world.gym_observation(0)
            self.observation_space = spaces.Box(low, high, numbers.shape, np.float64)
        self._s: int | None = None
        modes = ["ansi", "rgb_array"] if has_image(level.world) else ["ansi"]
        if render_mode not in (None, *modes):
            raise unknown("render_mode for this level:", render_mode, modes)
        self.render_mode = render_mode
        self.metadata = {"render_modes": modes, "render_fps": self.world.natural_speed or 4}

    def _observe(self, s: int) -> tuple[Any, Info]:
        world = self.world
        mask = (np.arange(world.width) < world.action_counts[s]).astype(np.int8)
        info = {"state": world.name(s), "actions": tuple(world.actions(s)), "action_mask": mask}
        return s if world.has_model else world.gym_observation(s)[0], info

    def _set_clock(self, steps: int) -> None:
        self._steps = steps
        if (level := self.level.at(steps)) is not self.level:
            self.level, self.world = level, level.world
            vars(self).pop("P", None)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        super().reset(seed=seed)
        if seed is not None:
            self._set_clock(0)
        if seed is not None and self.world.is_bandit:  # arms that have drifted start again
            self.world = self.level.world.opened(tabular=False)
        self._rng = stream(int(self.np_random.integers(2**62)), WORLD_STREAM)
        self._s, self._age, self._done = int(self.world.dynamics.start(self._rng)), 0, False
        self._total, self._cut_short = 0.0, False
        self._last_action: int | None = None
        return self._observe(self._s)

    def step(self, action: int) -> tuple[Any, float, bool, bool, Info]:
        if self._s is None:
            raise gymnasium.error.ResetNeeded("Call reset() before step().")
        if not 0 <= action < self.world.width:
            raise gymnasium.error.InvalidAction(f"{action} is not in {self.action_space}.")
        reward = 0.0
        if not self._done:
            a = int(action) % self.world.action_counts[self._s]
            t = self.world.dynamics.step(self._s, a, self._rng)
            self._s, self._done, reward = int(t.s2), bool(t.done), float(t.r)
            self._age, self._total, self._last_action = self._age + 1, self._total + reward, int(a)
            self._cut_short = t.outcome == TRUNCATED or self._age >= self.level.options["max_steps"]
            self._set_clock(self._steps + 1)
        truncated = not self._done and bool(self._cut_short)
        observation, info = self._observe(self._s)
        return observation, reward, self._done, truncated, info

    def render(self) -> Any:
        if self._s is None:
            raise gymnasium.error.ResetNeeded("Call reset() before render().")
        if self.render_mode == "rgb_array":
            return as_image(self.world, self._s, self._last_action, self._total)
        return as_text(self.world, self._s) if self.render_mode else None

    def _model(self) -> Mdp:
        if not self.world.has_model:
            raise AttributeError(f"{self.level.name} has no model.")  # so that hasattr works
        return self.world.mdp

    @cached_property
    def P(self) -> dict[int, dict[int, list[tuple[float, int, float, bool]]]]:
        """The model, in the form of Gymnasium's toy-text environments."""
        mdp = self._model()
        rows = list(
            zip(*(x.tolist() for x in (mdp.prob, mdp.to, mdp.reward, mdp.done)), strict=True)
        )
        return {
            s: {
                a: [rows[k] for k in outcomes(mdp, s, a % n)] if n else [(1.0, s, 0.0, True)]
                for a in range(mdp.width)
            }
            for s, n in enumerate(mdp.action_counts.tolist())
        }

    @property
    def initial_state_distrib(self) -> Any:
        mdp = self._model()
        return np.bincount(mdp.starts, start_chances(mdp), len(mdp.action_counts))
