"""Level files: what they mean, how people save them, and what is refused."""

import pytest

import rlplay
from rlplay.core.mdp import outcomes
from tests.helpers import BOOK, level
from tests.serving import needs_unix


def leads(text, state, action):
    """{(next state, reward, ends): chance}"""
    world = level(text).world
    mdp, s, found = world.mdp, world.find(state), {}
    for k in outcomes(mdp, s, world.actions(s).index(action)):
        key = world.name(mdp.to[k]), mdp.reward[k], mdp.done[k]
        found[key] = found.get(key, 0) + mdp.prob[k]
    return pytest.approx(found)


OPEN = 'map = """. . .\n. S .\n. . 5"""\n'
RULES = [
    (
        OPEN + 'noise = 0.3\nslip = "any"',
        "B2",
        "north",
        {("B1", 0, False): 0.7, **{(s, 0, False): 0.1 for s in ("A2", "C2", "B3")}},
    ),
    (OPEN + "noise = 1\nliving_reward = -1", "C3", "exit", {("C3", 5, True): 1}),
    (OPEN + "living_reward = -1", "B3", "east", {("C3", -1, False): 1}),
    (OPEN + 'living_reward = -1\nexits = "entry"', "B3", "east", {("C3", 5, True): 1}),
    (OPEN + "living_reward = -1\nbump_reward = -7", "A1", "west", {("A1", -7, False): 1}),
    (OPEN + "wind = [0, 2, 0]", "B3", "west", {("A1", 0, False): 1}),
    (OPEN + "wind = [0, 2, 0]", "A3", "east", {("B3", 0, False): 1}),
    (OPEN + "wind = [0, 2, 0]", "B3", "south", {("B2", 0, False): 1}),
    ('map = """. #\n# #\nS 1"""\nwind = [2, 0]', "A3", "west", {("A1", 0, False): 1}),
    ('map = """. #\n# #\nS 1"""\nwind = [2, 0]', "A3", "east", {("A3", 0, False): 1}),
    (
        'map = "S M 1"\nbump_reward = -7\n[tiles.M]\nreward = -3',
        "B1",
        "north",
        {("B1", -3, False): 1},
    ),
    (
        'map = "S J . 1"\nnoise = 1\n[tiles.J]\njump = "C1"\nreward = 4',
        "B1",
        "west",
        {("C1", 4, False): 1},
    ),
    (
        'map = "S C S 1"\n[tiles.C]\ncliff = -9',
        "A1",
        "east",
        {("A1", -9, False): 0.5, ("C1", -9, False): 0.5},
    ),
    (
        'map = "P G"\n[tiles]\nP = { start = true, name = "home" }\nG = { exit = 8 }',
        "home",
        "east",
        {("B1", 0, False): 1},
    ),
]


@pytest.mark.parametrize(("text", "state", "action", "expected"), RULES)
def test_the_rules_of_a_grid(text, state, action, expected):
    assert leads(text, state, action) == expected


def test_walls_and_cliffs_are_not_states_and_columns_go_past_z():
    assert list(rlplay.solve(level('map = "S # C 1"\n[tiles.C]\ncliff = -1')).values) == [
        "A1",
        "D1",
    ]
    assert rlplay.solve(level("S" + "." * 26 + "G")).values["AB1"] == 1


SAME_AS_BOOK = {
    "windows": "\ufeff\r\n .  .  .  +1 \r\n .  #  .  −1\r\n s  .  .  .\r\n\r\n",
    "spreadsheet": ",,,1\r\n,#,,-1\r\nS,,,\r\n",
    "semicolons": "sep=;\n;;;1,0\n;#;;-1,0\nS;;;\n",
    "tabs": "\t\t\t1\n\t#\t\t-1\nS\t\t\t\n",
    "quoted": '"","","","1"\n"","#","","-1"\n"S","","",""\n',
    "commas and spaces": "., ., ., 1\n., #, ., -1\nS, ., ., .",
    "title": "Homework 3,,,\n,,,\n,,,1\n,#,,-1\nS,,,\n",
    "typed title": "My first maze\n\n" + BOOK,
    "padding": ",,,,,\n,.,.,.,1,\n,,,,,\n,.,#,.,-1,\n,S,.,.,.,\n,,,,,\n",
    "blank lines": BOOK.replace("\n", "\n\n"),
    "old mac": BOOK.replace("\n", "\r"),
    "other floors": "_ f F G\n_ # _ -1\nS _ _ _",
    "sheet labels": ",A,B,C,D\n1,,,,1\n2,,#,,-1\n3,S,,,\n,,,,\n",
    "typed labels": "  a b c d\n1 . . . 1\n2 . # . -1\n3 S . . .",
    "textbook labels": "3 . . . 1\n2 . # . -1\n1 S . . .\n  1 2 3 4",
    "pandas": ",0,1,2,3\n0,.,.,.,1\n1,.,#,.,-1\n2,S,.,.,.\n",
    "column letters": "A B C D\n" + BOOK,
    "markdown": "| | | | +1 |\n|---|:-:|---|---|\n| | # | | -1 |\n| S | | | |",
    "box": "+-+-+-+--+\n| | | |+1|\n+-+-+-+--+\n| |#| |-1|\n|S| | |  |\n+-+-+-+--+",
    "code fence": f"```text\n{BOOK}\n```",
    "notes": f"Q1\n===\n{BOOK}\n\nThe goal is top right.\nHand in by Friday",
    "sheet notes": ",,,'+1\n,#,,-1\nS,,,\n,,,\nMade by Ann,,,\n",
    "title with =": "The book grid of week = 2\n" + BOOK,
    "title in Chinese": "迷宫\n" + BOOK,
    "web page": BOOK.replace(" ", "\u00a0").replace("S", "\u200bS").replace("-", "\u2011"),
    "lined up with tabs": ".\t.\t.\t\t1\n.\t#\t.\t-1\nS\t.\t.\t\t.",
    "word processor": f"title\u00a0= “x”\nmap = “““\n{BOOK}”””",
    "toml": f'Title = "x"\r\nLiving-Reward = "0/1"\r\nEXITS = "Action"\r\nmap = """\r\n{BOOK}"""',
}


@pytest.mark.parametrize("kind", SAME_AS_BOOK)
def test_a_map_as_people_save_it(kind, write):
    assert rlplay.solve(write(SAME_AS_BOOK[kind]), noise=0.2).values == rlplay.solve("book").values


@pytest.mark.parametrize(
    "text", ["SFFF\nFHFH\nFFFH\nHFFG\n", '[\n "SFFF",\n "FHFH",\n "FFFH",\n "HFFG"\n]']
)
def test_a_gymnasium_map_is_a_level(write, text):
    lake = rlplay.load(write(text), exits="entry", noise="2/3", gamma=0.99)
    assert rlplay.solve(lake).values == rlplay.solve("FROZEN-lake").values


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ("1 2 3\n. S .", (2, 3)),
        ("1 .\n2 .\n3 S", (3, 2)),
        ("S\n.\n10", (3, 1)),
        ("S.1", (1, 3)),
        (",,\n,,\nS,,1", (3, 3)),
        ("S,,\n,,\n,,1", (3, 3)),
    ],
)
def test_shapes(text, shape):
    assert level(text).world.shape == shape


TABLE = 'kind = "table"\nstart = "a"\ntransitions = '
REFUSED = [
    (". . . 1\n. # -1\nS . . .", "row 2 has 3 cells and row 1 has 4"),
    ("S . Z 1", "'Z' at C1. A cell is"),
    ("X X X\nS . 1", "'X' at A1"),
    ("S,,1\n,,\n", "Row 2 of the map is empty"),
    ("S,,1,\n,,,\n,#,,", "Column D of the map is empty"),
    (",,goal\nS,,", "'goal' at C1"),
    ("wall . . 1\nS . . .", "'wall' at A1"),
    ("S;0,5;1.000", "1.000 may be thousands"),
    ("S . nan", "'nan' at C1"),
    ("S;1,000", "'1,000' at B1"),
    ("", "empty"),
    ("wall wall wall\nS . 1", "'wall' at A1"),
    ("S,,\n,,1\ngoal,,", "'goal' at A3"),
    ("| | |\n|-|-|\n|S| |\n| |1|", "Row 1 of the map is empty"),
    ("S.-1", "Put spaces between the cells"),
    ("S…G", "three dots"),
    ("S 1e13", "An exit pays from"),
    ("[['S', 1]", "not a whole list"),
    ("noise: 0.2\nS . 1", "give --noise"),
    ("noise = 0.2\nS . 1", "A map goes between"),
    ('noise = 0,2\nmap = "S 1"', "Write a decimal with a point"),
    ('living_reward = "1 1/2"\nmap = "S 1"', "living_reward must be a number"),
    ("gamma = 1\nmap = [1]", "map: expected text in quotes, got a list"),
    ('[agent]\nalpha = 1\nmap = "S 1"', "Move it above"),
    ('alpha = 1\nmap = "S 1"', "Move it under [agent]"),
    ("transitions = []", 'It goes with kind = "table"'),
    (TABLE + '[["a", "go", "B", 1, 0], ["b", "go", "end", 1, 5]]', "differ only in letter case"),
    (b"PK\3\4sheet", "Save a spreadsheet as CSV"),
    ("S" + "." * 2_000_000, "2,000,001 characters, and the limit is 1000x1000"),
    ("S\n" * 2_000_000, "rows, and the limit is 1000x1000"),
    ("%%" + "." * 3001, "limited to 3,000 open cells"),
    ('kind = "bandit"\nrandom_arms = 1_000_000_000', "<= 1000"),
    ('measure = "lenght"\nmap = "S 1"', "Did you mean length?"),
    ('livng_reward = -1\nmap = "S 1"', "Did you mean living_reward?"),
    ('noise = 1.5\nmap = "S 1"', "noise must lie between 0 and 1"),
    ('gamma = nan\nmap = "S 1"', "gamma must be a number"),
    ('gamma = true\nmap = "S 1"', "gamma must be a number"),
    ('noise = 2/3\nmap = "S 1"', "line 1"),
    ("gamma = 0.5", "needs the key map"),
    ('map = "S 1"\nwind = [1]', "wind has 1 numbers"),
    ('map = "S X"\n[tiles.X]\nexti = 1', "Did you mean exit?"),
    ('map = "S X"\n[tiles.X]\nexit = 1\ncliff = 1', "both exit and cliff"),
    ('map = "S X #"\n[tiles.X]\njump = "C1"', "tiles.X.jump is 'C1'"),
    ('map = "S X X"\n[tiles.X]\nname = "x"', "a name of its own"),
    ('map = "S 1"\n[agent]\nepsilom = 1', "Did you mean epsilon?"),
    ('map = "S 1"\n[agent]\nname = "mine.py"', "Unknown agent"),
    ('map = "S . 1"\npolicy = "> >"', "policy is 2x1"),
    (TABLE + '[["a", "go", "a", 0.5, 0], ["a", "go", "b", 0.4, 1]]', "(a, go) add up to 0.9"),
    (TABLE + '[["a", "go", "a", 1]]', "Row 1 of transitions"),
    (TABLE + '[["b", "go", "a", 1, 0]]', "start"),
    ('kind = "bandit"\n[arms]\nx = { bernoulli = 2 }', "arms.x: bernoulli must be"),
    ('kind = "bandit"\n[arms]\nx = { mean = 1, sd = -1 }', "arms.x: sd must be"),
    (BOOK.encode("utf-16-le"), "Save it as UTF-8"),
    ("title = 'é'".encode("latin-1"), "Save it as UTF-8"),
    ("S" + "." * 1000, "limit is 1000x1000"),
    ("S\n" + ".\n" * 1000, "limit is 1000x1000"),
    (" " * (16 * 2**20 + 1), "limit of 16 MB"),
]


@pytest.mark.parametrize(("content", "message"), REFUSED, ids=[message for _, message in REFUSED])
def test_a_bad_level_is_refused_with_its_cause(cli, write, content, message):
    refusal = cli.refusal("solve", write(content, "mine.txt"))
    assert "mine.txt" in refusal
    assert message in refusal


@pytest.mark.parametrize(
    "command",
    [
        "solve",
        "train",
        "compare td",
        "race td sarsa",
        "play",
        "watch",
        pytest.param("serve", marks=needs_unix),
    ],
)
def test_every_command_reads_a_level_alike(cli, write, command):
    name, *agents = command.split()
    args = name, write("S . ? 1", "mine.txt"), *agents
    assert "mine.txt: Unknown cell '?' at C1" in cli.refusal(*args)


def test_a_title_is_only_text(cli, write):
    text = cli.text("solve", write('title = "[b]“Q”[/ \\u001b[31m"\nmap = "S 1"'))
    assert "\n[b]“Q”[/ [31m · " in text


MAZE = "%%%%%%\n%P. o%\n%.%G.%\n%%%%%%\n"
SAME_MAZE = {
    "windows": "\ufeff" + MAZE.lower().replace("\n", " \r\n"),
    "captions": f"Maze #2, revised\n\n{MAZE}\nDrawn for week 4\n",
    "web page": f"```\n{MAZE}```".replace(" ", "\u00a0"),
    "spreadsheet": "\n".join(";".join(row).replace(" ", "") for row in MAZE.splitlines()),
}


@pytest.mark.parametrize("kind", SAME_MAZE)
def test_a_maze_as_people_save_it(kind, write):
    maze = rlplay.load(write(SAME_MAZE[kind], "mine.LAY")).blueprint.maze
    assert maze.cell.tolist() == [7, 8, 9, 10, 13, 15, 16]
    assert (maze.food.tolist(), maze.start, list(maze.homes)) == ([0, 1, 0, 2, 1, 0, 1], 0, [5])


@pytest.mark.parametrize(
    ("cell", "pays"),
    [("1,5", 1.5), ("+0,125", 0.125), ("1.200,5", 1200.5), ("1,200.5", 1200.5), ("－２", -2)],
)
def test_numbers_in_any_country_s_style(cell, pays):
    assert rlplay.solve(level(f"S;{cell}")).values["B1"] == pays


def test_a_table_may_have_fractions_random_rewards_and_a_policy():
    world = level(
        TABLE + '[["a", "stay", "end", 1, 0], ["a", "bet", "end", "1/3", { mean = 3, sd = 2 }],'
        '["a", "bet", "end", "2/3", 0]]\n[policy]\na = "stay"'
    )
    assert rlplay.solve(world).values["a"] == pytest.approx(1)
    assert rlplay.solve(world, policy="drawn").values["a"] == 0


def test_normal_rewards_have_their_mean_and_spread():
    run = rlplay.Run(level('kind = "bandit"\n[arms]\nx = { mean = 6, sd = 2 }'), seed=0)
    run.advance(steps=10_000)
    assert (run.curve.returns.mean(), run.curve.returns.std()) == pytest.approx((6, 2), abs=0.06)


def test_the_seed_draws_the_testbed():
    means = [rlplay.solve("testbed", seed=seed).q for seed in (1, 1, 2)]
    assert means[0] == means[1] == rlplay.Run("testbed", "optimal", seed=1).q != means[2]
