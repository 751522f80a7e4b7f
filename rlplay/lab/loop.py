"""The one loop. A key press, an animated step and a billion steps all run this source."""

from typing import NamedTuple

from rlplay.core.agent import Agent
from rlplay.core.compiling import compilable
from rlplay.core.rng import Rng
from rlplay.core.step import NONE, Choice, Step, Why
from rlplay.core.update_log import ALARM, UpdateLog
from rlplay.core.world import Dynamics
from rlplay.lab.run_stats import AGE, EPISODES, RETURN, REWARDED, STATE, STEPS, WINS, RunStats

NO_LIMIT = 2**62
WORLD_STREAM, AGENT_STREAM = "world", "agent"


class RunState(NamedTuple):
    """Everything that a step touches."""

    world: Dynamics
    agent: Agent
    stats: RunStats
    journal: UpdateLog
    max_steps: int
    # Separate streams: how a learner dithers does not change the world's luck.
    world_rng: Rng
    agent_rng: Rng


@compilable
def run_steps(run_state: RunState, steps: int, episodes: int, move: int) -> tuple[Choice, Step]:
    """Go on until the clock reads `steps` or `episodes`, and return the last step.

    `move` is a person's action, or NONE to let the agent choose.
    """
    world, agent, stats, journal, max_steps, world_rng, rng = run_state
    clock = stats.clock
    s, age, step, episode = clock[STATE], clock[AGE], clock[STEPS], clock[EPISODES] + 1
    total, rewarded = stats.sums[RETURN], clock[REWARDED]
    while True:
        choice = agent.act(s, episode, rng) if move == NONE else Choice(move, Why.YOU, 0.0, 0.0)
        t = world.step(s, choice.a, world_rng)
        s, age, step, total = t.s2, age + 1, step + 1, total + t.r
        rewarded |= t.r != 0
        over = t.done or age >= max_steps
        last = step >= steps or (over and episode >= episodes)
        journal.begin(step, last)
        agent.learn(t, episode, journal, rng)
        if over:
            if not t.done:
                agent.cut(s, episode, journal, rng)
            clock[WINS] += t.done and t.r > 0
            stats.close_episode(total, age)
            s, age, episode, total = world.start(world_rng), 0, episode + 1, 0.0
        if last or journal.now[ALARM]:
            clock[STATE], clock[AGE], clock[STEPS], clock[REWARDED] = s, age, step, rewarded
            stats.sums[RETURN] = total
            return choice, t


@compilable
def start_episode(run_state: RunState) -> None:
    clock = run_state.stats.clock
    clock[STATE], clock[AGE], run_state.stats.sums[RETURN] = (
        run_state.world.start(run_state.world_rng),
        0,
        0.0,
    )


def abandon_episode(run_state: RunState) -> None:
    """Go back to a start. The unfinished episode leaves no point on the curve."""
    clock = run_state.stats.clock
    run_state.agent.cut(clock[STATE], clock[EPISODES] + 1, run_state.journal, run_state.agent_rng)
    start_episode(run_state)
