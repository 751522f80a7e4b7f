"""Any input gives something that can be run and solved, or an InputError."""

import contextlib
import io
import json
import math
import zipfile
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rlplay
from rlplay.agents import LEARNERS
from rlplay.core.options import GAMMA, defaults
from rlplay.core.step import NONE
from rlplay.lab.catalogue import built_in, built_in_names
from rlplay.lab.level_file import keys_of
from rlplay.lab.settings import LEARNER_OPTIONS
from rlplay.logs.episodes import LOG_LEARNERS
from rlplay.logs.log_file import read_log
from rlplay.worlds import WORLDS
from tests.helpers import level, plain, state_of

more = settings(max_examples=3 * settings().max_examples)


def one_of(*values):
    return st.sampled_from(values)


def joined(pieces, most=25):
    return st.lists(st.sampled_from(pieces), max_size=most).map("".join)


@st.composite
def mutated(draw, texts, pieces):
    text = draw(texts)
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(text)))
        text = text[:at] + draw(joined(pieces, 2)) + text[at + draw(st.integers(0, 6)) :]
    return text


@contextlib.contextmanager
def clear_errors():
    try:
        with plain():
            yield
    except rlplay.InputError as error:
        assert str(error).isprintable()
        assert 10 < len(str(error)) < 3000


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{toml(key)} = {toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(toml, value))}]"
    return repr(value) if isinstance(value, float) else json.dumps(value, ensure_ascii=False)


def document(table):
    return "\n".join(f"{toml(key)} = {toml(value)}" for key, value in table.items())


def mostly(usual, odd):
    return st.integers(0, 11).flatmap(lambda n: odd if n == 11 else usual)


@st.composite
def drawings(draw, cells, separators):
    width, separator = draw(st.integers(1, 4)), draw(separators)
    row = st.lists(one_of(*cells), min_size=width, max_size=width).map(separator.join)
    return "\n".join(draw(st.lists(row, min_size=1, max_size=4)))


EXTREME = one_of(math.nan, math.inf, -math.inf, 1e308, 5e-324, 2**63 - 1, 10**30, -1, "1/0", "9e99")
ANYTHING = st.recursive(
    EXTREME | st.booleans() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(one_of("mean", "x"), inner),
    max_leaves=4,
)
CHANCE = mostly(one_of(0, 1, 0.5, "2/3", "20%", 1e-300), ANYTHING)
AMOUNT = mostly(one_of(0, 1, -1, 0.5, 1e12, -1e12, 1e-300), ANYTHING)
REWARD = AMOUNT | st.fixed_dictionaries({"mean": AMOUNT, "sd": CHANCE})
NAME = mostly(one_of("a", "b", "end", 1), ANYTHING | one_of("A", "\x1b[2J", "=1"))
CELL = mostly(one_of("A1", "B1", "b2", "home", "anywhere"), ANYTHING)
TILE = st.one_of(
    st.fixed_dictionaries({key: value}, optional={"name": one_of("home", "A1", "\x07")})
    for key, value in {"exit": AMOUNT, "cliff": AMOUNT, "reward": AMOUNT, "jump": CELL}.items()
)
MAPS = drawings([*"SS..#XG", "-1", "1e12"], one_of(" ", ",", ";", "\t"))
ACTIONS = st.tuples(NAME, NAME, NAME, NAME, REWARD).map(
    lambda x: [[x[0], x[1], x[2], 0.5, x[4]], [x[0], x[1], x[3], "1/2", 0]]
)
# For each kind, the keys that it needs and those that it may have.
KEYS = {
    "grid": (
        {"map": MAPS, "tiles": st.fixed_dictionaries({"X": TILE})},
        {
            "noise": CHANCE,
            "bump_reward": AMOUNT,
            "exits": one_of("entry", "action"),
            "moves": one_of("four", "king"),
        },
    ),
    "table": (
        {
            "start": mostly(st.just("a"), st.lists(NAME, max_size=3)),
            "transitions": st.lists(ACTIONS, max_size=4).map(
                lambda actions: [["a", "go", "b", 1, 1], *(row for two in actions for row in two)]
            ),
        },
        {"policy": st.dictionaries(one_of("a", "b"), one_of("go", "a"), max_size=1)},
    ),
    "bandit": (
        {},
        {
            "arms": st.dictionaries(
                st.text(max_size=3), REWARD | st.fixed_dictionaries({"bernoulli": CHANCE})
            ),
            "random_arms": mostly(one_of(0, 1, 10, 1001), ANYTHING),
        },
    ),
    "chase": (
        {"map": drawings("%%..oG ", st.just("")).map(lambda maze: "P" + maze[1:])},
        {"ghosts": one_of("hunt", "random")},
    ),
}
RARE = {
    "start": CELL,
    "change": st.lists(
        st.fixed_dictionaries(
            {"step": mostly(one_of(1, 5), ANYTHING)},
            optional=dict.fromkeys(("open", "close"), st.lists(CELL, max_size=2)),
        ),
        max_size=2,
    ),
    "wind": st.lists(mostly(one_of(0, 1, -1000), ANYTHING), max_size=4),
    "policy": drawings("^>v<.", st.just(" ")),
    "max_steps": one_of(1, 10**12) | ANYTHING,
    "agent": st.dictionaries(one_of(*defaults(LEARNER_OPTIONS)), AMOUNT, max_size=2),
}


@st.composite
def structured(draw, kind):
    needed, optional = KEYS[kind]
    table = draw(st.fixed_dictionaries(needed, optional={**optional, "gamma": CHANCE}))
    for key in draw(st.lists(one_of(*RARE, *keys_of(WORLDS[kind])), max_size=1)):
        table[key] = draw(RARE.get(key, ANYTHING))
    return document({"kind": kind} | table)


def use(text, agent=None):
    with clear_errors():
        found = level(text)
        run = rlplay.Run(found, agent, seed=0)
        run.advance(steps=20)
        assert run.steps == 20
        assert all(name.isprintable() for name in (found.title, run.state, *run.values))
        if found.has_model:
            mdp = found.world.mdp
            assert mdp.prob.sum() == pytest.approx(mdp.action_counts.sum())
            assert math.isfinite(rlplay.solve(found).start_value)


@pytest.mark.parametrize("kind", KEYS)
@given(data=st.data())
def test_a_level_with_any_values(kind, data):
    use(data.draw(structured(kind)), data.draw(one_of(None, "direct", "model-based", "reinforce")))


def odd_values(option):
    limits = (getattr(option, end) for end in ("low", "high") if hasattr(option, end))
    return mostly(one_of(*option.presets, *limits), ANYTHING).filter(lambda x: x is not None)


@given(one_of(*(kind for kind in WORLDS if kind not in (*KEYS, "car-rental"))), st.data())
def test_any_learner_on_any_kind_of_world_with_any_options(kind, data):
    def some(options):
        chosen = data.draw(st.lists(one_of(*options), max_size=2)) if options else []
        return {option.name: data.draw(odd_values(option)) for option in chosen}

    learner = data.draw(one_of(*LEARNERS.values()))
    agent = {"name": learner.name} | some(learner.options)
    with clear_errors():
        found = level(
            document({"kind": kind, "agent": agent} | some((GAMMA, *WORLDS[kind].options)))
        )
        run = rlplay.Run(found, seed=0)
        run.advance(steps=3)
        assert json.dumps(run.report(), allow_nan=False) and run.steps == 3


LEVEL_PIECES = [
    *"S.#GH%PAB012-,;|\t\n\r\"'= []{}\u00a0\u2028\x1b",
    *("Title", "a note", "```", "|---|", "sep=;", "nan", "1e999", "9" * 30, '"""', "[agent]"),
]
SAMPLES = one_of(*(built_in(name).text for name in built_in_names() if "large" not in name))


@more
@given(mutated(SAMPLES | MAPS, LEVEL_PIECES) | joined(LEVEL_PIECES) | st.text(max_size=30))
def test_a_level_of_any_text(text):
    use(text)


@pytest.mark.parametrize(
    "text",
    [
        "map = " + "[" * 100_000 + "]" * 100_000,
        "map = " + "{a = " * 100_000 + "1" + "}" * 100_000,
        "a." * 100_000 + "a = 1",
        'map = "S 1"\n[' + "a." * 100_000 + "a]",
        'map = "S 1"\ngamma = ' + "9" * 100_000,
        'map = "S 1"\ngamma = 1979-05-27T07:32:60Z',
        'map = "S 1"\ngamma = 0000-01-01',
    ],
    ids=lambda text: text[:24],
)
def test_toml_that_strains_the_parser(text):
    with pytest.raises(rlplay.InputError, match=r"TOML|gamma"):
        level(text)


LOG_PIECES = [
    *"ab01-,;|\t\n\r\"'()[]<>#: .\u00a0\x1b“”",
    *("Episode 1", "a,go,b,1\n", "state,action,next,reward", ",done", ",episode", "1,000", "nan"),
]
MOVES = st.lists(
    st.tuples(one_of(*"abc"), one_of(*"lr"), one_of(*"abcx"), one_of(0, -1, 2.5, 1e12)), min_size=1
)
LOGS = st.builds(
    lambda head, form, moves: head + "".join(form.format(*move) for move in moves),
    one_of("", "Homework\n", "s,a,next,r,done\n"),
    one_of("{},{},{},{}\n", "({}, {}, {}, {})\n", "{} {} {} {}\r\n", "{};{};{};{}\n"),
    MOVES,
)


@more
@given(mutated(LOGS, LOG_PIECES) | joined(LOG_PIECES), one_of(*LOG_LEARNERS), st.booleans())
def test_a_log_of_any_text(text, agent, explain):
    with clear_errors():
        log = read_log(text)
        assert all(name and name.isprintable() for name in (*log.states, *log.actions))
        answer = rlplay.learn(log, agent, explain=explain, seed=0, gamma=0.9)
        assert all(map(math.isfinite, answer.report()["values"].values()))


@given(MOVES)
def test_the_model_of_a_log_is_its_counts(moves):
    log = read_log("s,a,next,r\n" + "".join("{},{},{},{}\n".format(*move) for move in moves))
    model = rlplay.learn(log, "model-based", gamma=0.5).model
    for s, a, s2, _ in moves:
        after = [move[2] for move in moves if move[:2] == (s, a)]
        assert model[s][a][s2] == pytest.approx(after.count(s2) / len(after))


RUNS = [
    *(("book", agent) for agent in ("sarsa-lambda", "dyna-q", "direct", "reinforce", "dqn")),
    ("racing-car", "model-based"),
    ("chase-small", "linear-q"),
    ("mountain-car", "n-step-sarsa"),
    ("blocking-maze", "prioritized-sweeping"),
    ("drifting-arms", "thompson"),
    ("gym:CartPole-v1", "linear-sarsa"),
]


@cache
def members(folder, world, agent):
    run = rlplay.Run(world, agent, seed=1, max_steps=30)
    with plain():
        run.advance(steps=35)
    run.move(0)
    run.save(path := folder / "whole", overwrite=True)
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(folder, files, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(folder / "altered", "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return folder / "altered"


def npy(array):
    np.save(data := io.BytesIO(), array)
    return data.getvalue()


def go_on(path):
    with clear_errors():
        run = rlplay.open(path)
        for _ in range(2):
            if run.last:
                t = run.last.step
                assert run.world.symbol(t.s, t.a) if t.outcome == NONE else run.world.narrate(t)
            for update in run.learner.last_updates():
                assert update.equation(run.learner).name
            run.advance(steps=20)
        assert len(run.curve.returns) <= run.episodes
        assert run.report()["steps"] >= 40


@more
@given(data=st.data())
def test_a_saved_run_with_any_indices(tmp_path_factory, data):
    folder = tmp_path_factory.getbasetemp()
    files = members(folder, *data.draw(one_of(*RUNS)))
    name = data.draw(one_of(*(name for name in files if b"'<i8'" in files[name][:40])))
    array = np.load(io.BytesIO(files[name]))
    at = data.draw(st.integers(0, 40))
    array.ravel()[at % max(1, array.size) :][:1] = data.draw(one_of(-2, -1, 0, 1, 5, 99, 2**63 - 1))
    go_on(zipped(folder, files | {name: npy(array)}))


@given(data=st.data())
def test_a_saved_run_with_any_manifest(tmp_path_factory, data):
    folder = tmp_path_factory.getbasetemp()
    files = members(folder, *data.draw(one_of(*RUNS)))
    part = manifest = json.loads(files["run.json"])
    key = data.draw(one_of(*manifest))
    while isinstance(part[key], list | dict) and part[key]:
        part = part[key]
        key = data.draw(one_of(*(part if isinstance(part, dict) else range(len(part)))))
    part[key] = data.draw(ANYTHING | st.integers(-2, 99))
    go_on(zipped(folder, files | {"run.json": json.dumps(manifest)}))


def test_a_last_step_with_the_outcome_of_another_action_is_dropped(tmp_path):
    files = members(tmp_path, "blocking-maze", "q-learning")
    manifest = json.loads(files["run.json"])
    manifest["last"][1][-1] = 99
    run = rlplay.open(zipped(tmp_path, files | {"run.json": json.dumps(manifest)}))
    assert (run.steps, run.last) == (36, None)


@given(st.integers(0, 127), st.binary(min_size=1, max_size=2))
def test_a_saved_array_with_any_header(tmp_path_factory, at, junk):
    folder = tmp_path_factory.getbasetemp()
    files = members(folder, "book", "direct")
    whole, array = rlplay.open(zipped(folder, files)), files["agent.v.npy"]
    broken = zipped(folder, files | {"agent.v.npy": array[:at] + junk + array[at + len(junk) :]})
    with clear_errors():
        assert state_of(rlplay.open(broken)) == state_of(whole)


@pytest.mark.parametrize(
    "content",
    [
        npy(np.zeros(13)),
        npy(np.zeros(12, np.float32)),
        npy(np.full(12, None)),
        npy(np.zeros(12))[:-8],
        npy(np.zeros(12)).replace(b"(12,), }" + b" " * 12, b"(12000000000000,), }"),
        npy(np.zeros(12)) + bytes(2**24),
    ],
    ids=["longer", "narrower", "pickled", "cut short", "claims terabytes", "bomb"],
)
def test_a_saved_array_of_another_shape_or_type(tmp_path_factory, content):
    folder = tmp_path_factory.getbasetemp()
    files = members(folder, "book", "direct") | {"agent.v.npy": content}
    with pytest.raises(rlplay.InputError, match="damaged"):
        rlplay.open(zipped(folder, files, zipfile.ZIP_DEFLATED))


def test_a_small_saved_run_cannot_unpack_past_the_limits(tmp_path_factory):
    folder = tmp_path_factory.getbasetemp()
    files = members(folder, "book", "direct")
    manifest = json.dumps(json.loads(files["run.json"]) | {"level_text": "S 1" + " " * 2**24})
    with pytest.raises(rlplay.InputError, match="limit of 16 MB"):
        rlplay.open(zipped(folder, files | {"run.json": manifest}, zipfile.ZIP_DEFLATED))
    with pytest.raises(rlplay.InputError, match="damaged"):
        rlplay.open(zipped(folder, files, zipfile.ZIP_BZIP2))
