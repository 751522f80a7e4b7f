"""What holds for every learner on every world that it fits."""

import re
from copy import deepcopy

import numpy as np
import pytest

import rlplay
from rlplay.agents import LEARNERS
from rlplay.agents.options import STRATEGIES
from rlplay.agents.updates import SampleUpdate
from rlplay.core.numbers import short
from rlplay.lab.catalogue import built_in_names
from tests.helpers import calculate, compiled, plain, state_of

WORLDS = [*(name for name in built_in_names() if "chase" not in name), "gym:Taxi-v4", "chase"]
NEED_A_MODEL = ("optimal", "direct", "td", "linear-td")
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
def test_a_seed_gives_one_run_plain_or_compiled_and_however_it_is_driven(levels, agent, request):
    # Worlds with a model share a loop. Each of the others is a slow compilation for each learner.
    everywhere = ["q-learning", "linear-q"] if request.config.getoption("--slow") else ["linear-q"]
    for start in runs(levels, agent):
        slow, fast = start(), start()
        can_compile = slow.level.has_model or agent in everywhere
        with plain():
            for _ in range(60):
                slow.step()
        with compiled() if can_compile else plain():
            fast.advance(steps=60)
        assert state_of(slow) == state_of(fast), slow


def shown(run):
    """As arrays, since naming every state of a large world is slow."""
    tables = [table and table.to_numpy().tobytes() for table in (run.visits, run.values)]
    return tables, run.state, run.last


@pytest.mark.parametrize("agent", LEARNERS)
@plain()
def test_stepping_back_and_replaying_changes_nothing(levels, agent):
    for start in runs(levels, agent):
        run = start()
        play(run, 12)
        run.change(gamma=0.8, max_steps=9)
        play(run, 3)
        run.restart_episode()
        play(run, 5)
        earlier = shown(run)
        play(run, 14)
        later = shown(run)
        run.back(14)
        assert shown(run) == earlier, run
        play(run, 14)
        assert shown(run) == later, run
        run.back(34)
        assert state_of(run) == state_of(start()), run


def stored(run, equation, update):
    """The number that the equation's left side names."""
    letter = equation.name.partition("(")[0]
    if letter in "wθ":
        return run.learner.linear.w[update.weight]
    readout = next(r for r in run.readouts.values() if r.symbol == letter)
    numbers = readout.read(np.array([update.s]))[0]
    return numbers[update.a] if numbers.ndim else numbers


@pytest.mark.parametrize("agent", [name for name in LEARNERS if name not in ("random", "optimal")])
@plain()
def test_the_equation_on_screen_gives_the_stored_number(levels, agent):
    checked = 0
    for start in runs(levels, agent):
        run = start()
        for _ in range(30):
            play(run, 1)
            for update in run.learner.last_updates():
                equation = update.equation(run.learner)
                assert calculate(equation.working) == pytest.approx(update.new, rel=6e-3, abs=1e-9)
                assert equation.result == short(update.new)
                checked += 1
            latest = [update for _, update in run.learner.updates_of(run.last.step.s)]
            if not run.learner.uses_table:  # its weights are shared, so the newest counts
                latest = {
                    u.weight: u for u in run.learner.last_updates() if hasattr(u, "weight")
                }.values()
            for update in latest if run.learner.log.count() <= 64 else ():
                equation = update.equation(run.learner)
                assert stored(run, equation, update) == update.new
    assert checked > 100


@pytest.mark.parametrize("agent", AGENTS)
def test_actions_are_taken_as_often_as_the_screen_says(agent):
    run = rlplay.Run("discount", agent, seed=2)
    run.advance(steps=300)
    s, draws = run.world.find("A4"), 2000
    taken = [run.learner.act(s).a for _ in range(draws)]
    assert np.bincount(taken, minlength=4) / draws == pytest.approx(run.chances(s), abs=0.04)


def named_future(term, before, update):
    """The worth of the next state, worked out as the equation names it."""

    def read(name):
        return before.readouts[name].read(np.array([update.s2]))[0]

    rules = {
        "max Q(s',·)": lambda: np.nanmax(read("q")),
        "max f(s',·)": lambda: np.nanmax(read("q") + read("bonus")),
        "Σ π·Q(s',·)": lambda: np.nansum(before.chances(update.s2) * read("q")),
        "Q(s',a')": lambda: read("q")[update.a2],
        "Q₁(s',a')": lambda: read("q1")[update.a2],
        "Q₂(s',a')": lambda: read("q2")[update.a2],
        "V(s')": lambda: read("values"),
    }
    assert term in rules, f"Add a line above that works out {term}."
    return rules[term]()


@pytest.mark.parametrize("agent", LEARNERS)
def test_an_equation_names_the_rule_that_ran(agent):
    run, kinds = rlplay.Run("book", agent, seed=1, max_steps=50), set()
    with plain():
        run.advance(steps=400)
        for _ in range(100):
            before = deepcopy(run)
            run.step()
            for update in run.learner.last_updates()[:1]:  # later ones see its changes
                kinds.add(type(update))
                if isinstance(update, SampleUpdate) and update.s2 not in (-1, update.s):
                    term = re.fullmatch(r".*γ·(.*)\)", update.equation(run.learner).rule)[1]
                    term = re.sub(
                        "[↑→↓←]|exit", "a'", term.replace(run.world.name(update.s2), "s'")
                    )
                    assert named_future(term, before, update) == pytest.approx(update.future)
    assert bool(kinds) == bool(run.learner.updates) == bool(run.learner.rule)


@pytest.mark.parametrize("agent", LEARNERS)
def test_each_option_can_go_up_and_down_in_the_middle_of_an_episode(agent):
    run = rlplay.Run("cliff", agent, seed=1)
    for option in run.learner.options:
        for step in (1, -1, -1, 1) if option.name in run.options else ():
            play(run, 9)
            learned = run.visits
            value = option.next_preset(run.options.get(option.name, option.default), step)
            run.change(**{option.name: value})
            assert (run.options[option.name], run.visits) == (value, learned)
        if option.name == "n":  # td takes n or λ, but not both
            run.change(n=1)
