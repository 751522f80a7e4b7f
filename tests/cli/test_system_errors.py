"""Full disks, closed pipes, odd files and odd bytes: a clear end, and nothing lost."""

import errno
import os
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import pytest

import rlplay
from rlplay.lab.files import write_whole
from tests.serving import needs_unix

COMPARE = ("compare", "book", "sarsa", "--seeds", "2", "--episodes", "3", "--workers", "1")
QUIET = {
    "solve": ("solve", "book"),
    "train": ("train", "book", "--steps", "9", "--json"),
    "learn": ("learn", "log.txt", "--explain"),
    "compare": COMPARE,
    "list": ("list",),
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("log.txt").write_text("é, →, 終, 1", "utf-8")


def shell(args, redirect="", stdout=subprocess.PIPE, **environment):
    command = ["sh", "-c", f'exec "$@" {redirect}', "sh", sys.executable, "-m", "rlplay", *args]
    env = os.environ | environment
    return subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, env=env, check=False)


def files():
    return {file.name: file.read_bytes() for file in Path().iterdir()}


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("command", QUIET)
@needs_unix
def test_output_to_a_full_disk(command):
    done = shell(QUIET[command], ">/dev/full")
    assert done.returncode == 1
    assert done.stderr == b"rlplay: Cannot go on: No space left on device.\n"


@pytest.mark.parametrize("command", ["solve", "train"])
@needs_unix
def test_a_closed_pipe_or_stdout_is_a_quiet_end(command):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        assert shell(QUIET[command], stdout=pipe).stderr == b""
    closed = shell(QUIET[command], ">&-")
    assert (closed.returncode, closed.stderr) == (0, b"")


@pytest.mark.parametrize("encoding", ["ascii", "latin-1"])
@needs_unix
def test_a_stdout_that_is_not_utf_8(encoding):
    done = shell(QUIET["learn"], LC_ALL="C", PYTHONIOENCODING=encoding, PYTHONUTF8="0")
    assert (done.returncode, done.stderr) == (0, b"")
    assert b"1 episode, 1 transition" in done.stdout


@needs_unix
def test_bytes_that_are_not_utf_8_in_arguments(cli, write):
    odd = os.fsdecode(b"caf\xe9")
    assert cli.json("train", write("S 1", odd), "--steps", 5, "--save", f"{odd}.run")["steps"] == 5
    assert rlplay.open(f"{odd}.run").level.title == "caf"
    answer = cli.json("learn", "log.txt", "--agent", "q-learning", "--actions", f"→,{odd}")
    assert list(answer["q"]["é"]) == ["→", "caf"]
    assert "Rename the file" in cli.refusal("train", "book", "--agent", write("", f"{odd}.py"))


@pytest.mark.parametrize(("command", "limit"), [("solve", "16 MB"), ("learn", "200 MB")])
@needs_unix
def test_files_that_are_not_text(cli, command, limit):
    Path("week3").mkdir()
    with Path("huge.txt").open("wb") as huge:
        huge.truncate(2**34)
    assert "Is a directory" in cli.refusal(command, "week3")
    assert f"limit of {limit}" in cli.refusal(command, "huge.txt")
    assert f"limit of {limit}" in cli.refusal(command, "/dev/zero")
    assert "folder or a stream" in cli.refusal("open", "/dev/zero")


@needs_unix
def test_a_level_may_come_from_a_pipe():
    reader, writer = os.pipe()
    os.write(writer, b"S 5")
    os.close(writer)
    with os.fdopen(reader):
        assert rlplay.solve(f"/dev/fd/{reader}").values["B1"] == 5


@pytest.mark.parametrize("name", ["old.csv", "old.svg", "new.csv"])
def test_a_disk_that_fills_leaves_files_as_they_were(write, name):
    found = rlplay.compare("book", ["sarsa"], seeds=2, episodes=3, workers=1)
    write("last week", "old" + Path(name).suffix)
    before, full = files(), OSError(errno.ENOSPC, "No space left")
    with mock.patch("os.fsync", side_effect=full), pytest.raises(rlplay.InputError, match="space"):
        (found.to_csv if name.endswith("csv") else found.plot)(name, overwrite=True)
    assert files() == before


@pytest.mark.parametrize("problem", [errno.ENOSPC, errno.EROFS])
def test_a_folder_that_takes_no_data_is_found_before_the_work(cli, problem):
    with mock.patch("os.fsync", side_effect=OSError(problem, os.strerror(problem))):
        refusal = cli.refusal("compare", "book", "sarsa", "--steps", 10**15, "--csv", "out.csv")
    assert f"Cannot write out.csv: {os.strerror(problem)}" in refusal
    assert list(files()) == ["log.txt"]


@needs_unix
def test_a_home_that_cannot_be_written():
    home = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME"), "/dev/null/home")
    done = shell((*COMPARE, "--csv", "out.csv"), **home)
    assert (done.returncode, done.stderr) == (0, b"")
    assert Path("out.csv").read_text().startswith("agent,x,mean")


@needs_unix
def test_results_never_replace_an_input(cli, write):
    level, agent = write("S 1", "map.csv"), write("# mine", "agent.py")
    Path("link.csv").symlink_to(level)
    before = files()
    assert "named twice" in cli.refusal("compare", level, "sarsa", "--csv", "link.csv")
    assert "exists already" in cli.refusal("compare", "book", f"{agent}:alpha=1", "--csv", agent)
    assert files() == before


@needs_unix
def test_writing_keeps_a_link_a_mode_and_a_pipe(write):
    target = Path(write("old", "target"))
    target.chmod(0o600)
    Path("link").symlink_to(target)
    write_whole("link", b"new", overwrite=True)
    assert (target.read_text(), stat.S_IMODE(target.stat().st_mode)) == ("new", 0o600)
    os.mkfifo("pipe")
    with os.fdopen(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        write_whole("pipe", b"new", overwrite=True)
        assert pipe.read() == b"new"


@pytest.mark.parametrize(
    ("overwrite", "winners"), [pytest.param(True, 8, marks=needs_unix), (False, 1)]
)
def test_writers_at_once_leave_one_whole_file(overwrite, winners):
    """Windows refuses to replace a file that another writer has open."""
    versions = [bytes([n]) * 100_000 for n in range(8)]
    with ThreadPoolExecutor(8) as pool:
        jobs = {data: pool.submit(write_whole, "out", data, overwrite) for data in versions}
    written = [data for data, job in jobs.items() if not job.exception()]
    assert (len(written), sorted(files())) == (winners, ["log.txt", "out"])
    assert files()["out"] in written
