"""The bytes that are sent make a terminal show the canvas, and frames never queue."""

import re
import sys

import pyte
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rlplay.lab.session import start
from rlplay.tui.app import RlplayApp
from rlplay.tui.canvas import Canvas
from rlplay.tui.frame_diff import FrameDiff
from rlplay.tui.theme import DEPTHS, Ink, make_theme, style
from tests.serving import temporary_home
from tests.terminal import Terminal

ASK = b"\x1b[6n"
ANSWER = "\x1b[1;1R"


class FakeTerminal:
    def __init__(self, width, height):
        self.screen = pyte.Screen(width, height)
        self.feed = pyte.Stream(self.screen).feed
        self.feed("\x1b[?7l")  # as the app does: no wrapping

    @property
    def cells(self):
        """The colour and weight of a plain space cannot be seen."""
        rows = (self.screen.buffer[y] for y in range(self.screen.lines))
        cells = (row[x] for row in rows for x in range(self.screen.columns))
        return [c.bg if c.data == " " and not c.reverse else c for c in cells]


def as_rich_draws_it(canvas):
    fake = FakeTerminal(canvas.width, canvas.height)
    style.cache_clear()  # a Style remembers the codes of the first depth that it was drawn in
    for y in range(canvas.height):
        fake.feed(f"\x1b[{y + 1};1H")
        for text, ink, _ in canvas.segments(y):
            fake.feed(ink.render(text, color_system=DEPTHS.get(canvas.theme.depth, DEPTHS["16"])))
    return fake.cells


@pytest.mark.parametrize("depth", ["true", "256", "16", "none"])
@pytest.mark.parametrize(("level", "size"), [("book", (80, 24)), ("cliff", (140, 40))])
def test_the_terminal_shows_the_canvas_frame_after_frame(level, size, depth):
    run, theme = start(level, None, seed=1), make_theme(depth)
    playground, wire, fake = RlplayApp(run, theme).playground, FrameDiff(), FakeTerminal(*size)
    for steps, view in ((0, None), (1, None), (300, None), (1, "visits"), (0, "policy")):
        run.advance(steps)
        playground.scene.view = view
        playground.paint(canvas := Canvas(*size, theme))
        fake.feed(wire.update(canvas))
        assert fake.cells == as_rich_draws_it(canvas)


COLOURS = st.sampled_from([None, "red", "color(99)", "#102030"])
WRITES = st.tuples(
    st.integers(0, 19),
    st.integers(0, 2),
    st.text("ab →█", max_size=9),
    st.builds(Ink, COLOURS, COLOURS, st.booleans(), st.booleans()),
)


@settings(max_examples=60, deadline=None, database=None)
@given(st.lists(st.lists(WRITES, max_size=5), min_size=2, max_size=4))
def test_any_frame_can_follow_any_other(frames):
    wire, fake = FrameDiff(), FakeTerminal(20, 3)
    for writes in frames:
        canvas = Canvas(20, 3, make_theme("true"))
        for x, y, text, ink in writes:
            canvas.write(x, y, [(text, ink)])
        fake.feed(wire.update(canvas))
        assert fake.cells == as_rich_draws_it(canvas)


def written(text):
    canvas = Canvas(60, 10, make_theme("none"))
    canvas.write(0, 5, text)
    return canvas


def test_only_what_changed_is_sent():
    wire = FrameDiff()
    whole = wire.update(written("step 100"))
    assert wire.update(written("step 100")) == ""
    assert wire.update(written("step 101")) == "\x1b[0m\x1b[6;8H1\x1b[0m"
    wire.forget()
    assert wire.update(written("step 100")) == whole


def test_the_bars_go_before_the_panels():
    canvas = written("panel")
    canvas.write(0, 0, "status")
    canvas.write(0, 8, "notice")
    assert re.findall("status|notice|panel", FrameDiff().update(canvas)) == [
        "status",
        "notice",
        "panel",
    ]


def test_a_wide_character_is_never_split():
    wire, fake = FrameDiff(), FakeTerminal(60, 10)
    for text in ("a迷路b", "迷路ab"):
        fake.feed(wire.update(written(text)))
        assert fake.screen.display[5].rstrip() == text


@pytest.mark.parametrize("columns", [0, 1, 2])
@pytest.mark.parametrize("name", ["किताबें", "புத்தகம்", "🙂x🙂", "迷路"])
def test_text_of_another_width_moves_nothing_and_leaves_nothing(name, columns, monkeypatch):
    """This terminal gives the same number of columns to every character outside ASCII."""
    monkeypatch.setattr(pyte.screens, "wcwidth", lambda c: 1 if c.isascii() else columns)
    wire, fake = FrameDiff(), FakeTerminal(60, 10)
    for left, right in ((name, "9%"), (name, "90%"), ("", "100%"), (name, "5%"), ("a", "")):
        canvas = written(left)
        canvas.write(30, 5, right)
        for part in re.findall(r"[\0-\x7f]+|.", wire.update(canvas)):
            fake.feed(part)
        row = [fake.screen.buffer[5][x].data for x in range(60)]
        assert "".join(row[30:]).rstrip() == right
        assert left == name or "".join(row[:30]).rstrip() == left


def test_a_word_with_vowel_signs_gets_the_columns_that_glibc_gives_it():
    canvas = written("किताबें 9%")
    assert [glyph[0] for glyph in canvas.rows[5]].index("9") == 6  # wcswidth is 5, then a space
    assert canvas.measure(canvas.shorten("किताबें", 5)) == 5
    assert canvas.measure(canvas.shorten("किताबें", 4)) <= 4


def play(folder, **settings):
    """On a terminal that answers only when the test does."""
    changes = "".join(f"link_pace.{name} = {value}\n" for name, value in settings.items())
    code = f"from rlplay.tui import link_pace\n{changes}from rlplay.cli import main\nmain()"
    return Terminal([sys.executable, "-c", code], answers=False, **temporary_home(folder))


def answer_all(terminal):
    """Until the app has nothing more to draw. Returns how many frames it sent."""
    answered = 0
    while owed := terminal.output.count(ASK) - answered:
        terminal.send(ANSWER * owed)
        answered += owed
        terminal.idle(0.7)
    return answered


def test_frames_are_dropped_until_the_terminal_has_answered(tmp_path):
    with play(tmp_path, ANSWER_SECONDS=600) as terminal:
        terminal.expect("q quit")
        terminal.idle(0.3)
        frames = answer_all(terminal)
        terminal.send(".")
        terminal.expect(r"step 1\b")
        terminal.send("." * 9)
        terminal.idle(0.7)
        assert terminal.output.count(ASK) == frames + 1
        assert "step 1 " in terminal.text
        terminal.send(ANSWER)
        terminal.expect(r"step 10\b")


def test_a_lost_answer_does_not_freeze_the_screen(tmp_path):
    with play(tmp_path, ANSWER_SECONDS=0.2) as terminal:
        terminal.expect("q quit")
        terminal.send(ANSWER)
        for step in (1, 2, 3):
            terminal.send(".")
            terminal.expect(rf"step {step}\b")


def test_a_terminal_that_never_answers_gets_no_more_than_a_slow_link_carries(tmp_path):
    with play(tmp_path, SLOW_BYTES_PER_SECOND=1) as terminal:
        terminal.expect("q quit")
        terminal.send(".")
        terminal.idle(0.7)
        assert terminal.output.count(ASK) == 1
        terminal.send(ANSWER)  # so it does answer, and that sets the pace from here on
        terminal.expect(r"step 1\b")
