"""A sign in a table of values must not be read as something else."""


def test_a_state_with_no_value_is_not_called_terminal(cli):
    text = cli.text("solve", "short-corridor", "--policy", "all=left")
    rows = [line.split() for line in text.splitlines()]
    assert ["A", "-", "-"] in rows and ["goal", "(terminal)", "0.0000"] in rows
    assert "has no value" in text
    assert "has no value" not in cli.text("solve", "cliff")


def test_a_tie_in_ascii_does_not_look_like_a_wall(cli):
    assert "\n3  0.0000 *   0.0000 * " in cli.text("solve", "book", "--sweeps", 1, "--ascii")
