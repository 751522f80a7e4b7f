"""However a log is written, it gives the right answer or a refusal that names the line."""

import random
from itertools import pairwise

import pytest

import rlplay
from rlplay.logs.log_file import read_log


def values(text):
    return rlplay.learn(read_log(text)).values


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(0, 1, 0.0, 1, False)\n(1, 1, 1.0, 2, True)", {"0": 1, "1": 1, "2": 0}),
        ("[4, 0, -1, 5, False, False]\n[5, 0, 3, 4, True, False]", {"4": 2, "5": 3}),
        ("A, go, 2, B\nB, go, 3, T", {"A": 5, "B": 3, "T": 0}),
        ("home -> road, -2\nroad -> end, 12", {"home": 10, "road": 12, "end": 0}),
        ("A, go → B; 1\nB; go; T; 2", {"A": 3, "B": 2, "T": 0}),
        ("A, →, B, 1\nB, ->, T, 2", {"A": 3, "B": 2, "T": 0}),
        ("A, go, B, 1\nB, quit, A, 2\n---\nA, go, B, 1\nB, cash, T, 10", {"A": 7, "B": 6, "T": 0}),
        ("A, go, B, 1\n=====\nB, go, T, 5", {"A": 1, "B": 5, "T": 0}),
        ("A, go, B, 1\n\nB, go, C, 2\n\nC, go, T, 4", {"A": 7, "B": 6, "C": 4, "T": 0}),
        ("(P, go, Q, 2), (Q, go, R, 6)", {"P": 8, "Q": 6, "R": 0}),
        ("log = [('P', 'go', 'Q', 2), ('Q', 'go', 'R', 1)]", {"P": 3, "Q": 1, "R": 0}),
        ("[(A, go, B, 1)]\n[(B, go, C, 2)]\n[(C, go, T, 4)]", {"A": 1, "B": 2, "C": 4, "T": 0}),
        ("1. A, go, B, 1\n2. B, go, A, 1\n1. A, go, T, 4", {"A": 3, "B": 1, "T": 0}),
        ("s,a,r,sp\n1,2,0,2\n2,2,10,3", {"1": 10, "2": 10, "3": 0}),
        ("s a r s'\n1 2 2 5\n5 2 7 3", {"1": 9, "5": 7, "3": 0}),
        ("step,s,a,next,r\n0,A,go,B,1\n0,B,go,T,5", {"A": 1, "B": 5, "T": 0}),
        (",s,next,r,#cost\n0,A,B,1,9\n1,B,T,5,9", {"A": 6, "B": 5, "T": 0}),
    ],
)
def test_what_is_read(text, expected):
    assert values(text) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1, east, 0, 2\n3, west, 0, 2\n2, east, 8, 3", "Line 1: the reward may be the third"),
        ("5, up, 1, 6", "Put a header on top"),
        ("A, go, B, 1\nB, quit, A, 2\n\nA, go, T, 1", "Line 3: an episode may end"),
        ("(A, go, B, 1), (B, go, A, 1)\n(A, go, T, 1)", "Line 2: an episode may end"),
        ("[[(A, go, B, 1)], [(B, go, T, 1)]]", "one episode a line"),
        ("U, 2, V, 1\nV, 3, U, 0", "put a header on top"),
        ("A 0 B 0\nB 1 B 1", "state, reward, state, reward"),
        ("gamma = 0.5, alpha = 0.25\nA, go, T, 8", "--gamma 0.5 --alpha 0.25"),
        ("s,a,next,r\nA,go,T,8\nThe discount is 0.9", "Line 3: .*--gamma 0.9"),
        ("Episode 1 (γ = 0.9)\nA, go, T, 8", "--gamma 0.9"),
        ("V(T) = 8\nA, go, T, 8", "--initial"),
        ("state,action,next,probability,reward\na,go,b,0.9,10", "so it is a level"),
        ("s;a;s';p;r\na;go;b;1;10", "so it is a level"),
        ("s,a,s',T,R\na,go,b,1,10", "the column 'T' is not known"),
        ("s,a,next,r,count\na,go,b,1,10", "the column 'count' is not known"),
        ("time,s,a,next,r\n9,A,go,B,1\n9,B,go,T,1", "the column 'time' is not known"),
        (",s,a,next,r\n1,A,go,B,1\n1,B,go,C,1\n2,C,go,T,1", "column 1 has no name"),
        ("step,s,a,next,r\n3,C,go,T,1\n2,B,go,C,1\n1,A,go,B,1", "Line 3: its step"),
        ("A,go,B,1,0\nB,go,T,5,1", "header"),
        ("A, B, go, 1\nB, T, go, 2", "the second field seems to be a state"),
        ("go, A, B, 1\ngo, B, T, 2", "the second field seems to be a state"),
        ("A, left, 1\nB, right, 2", "header"),
        ("A;go;B;1\nB;go;-1,5", "Line 2: cannot read"),
        ("Homework 3 part 2\nA go B 1\nB go T 2", "Line 1: no other row"),
        ("A, go, B, 1\nthen B exits with 10", "Line 2: cannot read"),
        ("A, go, B, 1\n#B, go, T, 2", "Line 2: cannot read"),
    ],
)
def test_what_is_refused(text, message):
    with pytest.raises(rlplay.InputError, match=message):
        read_log(text)


def test_the_output_begins_with_how_the_log_was_read(cli, write):
    log = write("Week 9\ns,a,r,next,note\nA,go,1,T,\n# checked\nB,go,2,A,slow\n")
    assert cli.text("learn", log).splitlines()[:5] == [
        "2 episodes, 2 transitions",
        "Columns: state, action, reward, next (from the header)",
        "Terminal states: T",
        "Episodes that stop before a terminal state: at line 5",
        "Skipped: column 'note', line 1 'Week 9', line 4 '# checked'",
    ]
    assert cli.json("learn", log)["input"] == {
        "columns": ["state", "action", "reward", "next"],
        "header": True,
        "episodes": 2,
        "transitions": 2,
        "cut_short_at_lines": [5],
        "terminal_states": ["T"],
        "skipped_columns": ["note"],
        "skipped_lines": [{"line": 1, "text": "Week 9"}, {"line": 4, "text": "# checked"}],
    }


def random_episodes(rng, names):
    """Each ends in the last of the names, which never acts."""
    paths = [[*rng.choices(names[:-1], k=rng.randint(1, 4)), names[-1]] for _ in range(3)]
    return [
        [
            {"s": s, "a": rng.choice(["up", "wait"]), "sp": s2, "r": rng.choice([-1, 0, 2, 0.5])}
            for s, s2 in pairwise(path)
        ]
        for path in paths
    ]


def mean_returns(episodes):
    returns = {}
    for steps in episodes:
        for at, step in enumerate(steps):
            returns.setdefault(step["s"], []).append(sum(x["r"] for x in steps[at:]))
    return {s: sum(found) / len(found) for s, found in returns.items()}


def in_any_form(rng, episodes):
    columns = rng.choice([["s", "a", "sp", "r"], ["s", "a", "r", "sp"]])
    columns += rng.choice([[], ["done"]])
    separator = rng.choice([",", ", ", ";", "\t", " | ", " "])
    lines = rng.choice([[], ["Homework"], ["# my log", ""]])
    if rng.random() < 0.4:
        columns += rng.sample(["episode", "step", "note"], rng.randint(0, 3))
        rng.shuffle(columns)
        lines.append(separator.join(columns))
    form = rng.choice(["{}", "{}", "({})", "[{}],", "- {}", "{}  # seen"])
    between = rng.choice([[], [""], ["---"], ["Episode {}"]])
    for number, steps in enumerate(episodes, 1):
        lines += [line.format(number) for line in between]
        for at, step in enumerate(steps, 1):
            cells = {**step, "done": at == len(steps), "episode": number, "step": at, "note": "ok"}
            lines.append(form.format(separator.join(str(cells[name]) for name in columns)))
    return rng.choice(["\n", "\r\n"]).join(lines)


@pytest.mark.parametrize(
    ("names", "most_refused"),
    [(["A", "B", "C", "end"], 0), (["(1,1)", "(1,2)", "(2,2)"], 0), (["0", "1", "2", "3"], 70)],
)
def test_one_log_in_many_forms_has_one_answer_or_is_refused(names, most_refused):
    rng, refused = random.Random(0), []
    for _ in range(200):
        episodes = random_episodes(rng, names)
        text = in_any_form(rng, episodes)
        try:
            found = values(text)
        except rlplay.InputError as error:
            refused.append((text, str(error)))
        else:
            assert found == pytest.approx(mean_returns(episodes) | {names[-1]: 0}), text
    assert len(refused) <= most_refused, refused[:2]
