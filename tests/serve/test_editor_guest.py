"""The editor over SSH."""

from tests.serving import Server, needs_ssh
from tests.terminal import ESCAPE, UP


@needs_ssh
def test_a_guest_edits_plays_and_copies_but_writes_nothing(tmp_path):
    with Server(tmp_path, "--open") as server, server.join("ada") as ada:
        ada.expect("Welcome, ada")
        for keys, shown in (
            ("E", "from the start 0.491"),
            (UP + " ", "A2: wall"),
            ("r", "No unsaved work"),
            ("s", "A guest cannot"),
            ("\r", "Not saved"),
            ("c", r"#  #  \.  -1"),
            (ESCAPE, "Brushes"),
            (ESCAPE, "PAUSED"),
            ("E", "UNSAVED"),
        ):
            ada.send(keys)
            ada.expect(shown)
        ada.send("q")
        assert ada.exit_code() == 0
        assert b"#  #  .  -1" in ada.output.partition(b"This is your unsaved level")[2]
        assert "Traceback" not in server.log
    assert not [*tmp_path.rglob("*.toml"), *tmp_path.rglob("drafts")]
