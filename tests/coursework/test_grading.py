import csv
import json
import os
import re
import sys
from pathlib import Path

import pytest

from tests.coursework.answers import LINEAR, Q_LEARNING, RIGHT, TD, hand_in, planted
from tests.helpers import calculate


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def marks(cli):
    def marks(codes, rule, *more):
        result = cli.run("grade", hand_in(Path("class"), codes), "--as", rule, "--json", *more)
        found = json.loads(result.stdout)
        assert result.exit_code == any(mark["score"] < 1 for mark in found)
        return found

    return marks


def failures(mark):
    return [check["message"] for check in mark["checks"] if not check["passed"]]


@pytest.mark.parametrize("rule", RIGHT)
def test_right_answers_get_full_marks(rule, marks):
    assert [(x["score"], failures(x)) for x in marks(RIGHT[rule], rule)] == [(1, [])] * 3


@pytest.mark.parametrize("rule", RIGHT)
def test_each_slip_is_named_in_the_first_failure(rule, marks):
    names, codes = zip(*planted(rule), strict=True)
    first = [[*failures(mark), ""][0] for mark in marks(codes, rule)]
    missed = [(x, text) for x, text in zip(names, first, strict=True) if f"if you {x}" not in text]
    assert len(names) >= 6 and not missed
    for working, result in re.findall(r"(?m)= ([-+·()\d. ]+) = (-?[\d.]+)", "\n".join(first)):
        assert calculate(working) == pytest.approx(float(result), abs=1e-3), working


def test_an_agent_with_no_act_yet_keeps_the_marks_for_its_updates(marks):
    (mark,) = marks([Q_LEARNING.replace("act = pick", "def act(*_): 1 / 0")], "q-learning")
    assert [x["name"] for x in mark["checks"] if not x["passed"]] == ["greedy choices", "exploring"]


def test_a_table_may_belong_to_the_class(marks):
    code = TD.replace(", self.v =", " =").replace(", defaultdict(float)", "")
    (mark,) = marks([code.replace("TD:", "TD:\n    v = defaultdict(float)")], "td")
    assert mark["score"] == 1


def test_own_features_must_depend_on_the_state_and_the_action(marks):
    faults = {"{'bias': 1}": "every action has the same", "{action: 1}": "same in every state"}
    codes = [f"{LINEAR}\ndef features(state, action): return {f}" for f in faults]
    for mark, words in zip(marks(codes, "linear-q"), faults.values(), strict=True):
        (failure,) = failures(mark)
        assert words in failure


def test_a_broken_file_costs_only_its_student(marks):
    broken = {
        "while True: print('x' * 1000)": "The limit of 2 s",
        "import os; os._exit(0)": "ended, with status 0",
        "raise SystemExit": "Line 1, in <module>: SystemExit",
        "input()": "EOFError",
        "x = (": "Line 1: '(' was never closed",
        "": "no class with a method learn",
        "raise ValueError('\\x1b[2J\\udc80')": "ValueError: [2J?",
        TD.replace("reward +", "float('nan') +"): "is nan",
        TD.replace("gamma, alpha=0.1", "gamma"): "must take alpha",
    }
    if sys.platform == "linux":
        broken["x = bytearray(400 * 2**20)"] = "more memory than the limit"
        broken["open('log', 'wb').write(bytes(10**7))"] = "File too large"
    *bad, good = marks([*broken, TD], "td", "--seconds", 2, "--megabytes", 200)
    assert good["score"] == 1 and not Path("log").exists()
    for mark, words in zip(bad, broken.values(), strict=True):
        assert mark["score"] == 0 and words in failures(mark)[0]


def test_odd_names_and_encodings_are_graded_and_stay_text(cli):
    files = {"=1+1.py": "utf-8-sig", "Zoë, 李.py": "utf-16", "random.py": "cp1252"}
    if sys.platform == "linux":
        files[os.fsdecode(b"\xe9.py")] = "utf-8"
    for name, encoding in files.items():
        Path(name).write_text(f"# café{TD}", encoding, newline="\r\n")
    assert "Full marks" in cli.text("grade", *files, "--as", "td", "--csv", "marks.csv")
    rows = list(csv.DictReader(Path("marks.csv").read_text("utf-8-sig").splitlines()))
    assert [x["file"] for x in rows] == ["'=1+1.py", "Zoë, 李.py", "random.py", "\\xe9.py"][
        : len(files)
    ]
    assert {x["score"] for x in rows} == {"1.0"}


def test_only_unchanged_earlier_output_is_replaced(cli, write):
    grade = "grade", write(TD, "td.py"), "--as", "td", "--csv", "m.csv", "--gradescope", "r.json"
    cli.text(*grade)
    cli.text(*grade)
    for file, old, new in (("m.csv", b",1.0,", b",0.9,"), ("r.json", b"rlplay", b"mine")):
        Path(file).write_bytes(edited := Path(file).read_bytes().replace(old, new))
        assert "--overwrite" in cli.refusal(*grade) and Path(file).read_bytes() == edited
        cli.text(*grade, "--overwrite")
    assert "exists already" in cli.refusal(*grade[:5], "td.py", "--overwrite")
    assert "not a .py file" in cli.refusal("grade", "absent.py", "--as", "td")
    assert "Did you mean sarsa" in cli.refusal("grade", "td.py", "--as", "sarsaa")


def test_gradescope_gets_a_test_for_each_check(marks):
    (mark,) = marks([TD.replace(" if next_actions else 0", "")], "td", "--gradescope", "r.json")
    results = json.loads(Path("r.json").read_bytes())
    assert results["score"] == sum(test["score"] for test in results["tests"]) == 4
    assert results["tests"][2] == {
        "name": "terminal steps",
        "score": 0,
        "max_score": 1,
        "status": "failed",
        "output": failures(mark)[0],
    }


@pytest.mark.parametrize("rule", RIGHT)
def test_a_starter_earns_nothing_and_work_is_never_replaced(rule, cli):
    assert rule in [x["name"] for x in cli.json("list", "assignments")]
    cli.text("assignment", rule, "a/b")
    (starter,) = Path("a/b").glob("*.py")
    sheet = Path("a/b", f"{rule}.md").read_text("utf-8")
    assert f"rlplay grade {starter.name} --as {rule}" in sheet and "$" not in sheet
    printed = cli.run("grade", starter, "--as", rule).stdout
    assert "passes 0 of" in printed and "NotImplementedError: write" in printed
    starter.write_text("my work")
    assert "may hold your work" in cli.refusal("assignment", rule, "a/b")
    assert starter.read_text() == "my work"
