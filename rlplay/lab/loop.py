"""The one loop. A key press, an animated step and a billion steps all run this source."""

from typing import NamedTuple

from rlplay.core.agent import Agent
from rlplay.core.journal import ALARM, Journal
from rlplay.core.kernel import kernel
from rlplay.core.rng import Rng
from rlplay.core.step import NONE, Choice, Step, Why
from rlplay.core.world import Dynamics
from rlplay.lab.ledger import AGE, EPISODES, RETURN, REWARDED, STATE, STEPS, WINS, Ledger

NO_LIMIT = 2**62
WORLD_STREAM, AGENT_STREAM = "world", "agent"


class Rig(NamedTuple):
    """Everything that a step touches."""

    world: Dynamics
    agent: Agent
    ledger: Ledger
    journal: Journal
    max_steps: int
    # Separate streams: how a learner dithers does not change the world's luck.
    world_rng: Rng
    agent_rng: Rng


@kernel
def run_steps(rig: Rig, steps: int, episodes: int, move: int) -> tuple[Choice, Step]:
    """Go on until the clock reads `steps` or `episodes`, and return the last step.

    `move` is a person's action, or NONE to let the agent choose.
    """
    world, agent, ledger, journal, max_steps, world_rng, rng = rig
    clock = ledger.clock
    s, age, step, episode = clock[STATE], clock[AGE], clock[STEPS], clock[EPISODES] + 1
    total, rewarded = ledger.sums[RETURN], clock[REWARDED]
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
            ledger.close_episode(total, age)
            s, age, episode, total = world.start(world_rng), 0, episode + 1, 0.0
        if last or journal.now[ALARM]:
            clock[STATE], clock[AGE], clock[STEPS], clock[REWARDED] = s, age, step, rewarded
            ledger.sums[RETURN] = total
            return choice, t


@kernel
def start_episode(rig: Rig) -> None:
    clock = rig.ledger.clock
    clock[STATE], clock[AGE], rig.ledger.sums[RETURN] = rig.world.start(rig.world_rng), 0, 0.0


def abandon_episode(rig: Rig) -> None:
    """Go back to a start. The unfinished episode leaves no point on the curve."""
    clock = rig.ledger.clock
    rig.agent.cut(clock[STATE], clock[EPISODES] + 1, rig.journal, rig.agent_rng)
    start_episode(rig)
