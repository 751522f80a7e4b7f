"""rlplay learn, on the lecture's worked examples."""

import signal

import pytest

import rlplay
from rlplay.logs.episodes import LOG_LEARNERS
from tests.helpers import calculate, compiled
from tests.terminal import RLPLAY, Terminal

EPISODES = [
    [(first, way, "C", -1), ("C", "east", last, -1), (last, "exit", "x", prize)]
    for first, way, last, prize in (("B", "east", "D", 10),) * 2
    + (("E", "north", "D", 10), ("E", "north", "A", -10))
]


def written(row, before="", episode=""):
    blocks = (
        episode.format(n) + "".join(row.format(*t, n=n) for t in rows)
        for n, rows in enumerate(EPISODES, 1)
    )
    return before + "".join(blocks)


SLIDES = written("{}, {}, {}, {:+}\n", episode="Episode {}\n\n")
FORMS = {
    "slides": SLIDES,
    "bare": written("{},{},{},{}\n"),
    "spaces": written("{} {}  {} {}\n", "Homework 3\n"),
    "tabs": written("{}\t{}\t{}\t{}\r\n"),
    "tuples": written("({}, {}, {}, {}),\n", episode="EPISODE {}:\n"),
    "run on": written("{}, {}, {}, {}\n", episode="Episode {}: "),
    "typeset": SLIDES.replace("-", "−"),
    "title": "Sheet 2, by me\n\n" + SLIDES,
    "spreadsheet": written(
        "{n};{0};{1};{3},0;{2}\r\n",
        "\ufeffWeek 9;;;;\r\n;;;;\r\nEpisode;State;Action;Reward;Next State\r\n",
    )
    + ";;;;\r\n",
    "short header": written('"{3}","{2}",note,"{0}","{1}"\n', "r,s',comment,S,A\n,,checked,,\n"),
    "markdown": written(
        "| {} | {} | {} | {} |\n", "| state | action | next | reward |\n|---|---|---|---|\n"
    ),
    "numbered": written("{n}. {}, {}, {}, {}\n"),
    "bullets": written("• {}, {}, {}, {};\n", episode="**Trial {}** (by hand)\n"),
    "python": "[" + written("({!r}, {!r}, {!r}, {}),\n") + "]",
    "word processor": written("“{}”,\u00a0“{}”, “{}”, {}\n"),
    "code fence": f"```\n{SLIDES}```\n",
    "remarks": written("{}, {}, {}, {}  # seen\n# B, west, x, 99\n"),
    "notes": f"AI, Ann, Lee, 2025\n{SLIDES}Total,,,12\n\nSource: lecture 9\n",
    "spaced header": written("{} {} {} {}\n", "State Action Next State Reward\n"),
    "a slip of case": SLIDES.replace("east, D", "East, d", 1),
}


@pytest.mark.parametrize("form", FORMS)
def test_direct_evaluation(cli, write, form):
    values = cli.json("learn", write(FORMS[form]), "--agent", "direct")["values"]
    assert values == {"A": -10, "B": 8, "C": 4, "D": 10, "E": -2, "x": 0}


def test_the_learned_model(cli, write):
    answer = cli.json("learn", write(SLIDES), "--agent", "model-based")
    assert answer["model"]["B"] == {"east": {"C": 1}}
    assert answer["model"]["C"] == {"east": {"D": 0.75, "A": 0.25}}
    assert (answer["values"]["B"], answer["values"]["E"]) == (3, 3)


@pytest.mark.parametrize("agent", ["td", "q-learning", "sarsa"])
def test_a_state_given_a_value_is_not_terminal(cli, write, agent):
    log = write("B, east, C, -2\nC, east, D, -2\n")
    answer = cli.json("learn", log, "--agent", f"{agent}:alpha=0.5", "--initial", "D=8")
    assert answer.get("seen_only", answer)["values"] == {"B": -1, "C": 3, "D": 8}


def test_first_and_every_visit_differ(write):
    log = write("a, go, a, 1\na, go, a, 1\na, go, end, 1")
    assert [rlplay.learn(log, f"direct:visit={v}").values["a"] for v in ("every", "first")] == [
        2,
        3,
    ]


def test_no_return_crosses_a_gap_or_an_episode_line(write):
    assert rlplay.learn(write("a, go, b, 1\nEpisode 2\nb, go, end, 5")).values["a"] == 1
    assert rlplay.learn(write("a, go, b, 1\nc, go, b, 2\nb, go, end, 5")).values["a"] == 1


@pytest.mark.parametrize("agent", LOG_LEARNERS)
def test_every_update_is_explained_and_adds_up(cli, write, agent):
    args = "learn", write(SLIDES), "--agent", agent, "--explain"
    updates, text = cli.json(*args)["updates"], cli.text(*args)
    assert len(updates) >= 5
    for update in updates:
        assert calculate(update["working"]) == pytest.approx(
            float(update["result"]), rel=6e-3, abs=1e-9
        )
    assert updates[0]["working"] in text


def test_a_long_log_gives_the_same_answer_compiled(write):
    log = write(SLIDES * 20)
    expected = rlplay.learn(log, "sarsa").q
    with compiled():
        assert rlplay.learn(log, "sarsa").q == expected


@pytest.mark.parametrize(
    ("text", "args", "message"),
    [
        ("B, east, C, -1\nC, east, D, ten", (), "Line 2: the reward 'ten'"),
        ("B, east, C\nC, east, D, 1", (), "Line 1: cannot read"),
        ("B, east, C, 1\nC, east, D, 1, 2", (), "Line 2: cannot read"),
        ("B, east, one, C", (), "No transitions"),
        ("b, go, B, 1\nB, go, x, 1", (), "differ only in letter case"),
        ("episode,s,a,next,r\n1,A,go,B,1\n2,A,go,B,3\n1,B,go,x,9", (), "Line 4: episode '1' comes"),
        ("a;go;b;-1,5\nb;go;x;1.000", (), "1.000 may be thousands"),
        ("a;go;b;1\nb;go;x;1,000", (), "Line 2: 1,000 may be thousands"),
        ("a, go, b, -1,5\nb, go, x, 1", (), "Write a decimal as 0.5"),
        ("B east, C, -1\nC, east, x, 1", (), "Line 1: cannot read"),
        ("B east C\nC east x 1", (), "Line 1: cannot read"),
        ("B, east, C, -1\nC, ea", (), "Line 2: cannot read"),
        ("B, east, C, -1\nhot fast wreck -10", (), "Line 2: cannot read"),
        ("B, east, C, -1\nsee the slides\nC, east, x, 1", (), "Line 2: cannot read"),
        ("B, east, C, -1\nC, exit, , 1", (), "has no next state"),
        ('s,a,next,r,note\nB,go,C,1,"oops\nC,go,x,1,', (), "Line 2: a quotation mark"),
        ("state,action,reward\nB,go,1", (), "no column called next"),
        ("1, right, -1, 2\n2, right, 5, 3", (), "the third field or the fourth"),
        ("s,a,next,r\n0,0,1,5\ns,a,r,next\n1,0,5,2", (), "Line 3: this header"),
        ("s,a,next,r,done\nB,go,C,1,maybe", (), "Write 1 or 0"),
        ("".join(f"{s},0,-1,{s + 1}\n" for s in range(6)), (), "state, action, reward, next"),
        (SLIDES.encode("utf-16-le"), (), "Save it as UTF-8"),
        (SLIDES, ("--initial", "Z=1"), "Unknown state"),
        (SLIDES, ("--agent", "model-based", "--alpha", "0.5"), "Nothing here uses alpha"),
        (SLIDES, ("--agent", "q-learning", "--epsilon", "0.5"), "Nothing here uses epsilon"),
        (SLIDES, ("--agent", "random"), "does not learn"),
    ],
)
def test_refusals(cli, write, text, args, message):
    assert message in cli.refusal("learn", write(text), *args)


@pytest.mark.parametrize(
    ("column", "yes", "no"),
    [
        ("done", "1.0", "0.0"),
        ("terminated", "TRUE", ""),
        ("done", "WAHR", "FALSCH"),
        ("truncated", "1", "0"),
    ],
)
def test_a_column_may_end_an_episode(write, column, yes, no):
    log = write(f"obs;a;r;next_obs;{column}\na;go;1;b;{yes}\nb;go;2;c;{no}\nc;go;4;x;{no}")
    assert rlplay.learn(log).values == {"a": 1, "b": 6, "c": 4, "x": 0}


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("0,1,1.0,-1\n1,1,2.0,10", "0"),
        ("[1,1], go, [1, 2], -1\n[1,2], go, x, 10", "[1,1]"),
        ('"(1, 1)",go,"(1, 2)",-1\n"(1,2)",go,x,10', "(1, 1)"),
        ("a;go;b;-1,125\nb;go;c;10\nc;go;x;0,125", "a"),
        ('s,a,next,r,note\na,go,b,-1,"two\nlines"\nb,go,x,10,', "a"),
    ],
)
def test_rows_link_up_however_they_are_spelt(write, text, first):
    assert rlplay.learn(write(text)).values[first] == 9


def test_presets_may_have_commas_and_colons(cli, write):
    log = write("(1,1), go, (1,2), 0\nt:1, go, t:2, 0")
    answer = cli.json("learn", log, "--agent", "td:alpha=0,5", "--initial", "(1,2)=8,t:2=4")
    assert answer["values"] == {"(1,1)": 4, "(1,2)": 8, "t:1": 2, "t:2": 4}


def test_a_log_of_many_batches_is_read_whole_and_its_lines_are_counted(cli, write):
    answer = rlplay.learn(write(SLIDES * 1500), "model-based")
    assert (answer.episodes, answer.steps, answer.values["B"]) == (6000, 18_000, 3)
    assert "Line 30001: the reward" in cli.refusal("learn", write(SLIDES * 1500 + "B, go, C, ?"))


def test_a_misspelt_state_within_a_marked_episode_is_refused(cli, write):
    log = write(SLIDES.replace("east, D", "east, DD", 1))
    assert "Line 4: it leads to 'DD'" in cli.refusal("learn", log)


def test_one_learner_without_an_answer_does_not_stop_the_rest(cli, write):
    answers = cli.json("learn", write("A,go,B,1\nB,go,A,1"))["agents"]
    assert [answer["agent"] for answer in answers] == ["direct", "td", "q-learning", "sarsa"]


def test_a_long_job_shows_its_progress_and_stops_on_ctrl_c(write):
    args = write(SLIDES * 2000), "--agent", "dyna-q:planning_steps=100", "--explain"
    with Terminal([*RLPLAY, "learn", *args]) as terminal:
        terminal.expect("░ Dyna-Q")
        terminal.process.send_signal(signal.SIGINT)
        assert terminal.exit_code() == 130
        assert terminal.text.split() == ["rlplay:", "Stopped."]
