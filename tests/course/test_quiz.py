"""The questions, against a calculation that uses only the printed worksheet."""

import math
import re
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from statistics import mean

import pytest
from markdown_it import MarkdownIt

from rlplay.core.errors import InputError
from rlplay.course.questions import worksheet
from rlplay.course.questions.quiz import TOPICS, QuizSession, draw, mark, read_answer
from tests.helpers import calculate


def sections(markdown):
    return markdown.split("\n## ")[1:]


class PrintedQuestion:
    """One printed question, read as exact fractions."""

    def __init__(self, text):
        self.text, self.tables = text, []
        for block in re.findall(r"(?:^\|.*\n)+", text, re.MULTILINE):
            head, _, *rows = (line[2:-2].split(" | ") for line in block.splitlines())
            self.tables.append([dict(zip(head, map(self.cell, r), strict=True)) for r in rows])
        self.step = self.tables[0][0]
        self.asked = re.findall(r"What is \S+?\((.*?)\)", text)

    @staticmethod
    def cell(text):
        return Fraction(text) if re.fullmatch(r"-?[\d.]+", text) else text

    def row(self, name):
        rows = (list(row.items()) for table in self.tables[1:] for row in table)
        return next(dict(row[1:]) for row in rows if row[0][1] == name)

    def of(self, letter, state):
        return self.row(f"{letter}({self.step[state]},·)")

    def target(self, future):
        return self.step["r"] + (0 if "is terminal" in self.text else self.step["γ"] * future())

    def q_towards(self, future):
        old = self.of("Q", "s")[self.step["a"]]
        return old + self.step["α"] * (self.target(future) - old)


def td(p):
    v = p.row("V")
    old = v[p.step["s"]]
    return old + p.step["α"] * (p.target(lambda: v[p.step["s'"]]) - old)


def q_learning(p):
    return p.q_towards(lambda: max(p.of("Q", "s'").values()))


def sarsa(p):
    answer = p.q_towards(lambda: p.of("Q", "s'")[p.step["a'"]])
    assert abs(answer - q_learning(p)) > 0.01
    return answer


def exploratory(p):
    q, n = p.of("Q", "s'"), p.of("N", "s'")
    return p.q_towards(lambda: max(q[a] + p.step["k"] / n[a] for a in q))


def weights(p):
    w, f, (m,) = p.row("w"), p.row(f"f({p.step['s']},{p.step['a']})"), p.asked
    delta = p.target(lambda: max(p.of("Q", "s'").values())) - sum(w[k] * f[k] for k in w)
    assert delta * f[m]
    return w[m] + p.step["α"] * delta * f[m]


def bellman(p):
    q, total = Counter(), Counter()
    for way in p.tables[1]:
        q[way["a"]] += way["T"] * (way["R"] + p.step["γ"] * way["V(s')"])
        total[way["a"]] += way["T"]
    assert set(total.values()) == {1} and len(set(q.values())) == 2
    return max(q.values())


def model(p):
    s, a, s2 = p.asked[0].split(",")
    tries = [row for row in p.tables[0] if (row["s"], row["a"]) == (s, a)]
    paid = [row["r"] for row in tries if row["s'"] == s2]
    return Fraction(len(paid), len(tries)) if "What is T̂" in p.text else mean(paid)


def direct(p):
    gamma, returns = Fraction(re.search(r"γ = ([\d.]*\d)", p.text)[1]), []
    for episode in {row["episode"] for row in p.tables[0]}:
        rows = [row for row in p.tables[0] if row["episode"] == episode]
        visits = [i for i, row in enumerate(rows) if [row["s"]] == p.asked]
        for i in visits[:1] if "first-visit" in p.text else visits:
            returns.append(sum(gamma**t * row["r"] for t, row in enumerate(rows[i:])))
    return mean(returns)


def ucb(p):
    c, arms = math.sqrt(2) if p.step["c"] == "√2" else p.step["c"], p.tables[1]
    assert p.step["t"] == sum(arm["N"] for arm in arms)
    ln_t = float(re.search(r"ln t is about ([\d.]*\d)", p.text)[1])
    *_, second, top = sorted(
        (arm["Q"] + c * math.sqrt(ln_t / arm["N"]) if arm["N"] else math.inf, arm["arm"])
        for arm in arms
    )
    assert top[0] - second[0] > 0.04
    return top[1]


PENCILS = [bellman, model, direct, td, q_learning, sarsa, exploratory, ucb, weights]


@pytest.mark.parametrize(("topic", "pencil"), list(zip(TOPICS, PENCILS, strict=True)))
def test_a_hand_calculation_agrees_with_the_key(topic, pencil):
    sheet, key = map(sections, worksheet.worksheet_and_key(3, [topic], 80))
    for problem, solution in zip(sheet, key, strict=True):
        expected, printed = (
            pencil(PrintedQuestion(problem)),
            re.search(r"\*\*(.*)\*\*", solution)[1],
        )
        if topic == "ucb":
            assert printed == expected
            continue
        assert float(printed) == pytest.approx(expected, abs=0.00051)
        assert abs(round(float(printed), 2) - expected) <= 0.0050001, "rounding it twice misleads"
        lines = solution.split("```")[1].strip().splitlines()
        assert lines[-1].endswith(f" = {printed}")
        for *_, working, result in (line.split(" = ") for line in lines):
            if re.fullmatch(r"[-+·/()\d. ]+", working):
                assert calculate(working) == pytest.approx(float(result), abs=0.00051)
    assert len({problem.partition("\n")[2] for problem in sheet}) >= 78
    if topic in ("bellman", "td", "q-learning", "weights"):
        assert 4 < sum("is terminal" in problem for problem in sheet) < 40


def test_the_worksheet_is_plain_markdown_with_no_answers():
    sheet, _ = worksheet.worksheet_and_key(1, list(TOPICS), 18)
    html = MarkdownIt().enable("table").render(sheet)
    tags = set(re.findall(r"<(\w+)", html))
    assert tags == {"h1", "h2", "p", "table", "thead", "tbody", "tr", "th", "td"}
    assert "|" not in html and html.count("Answer: ____") == 18
    assert not re.search(r"sample|You get|\) ← ", sheet)
    assert set(Counter(re.findall(r"## \d+\. (.*)", sheet)).values()) == {2}


def test_no_question_starts_the_compiler_or_the_solver():
    code = (
        "import sys; from rlplay.course.questions.worksheet import *; "
        "worksheet_and_key(1, list(TOPICS), 45); "
        "print({'numba', 'scipy', 'textual'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def asking(answer, **more):
    return replace(draw(1, ["td"], 1)[1], answer=answer, mistakes={}, **more)


@pytest.mark.parametrize(
    ("answer", "typed"),
    [
        *((0.45, text) for text in ("0.45", ".45", "0,45", "9/20", " 9 / 20 ", "= +0.450")),
        *((-1.125, text) for text in ("−1.125", "-1,125", "-1.12", "–1.13", "-9/8")),
    ],
)
def test_numbers_as_people_type_them(answer, typed):
    assert mark(asking(answer), read_answer(asking(answer), typed)).right


def test_chances_and_arms():
    assert read_answer(asking(0.75, is_chance=True), "75%") == 0.75
    arms = draw(1, ["ucb"], 1)[1]
    assert {read_answer(arms, text) for text in ("b", "B", "BANANA", "Arm b")} == {1}
    for question, typed in ((asking(0.75, is_chance=True), "75"), (arms, "z"), (arms, "1")):
        with pytest.raises(InputError, match="Not counted"):
            read_answer(question, typed)


@pytest.mark.parametrize("typed", ["", " ", "-", "dunno", "1/0", "1 1/2", "1,2,3", "nan", "45%"])
def test_what_is_no_answer_is_not_counted(typed):
    quiz = QuizSession(1, ["td"])
    with pytest.raises(InputError):
        quiz.answer(typed)
    assert (quiz.answered, quiz.verdict) == (0, None)


def test_an_almost_right_answer_is_wrong_but_called_close():
    right, remark = mark(asking(2 / 3), 0.66)
    assert right is False and "close" in remark


def test_common_mistakes_are_named():
    (problem,) = sections(worksheet.worksheet_and_key(1, ["sarsa"], 1)[0])
    question, p = draw(1, ["sarsa"], 1)[1], PrintedQuestion(problem)
    assert "take the max" in mark(question, float(q_learning(p))).remark
    for change, words in (({"γ": 1}, "forget γ"), ({"α": 1 - p.step["α"]}, "swap α")):
        slipped = PrintedQuestion(problem)
        slipped.step.update(change)
        assert words in mark(question, float(sarsa(slipped))).remark
    assert mark(question, 999) == (False, "")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda: {path.name: path.read_text("utf-8") for path in tmp_path.iterdir()}


def test_the_command_writes_the_worksheet_and_the_key(cli, folder):
    flags = "--seed", 7, "--questions", 4
    said = cli.text("quiz", "--worksheet", "a.md", "--topic", "SARSA,td", *flags)
    cli.text("quiz", "--worksheet=b.md", "--key=k.md", "--topic=td", "--topic=sarsa", *flags)
    files = folder()
    assert "a-key.md" in said and len(sections(files["a.md"])) == 4
    assert (files["a.md"], files["a-key.md"]) == (files["b.md"], files["k.md"])
    assert "rlplay quiz --seed 7 --topic td,sarsa" in files["k.md"]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("", "--worksheet sheet.md"),
        ("--key k.md", "Nothing here uses --key"),
        ("--questions 0", "Nothing here uses --questions"),
        ("--worksheet w.md --ascii", "Nothing here uses --ascii"),
        ("--worksheet w.md --questions 0", "from 1 to 500"),
        ("--worksheet w.md --topic sarza", "Did you mean sarsa?"),
        ("--worksheet old.md", "exists already"),
        ("--worksheet .", "exists already"),
        ("--worksheet w.md --key old.md", "exists already"),
        ("--worksheet w.md --key ./w.md", "a file each"),
        ("--worksheet w.md --key nowhere/k.md", "Cannot write"),
    ],
)
def test_a_refusal_writes_nothing(cli, folder, write, flags, words):
    write("mine", "old.md")
    assert words in cli.refusal("quiz", *flags.split())
    assert folder() == {"old.md": "mine"}


def test_the_worksheet_is_removed_if_the_key_cannot_be_written(cli, folder, write, monkeypatch):
    monkeypatch.setattr(worksheet, "check_writable", lambda path, overwrite: None)
    write("mine", "old.md")
    assert "exists already" in cli.refusal("quiz", "--worksheet", "w.md", "--key", "old.md")
    assert folder() == {"old.md": "mine"}
