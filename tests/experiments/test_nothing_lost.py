"""Files that are not replaced, drafts that two editors share, and comparisons that are stopped."""

import signal
import threading
import time
from pathlib import Path

import pytest

import rlplay
from rlplay.editor.kept_drafts import all_kept
from tests.terminal import RLPLAY, Terminal

COMPARE = "compare", "book", "sarsa", "--seeds", 2, "--episodes", 3
# The fourth run of each batch of 100 leaves a mark, and is too slow to finish.
STUCK = """
import time
from pathlib import Path


class Stuck:
    def __init__(self, seed):
        self.seed = seed

    def act(self, state, actions):
        if self.seed % 100 == 3:
            Path(f"stuck-{self.seed}").touch()
            time.sleep(1)
        return actions[0]

    def learn(self, state, action, reward, next_state, next_actions):
        pass
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ((*COMPARE, "--csv"), "homework.csv"),
        ((*COMPARE, "--csv"), "level.toml"),
        ((*COMPARE, "--csv"), "run.rlplay"),
        ((*COMPARE, "--plot"), "photo.png"),
        (("train", "book", "--steps", 5, "--save"), "run.rlplay"),
        (("quiz", "--worksheet"), "notes.md"),
    ],
)
def test_another_file_is_replaced_only_with_overwrite(cli, command, name):
    if name == "run.rlplay":
        rlplay.Run("cliff").save(name)
    else:
        Path(name).write_text("agent,x,mean\nmine,1,2\n")
    before = Path(name).read_bytes()
    assert "--overwrite" in cli.refusal(*command, name)
    assert Path(name).read_bytes() == before
    cli.text(*command, name, "--overwrite")
    assert Path(name).read_bytes() != before


@pytest.mark.parametrize("name", ["out.csv", "out.png", "out.pdf", "out.svg"])
def test_an_earlier_result_is_replaced_without_asking(cli, name):
    flag = "--csv" if name == "out.csv" else "--plot"
    cli.text(*COMPARE, flag, name, "--seed", 1)
    before = Path(name).read_bytes()
    cli.text(*COMPARE, flag, name, "--seed", 5)
    assert Path(name).read_bytes() != before


@pytest.mark.parametrize(
    ("name", "before", "after"), [("a.csv", b"", b"my note\n"), ("a.pdf", b"%PDF-1.5\n", b"")]
)
def test_a_result_that_became_part_of_other_work_is_not_replaced(name, before, after):
    found = rlplay.compare("book", "sarsa", seeds=2, episodes=3, seed=0)
    write = found.to_csv if name == "a.csv" else found.plot
    write(name)
    Path(name).write_bytes(mine := before + Path(name).read_bytes() + after)
    with pytest.raises(rlplay.InputError, match="overwrite=True"):
        write(name)
    assert Path(name).read_bytes() == mine
    write(name, overwrite=True)
    assert Path(name).read_bytes() != mine


@pytest.mark.parametrize("topic", [(), ("--topic", "td")])
def test_only_the_key_has_the_seed(cli, topic):
    cli.text("quiz", "--worksheet", "s.md", "--seed", 918273, *topic)
    assert ["918273" in Path(name).read_text("utf-8") for name in ("s.md", "s-key.md")] == [0, 1]


@pytest.mark.parametrize("names", [["s.pdf"], ["s.DOCX"], ["s.md", "--key", "k.html"]])
def test_markdown_is_not_written_under_the_name_of_another_format(cli, names):
    assert "End its name with .md" in cli.refusal("quiz", "--worksheet", *names)
    assert not list(Path().iterdir())


@pytest.mark.parametrize("keys", ["\x1b[3~y", "\rs\r"], ids=["thrown away", "taken up and saved"])
def test_a_second_editor_cannot_remove_the_first_one_s_work(keys):
    with Terminal([*RLPLAY, "edit"]) as first:
        first.expect("6 columns")
        first.send("]")
        while not all_kept():
            first.idle(0.05)
        first.process.send_signal(signal.SIGSTOP)  # or it would write the file again too soon
        with Terminal([*RLPLAY, "edit"]) as second:
            second.expect("r takes it up")
            second.send("r" + keys)
            deadline = time.monotonic() + 60
            while all_kept():
                assert time.monotonic() < deadline, second.text
                second.idle(0.05)
        first.process.send_signal(signal.SIGCONT)
        first.process.terminate()
        assert first.exit_code() == 0
    assert [kept.draft.shape for kept in all_kept().values()] == [(4, 7)]


@pytest.mark.parametrize("workers", [1, 2])
def test_a_stopped_comparison_has_the_runs_that_finished_in_unfinished_batches(write, workers):
    agent, cancel = write(STUCK, "mine.py"), threading.Event()

    def stop_when_stuck(done, total):
        if len(list(Path().glob("stuck-*"))) == workers:
            cancel.set()

    how = {"episodes": 1000, "seed": 0, "max_steps": 1, "workers": workers}
    found = rlplay.compare("cliff", agent, 2000, progress=stop_when_stuck, cancel=cancel, **how)
    assert (found.complete, found.agents[0].seeds) == (False, 3 * workers)
    assert set(found.agents[0].mean.tolist()) == {-1}


def test_a_closed_terminal_writes_what_a_comparison_has_finished():
    args = ["compare", "testbed", "greedy", "--seeds", "1e8", "--csv", "out.csv"]
    with Terminal([*RLPLAY, *args]) as terminal:
        terminal.expect(r"░ [1-9][\d,]* of")
        terminal.hang_up()
        terminal.process.wait(60)
    assert Path("out.csv").read_text().startswith("agent,x,mean")
