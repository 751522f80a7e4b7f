"""Every line of a level is used, or named as skipped, or refused."""

import random

import pytest

import rlplay
from rlplay.core.errors import InputError
from tests.helpers import level

HEADER = "state,action,next,probability,reward\n"
MUD = 'gamma = 1\nexits = "entry"\nliving_reward = -1\n'
SOLVED = {
    "wall between rows": ("+---+---+\n| S   . |\n+---+   +\n| 1   . |\n+---+---+", 0.9**3),
    "maze": ("+--+--+--+\n|S    |G |\n+  +  +  +\n|        |\n+--+--+--+", 0.9**4),
    "box characters": ("┌───┬───┐\n│ S │ 1 │\n│   ╵   │\n│ .   . │\n└───────┘", 0.9**3),
    "spaces as floor": ("#######\n#S    #\n# ### #\n#    G#\n#######", 0.9**6),
    "spaces at an edge": ("S# G\n #  \n....", 0.9**7),
    "list of strings": ('lake = ["SFH", "FFF", "HFG"]', 0.9**4),
    "list of lists": ("grid = [[' ', '#', 10],  # top\n        ['S', ' ', ' ']]", 10 * 0.9**3),
    "list in TOML": ('gamma = 0.5\nmap = ["S.", "#G"]', 0.25),
    "exits on each side": ("-1 S 1", 0.9),
    "mud before an exit": (MUD + 'map = "S M 5\\n. . ."\n[tiles.M]\nreward = -20', 2),
    "toll before an exit": (MUD + 'map = "S M 5"\n[tiles.M]\nreward = -2', 2),
    "transitions": (HEADER + "idle,work,done,0.9,10\nidle,work,lost,0.1,0", 9),
    "accents": (HEADER + "a,go,caf\u00e9,1,0\ncafe\u0301,go,end,1,10", 9),
    "other columns": ("Week 2\nR;s;a;s';P\n4;x;go;y;0,5\n\n0;x;go;z;0,5\n10;y;go;z;1\n", 6.5),
}


@pytest.mark.parametrize("kind", SOLVED)
def test_a_level_as_people_write_it(kind, write):
    text, value = SOLVED[kind]
    assert rlplay.solve(write(text)).start_value == pytest.approx(value)


def test_a_tile_pays_as_well_as_a_cliff():
    mud = level('gamma = 0\nmap = "M C S"\n[tiles]\nM = { reward = -2 }\nC = { cliff = -9 }')
    assert rlplay.solve(mud).q["A1"]["east"] == -11


def _two_rows(first, second):
    rows = f'[["a", "go", "{first}", 1, 1], ["{second}", "go", "end", 1, 10]]'
    return f'kind = "table"\nstart = "a"\ntransitions = {rows}'


# These have a meaning, so a saved run that holds one still opens.
DOUBTFUL = [
    ("0 0 0 5\n0 # 0 -5\nS 0 0 0", "Every number is an exit", 11),
    ("-1,-1,10\nS,-1,-1", "Write . for floor", 6),
    (_two_rows("(0, 1)", "(0,1)"), "differ only in spaces", 4),
    (_two_rows("room_1", "room 1"), "spaces or punctuation", 4),
    ("The book grid with noise = 0.2\nS . 1", "would be taken for a title", 3),
    ("S . 1\nUse a discount of 0.5", "would be taken for a title", 3),
    ("S..10", "'10' may be one exit or several", 5),
    ("S. \n .G", "spaces at the ends", 4),
    ("| S . | . 1 |\n| . . . | . |", "differ in width", 8),
    ("+---+---+\n| S     |\n+---+   +\n| 1     |\n+---+---+", "Write a . in each", 2),
    ("+---+---+\n| S | . |\n|   |   |\n+---+---+\n| . | 1 |", "may be a row of floor", 4),
    ("| S | . |\n| . | . |\n| - | - |\n| . | 1 |", "may be a row of floor", 6),
]


@pytest.mark.parametrize(("text", "message", "states"), DOUBTFUL)
def test_a_doubtful_file_is_refused_but_its_saved_run_opens(cli, write, text, message, states):
    assert message in cli.refusal("solve", write(text))
    run = rlplay.Run(level(text), seed=0)
    run.advance(steps=20)
    run.save(path := write("", "old.rlplay"), overwrite=True)
    assert len(run.world.states) == states
    assert rlplay.open(path).q == run.q


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("numStates 2\nstart 0\ntransition 0 0 0 1 0.5\ndiscount 0.8", "This is not a level"),
        ("home, walk, road, -1\nroad, walk, work, 5", "This is not a level"),
        ("state,action,next,reward\na,go,b,1", "no probability column"),
        (HEADER.replace("\n", ",done\n") + "a,go,b,1,0,yes", "The column 'done'"),
        (HEADER + "a,go,b,1,0\nb,go,c,1,0,7", "Line 3"),
        ("s;a;next;p;r\na;go;b;0,5;1.000\na;go;c;0,5;0", "may be thousands"),
        ("gamma: 0.5\n" + HEADER + "a,go,b,1,0", "give --gamma"),
        ("####\n#S #\n    \n# G#", "only spaces"),
        ("S . | 1", "close the map in a box"),
        ('map = "S .\\n. 1"\nwalls_between = ["B1 A2"]', "share a side"),
        ("lake = [" + '"S.",' * 5000 + "]", "limit is 1000x1000"),
        ("+-+\n|S|\n" * 5000, "limit is 1000x1000"),
        ("%%%%%\n%P.G.%\n%%%%%", "row 2 has 6 cells"),
    ],
    ids=lambda text: text[:30],
)
def test_refusals(cli, write, text, message):
    assert message in cli.refusal("solve", write(text))


@pytest.mark.parametrize(
    ("text", "ghosts"),
    [
        ("%%%%%%%\n%P.o.G%\n%%%%%%%%", 1),
        ("%%%%%%%%%\n%P.o.G%%\n%%%%%%%", 1),
        ("%%%%%%%\n%1.P.2%\n%%%%%%%", 2),
        ("%%%%%%%\n%.P3%4%\n%%%%%%%", 2),
    ],
)
def test_layouts_with_long_walls_and_numbered_ghosts_play(write, text, ghosts):
    maze = rlplay.load(write(text, "mine.lay"))
    assert (maze.blueprint.shape, len(maze.blueprint.maze.homes)) == ((3, 7), ghosts)
    run = rlplay.Run(maze, "random", seed=0)
    run.advance(episodes=2)
    assert len(run.curve.returns) == 2


def test_solve_begins_with_how_the_file_was_read(cli, write):
    assert cli.text("solve", write("My maze\n,A,B\n1,S,\n2,,-2\nMade by Ann")).startswith(
        "Read as a map with commas between its cells: 2 columns and 2 rows; start A1; exit B2 (-2)."
        "\nSkipped: 'My maze'; 'Made by Ann'; the labels of the rows and columns.\n"
    )
    first = cli.text("solve", write(HEADER + "a,go,colo,1,0\ncool,go,end,1,5")).splitlines()[0]
    assert first.endswith("start a; terminal states colo, end; no row leads to state cool.")
    assert cli.text("solve", "book").startswith(rlplay.load("book").title)


def _forms(rows, floor):
    cells = [[floor if cell == "." else cell for cell in row] for row in rows]
    rule = "+---" * len(rows[0]) + "+"
    ruled = ["| " + " | ".join(row) + " |" for row in cells]
    for mark in ("", " ", "\t", ",", "; "):
        if floor != " " or mark.strip(" "):
            yield "\n".join(map(mark.join, cells))
    yield "\n".join(["".join(rows[0]), *map("".join, cells[1:])])
    yield f"grid = {cells}"
    yield f"MAP = {[''.join(row) for row in rows]}".replace(", ", ",\n  ")
    yield "\n".join([ruled[0], "|---" * len(rows[0]) + "|", *ruled[1:]])
    yield rule + "".join(f"\n{line}\n{rule}" for line in ruled)
    opened = f"\n{rule.replace('-', ' ')}\n".join("| " + "   ".join(row) + " |" for row in cells)
    yield f"{rule}\n{opened}\n{rule}"


def test_one_map_in_many_forms_gives_one_answer_or_a_refusal(write):
    rng, tried, read = random.Random(0), 0, 0
    for _ in range(25):
        height, width = rng.randint(2, 4), rng.randint(2, 5)
        cells = ["S", "G", ".", *rng.choices("....#H5", k=height * width - 3)]
        rng.shuffle(cells)
        rows = [cells[at : at + width] for at in range(0, len(cells), width)]
        expected = rlplay.solve(level("\n".join(map(" ".join, rows)))).values
        for form in _forms(rows, rng.choice("._F ")):
            text = (
                rng.choice(["", "\n", "My first maze\n"])
                + form
                + rng.choice(["", "\nDrawn by Maria"])
            )
            tried += 1
            try:
                loaded = rlplay.load(write(text.replace("\n", rng.choice(["\n", "\r\n"]))))
            except InputError:
                continue
            read += 1
            assert rlplay.solve(loaded).values == expected, text
    assert read > 0.8 * tried
