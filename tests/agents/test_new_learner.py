"""The manual's recipe for a learner, and learners that ask to be compiled."""

import runpy
import sys
from types import ModuleType

import pytest

import rlplay
from rlplay.agents import LEARNERS
from tests.agents import test_contract as contract
from tests.docs.test_manual_examples import text_of
from tests.helpers import compiled, plain

COMPILED = """
import numpy as np
from rlplay.agents.tabular import Tabular


class Mine(Tabular, compiles=True):
    name = title = about = "mine"

    def __init__(self, spec):
        super().__init__(spec)
        self.moves = np.zeros((3, 2), np.int64)
        self.count = 0
        {init}

    def plan(self, s, a, r):  # model-based has a method of this name, with other arguments
        self.q[s, a] = r

    def learn(self, s, a, r, s2, done):
        self.plan(s, a, r)
        {line}
"""


@pytest.fixture
def register(write, monkeypatch):
    def register(code):
        module = ModuleType("mine")
        module.__file__ = write(code, "mine.py")
        vars(module).update(runpy.run_path(module.__file__, run_name="mine"))
        monkeypatch.setitem(sys.modules, "mine", module)
        (learner,) = (x for x in vars(module).values() if getattr(x, "__module__", "") == "mine")
        monkeypatch.setitem(LEARNERS, learner.name, learner)
        return learner.name

    return register


@pytest.fixture
def recipe(register):
    return register(text_of("adding-a-learner", "from rlplay.agents.tabular"))


def test_a_learner_with_a_list_keeps_the_contract(recipe):
    levels = [rlplay.load(name, max_steps=25) for name in ("book", "racing-car", "chase-small")]
    contract.test_stepping_back_and_replaying_changes_nothing(levels, recipe)
    contract.test_the_equation_on_screen_gives_the_stored_number(levels * 3, recipe)
    contract.test_an_equation_names_the_rule_that_ran(recipe)


def test_a_list_is_saved_with_the_run(recipe, tmp_path):
    run = rlplay.Run("cliff", recipe, seed=1, max_steps=30)
    run.advance(steps=40)
    run.save(tmp_path / "run.rlplay")
    opened = rlplay.open(tmp_path / "run.rlplay")
    assert opened.learner.steps == run.learner.steps and len(run.learner.steps) == 10
    for either in (run, opened):
        either.advance(steps=50)
    assert opened.q == run.q


def test_a_compiled_learner_may_reuse_any_name(register, tmp_path):
    name = register(COMPILED.format(init="", line="self.moves[0, 0] = -5"))
    slow, fast = rlplay.Run("cliff", name, seed=1), rlplay.Run("cliff", name, seed=1)
    with plain():
        slow.advance(steps=300)
    with compiled():
        fast.advance(steps=300)
    fast.save(tmp_path / "run.rlplay")
    assert slow.q == fast.q == rlplay.open(tmp_path / "run.rlplay").q
    assert min(slow.q["A4"].values()) == -100


@pytest.mark.parametrize("mode", [plain, compiled])
@pytest.mark.parametrize(
    ("init", "line", "number"),
    [
        ("self.recent = []", "pass", 13),
        ("", "self.count += 1", 20),
        ("", "self.moves[0] = np.sort(self.moves[1])", 20),
    ],
)
def test_code_that_cannot_be_compiled_gets_a_short_message(register, mode, init, line, number):
    name = register(COMPILED.format(init=init, line=line))
    with mode(), pytest.raises(rlplay.InputError) as refusal:
        rlplay.Run("book", name, seed=1).advance(steps=5)
    first, code, _ = str(refusal.value).splitlines()
    assert first.startswith(f"mine.py, line {number}: Mine asks to be compiled")
    assert code.strip() == (init or line)


def test_a_learner_that_cannot_run_gives_an_error_and_no_table(register, cli):
    for init, words in ("self.recent = []", "asks to be compiled"), ("self.n = 4", "self.n"):
        name = register(COMPILED.format(init=init, line="pass"))
        assert words in cli.refusal("train", "book", "--agent", name, "--steps", 5)
