"""What holds for every learner on every world that it fits."""

import numpy as np
import pytest

import rlplay
from rlplay.agents import LEARNERS
from rlplay.agents.options import STRATEGIES
from rlplay.core.numbers import short
from rlplay.core.update_log import last_updates, update_count, updates_of
from rlplay.lab.catalogue import built_in_names
from tests.helpers import calculate, compiled, plain, state_of

WORLDS = [*(name for name in built_in_names() if "chase" not in name), "gym:Taxi-v4", "chase"]
# Each is a slow compilation, and the tabular learners meet the chase through one interface.
COMPILED_ON_THE_CHASE = ("q-learning", "linear-q")
NEED_A_MODEL = ("optimal", "direct", "td")
AGENTS = [*LEARNERS, *STRATEGIES, "sarsa:alpha=1/n^0.6,epsilon=1/sqrt(n)", "direct:visit=first"]


@pytest.fixture(scope="module")
def levels():
    return [rlplay.load(name, max_steps=25) for name in WORLDS]


def runs(levels, agent):
    """A way to start the same run again, for each world."""
    return [
        lambda level=level: rlplay.Run(level, agent, seed=5)
        for level in levels
        if level.has_model or agent.partition(":")[0] not in NEED_A_MODEL
    ]


def play(run, steps):
    """Every seventh step is a person's."""
    for _ in range(steps):
        actions = run.world.actions(run.s)
        run.step(actions[run.steps % len(actions)] if run.steps % 7 == 3 else None)


@pytest.mark.parametrize("agent", AGENTS)
def test_a_seed_gives_one_run_plain_or_compiled_and_however_it_is_driven(levels, agent):
    for start in runs(levels, agent):
        slow, fast = start(), start()
        can_compile = slow.level.has_model or agent in COMPILED_ON_THE_CHASE
        with plain():
            for _ in range(60):
                slow.step()
        with compiled() if can_compile else plain():
            fast.advance(steps=60)
        # The list of the last step's updates has older ones beyond its end.
        for run in (slow, fast):
            run.run_state.journal.listed[len(last_updates(run.run_state.journal)) :] = 0
        assert state_of(slow) == state_of(fast), slow


@pytest.mark.parametrize("agent", LEARNERS)
def test_rewinding_and_replaying_changes_nothing(levels, agent):
    for start in runs(levels, agent):
        run = start()
        play(run, 12)
        run.change(gamma=0.8, max_steps=9)
        play(run, 3)
        run.restart_episode()
        play(run, 5)
        earlier = run.visits, run.values, run.state, run.last
        play(run, 14)
        later = run.visits, run.values, run.state, run.last
        run.back(14)
        assert (run.visits, run.values, run.state, run.last) == earlier, run
        play(run, 14)
        assert (run.visits, run.values, run.state, run.last) == later, run
        run.back(34)
        assert state_of(run) == state_of(start()), run


def stored(run, equation, update):
    """The number that the equation's left side names."""
    letter = equation.name.partition("(")[0]
    if letter in "wθ":
        return run.run_state.agent.linear.w[update.a2]
    readout = next(r for r in run.readouts.values() if r.symbol == letter)
    numbers = readout.read(np.array([update.s]))[0]
    return numbers[update.a] if numbers.ndim else numbers


@pytest.mark.parametrize("agent", [name for name in LEARNERS if name not in ("random", "optimal")])
def test_the_equation_on_screen_gives_the_stored_number(levels, agent):
    checked = 0
    for start in runs(levels, agent):
        run = start()
        for _ in range(30):
            play(run, 1)
            for update in last_updates(run.run_state.journal):
                equation = run.settings.learner.explain(update, run.world)
                assert calculate(equation.working) == pytest.approx(update.new, rel=6e-3, abs=1e-9)
                assert equation.result == short(update.new)
                checked += 1
            latest = [update for _, update in updates_of(run.run_state.journal, run.last.step.s)]
            if not run.settings.learner.tabular:  # its weights are shared, so the newest counts
                latest = {u.a2: u for u in last_updates(run.run_state.journal) if u.rule}.values()
            for update in latest if update_count(run.run_state.journal) <= 64 else ():
                equation = run.settings.learner.explain(update, run.world)
                assert stored(run, equation, update) == update.new
    assert checked > 100


@pytest.mark.parametrize("agent", AGENTS)
def test_actions_are_taken_as_often_as_the_screen_says(agent):
    run = rlplay.Run("discount", agent, seed=2)
    run.advance(steps=300)
    s, draws = run.world.find("A4"), 2000
    taken = [
        run.run_state.agent.act(s, run.episodes + 1, run.run_state.agent_rng).a
        for _ in range(draws)
    ]
    assert np.bincount(taken, minlength=4) / draws == pytest.approx(run.chances(s), abs=0.04)
