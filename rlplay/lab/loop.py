"""The one loop. A key press, an animated step and a billion steps all run this source."""

from typing import NamedTuple

from rlplay.core.compiling import compilable
from rlplay.core.learner import Learner
from rlplay.core.rng import Rng
from rlplay.core.step import NONE, TRUNCATED, Choice, Step, Why
from rlplay.core.update_log import HALTED
from rlplay.core.world import Dynamics
from rlplay.lab.run_stats import AGE, EPISODES, RETURN, REWARDED, STATE, STEPS, WINS, RunStats

NO_LIMIT = 2**62
WORLD_STREAM = "world"


class RunState(NamedTuple):
    """Everything that a step touches."""

    world: Dynamics
    learner: Learner
    stats: RunStats
    max_steps: int
    world_rng: Rng  # the learner has its own, so its choices do not change the world's luck
    is_learning: bool = True
    may_fail: bool = False  # so the clock is set after every step, and an error loses none


@compilable
def run_steps(run_state: RunState, steps: int, episodes: int, move: int) -> tuple[Choice, Step]:
    """Go on until the run has made `steps` steps or `episodes` episodes. Returns the last step.

    `move` is a person's action, or NONE to let the learner choose.
    """
    world, learner, stats, max_steps, world_rng, is_learning, may_fail = run_state
    clock = stats.clock
    s, age, step, episode = clock[STATE], clock[AGE], clock[STEPS], clock[EPISODES] + 1
    total, rewarded = stats.sums[RETURN], clock[REWARDED]
    while True:
        choice = learner.act(s) if move == NONE else Choice(move, Why.YOU, 0.0, 0.0)
        t = world.step(s, choice.a, world_rng)
        s, age, step, total = t.s2, age + 1, step + 1, total + t.r
        rewarded |= t.r != 0
        over = t.done or age >= max_steps or t.outcome == TRUNCATED
        last = step >= steps or (over and episode >= episodes)
        learner.log.begin(step, last)
        if is_learning:
            learner.on_step(t.s, t.a, t.r, t.s2, t.done)
        if over:
            if is_learning and not t.done:
                learner.on_truncated(s)
            clock[WINS] += t.done and t.r > 0
            stats.close_episode(total, age)
            if len(stats.true_means):
                stats.judge_pull(t.s, t.a)
            s, age, episode, total = world.start(world_rng), 0, episode + 1, 0.0
            learner.episode[0] = episode
        stops = last or learner.log.now[HALTED] != 0
        if stops or may_fail:
            clock[STATE], clock[AGE], clock[STEPS], clock[REWARDED] = s, age, step, rewarded
            stats.sums[RETURN] = total
        if stops:
            return choice, t


@compilable
def start_episode(run_state: RunState) -> None:
    stats = run_state.stats
    stats.clock[STATE] = run_state.world.start(run_state.world_rng)
    stats.clock[AGE], stats.sums[RETURN] = 0, 0.0


def abandon_episode(run_state: RunState) -> None:
    """Go back to a start. The unfinished episode leaves no point on the curve."""
    run_state.learner.on_truncated(int(run_state.stats.clock[STATE]))
    start_episode(run_state)
