"""The editor's keys."""

from rlplay.tui.keys import HELP, QUIT, Key, arrows

EDITOR = (
    Key("←↓↑→", "move", "Move the cursor. So do h j k l.", arrows("arrow"), 2),
    Key("space", "paint", "Paint this cell. Or click, or drag.", {"space,enter": "dab"}),
    Key("1-9", "brush", "Take that brush.", {str(n + 1): f"brush({n})" for n in range(9)}, 4),
    Key("tab", "", "Take the next brush.", {"tab": "next_brush(1)", "shift+tab": "next_brush(-1)"}),
    Key(
        "=",
        "",
        "Type what the exit or the cliff pays, or the wind's strength.",
        {"equals_sign": "amount", "plus": "amount('+')", "minus": "amount('-')"},
    ),
    Key("d", "", "Put the pen down, so that the arrows paint; or lift it.", {"d": "pen"}),
    Key("x", "", "Erase. So do backspace and the right button.", {"x,backspace,delete": "erase"}),
    Key(
        "| _",
        "",
        "Add or remove a wall between this cell and the one to its east, or south.",
        {"vertical_line": "side('east wall')", "underscore": "side('south wall')"},
    ),
    Key("u", "undo", "Undo. A drag is one step. So does ctrl+z.", {"u,ctrl+z": "undo"}, 1),
    Key("U", "redo", "Redo. So does ctrl+y.", {"U,ctrl+y,ctrl+r": "redo"}, 6),
    Key(
        "[ ]",
        "",
        "One column fewer or more, at the right. So do shift+← and shift+→.",
        {
            "left_square_bracket,shift+left": "grow(0, -1)",
            "right_square_bracket,shift+right": "grow(0, 1)",
        },
    ),
    Key(
        "{ }",
        "",
        "One row fewer or more, at the bottom. So do shift+↑ and shift+↓.",
        {
            "left_curly_bracket,shift+up": "grow(-1, 0)",
            "right_curly_bracket,shift+down": "grow(1, 0)",
        },
    ),
    Key("n", "", "Type a new size.", {"n": "size"}),
    Key("m", "", "Carve a new maze; M asks for its seed.", {"m": "maze", "M": "seeded_maze"}),
    Key("a", "", "Start anywhere, or only on the painted starts.", {"a": "anywhere"}),
    Key("t", "", "Type the title.", {"t": "title"}),
    Key(
        "o", "options", "Change γ, the noise, the living reward and the rest.", {"o": "options"}, 5
    ),
    Key("v", "view", "Show the values, the Q-values or the policy.", {"v": "view"}, 7),
    Key("z", "zoom", "Let the grid fill the screen.", {"z": "zoom"}, 7),
    Key("s", "save", "Save the level; S asks for a name.", {"s,ctrl+s": "save", "S": "save_as"}),
    Key("c", "", "Show the level's text, to copy it.", {"c": "text"}),
    Key("r", "", "Take up unsaved work from earlier.", {"r": "recover"}),
    Key("esc", "play", "Go to the playground, with this grid.", {"escape,E": "escape"}),
    HELP,
    QUIT._replace(help="Quit. Unsaved work is kept."),
)
