"""One table of keys for each screen says what they do. The footer and the help use it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from textual.binding import Binding

from rlplay.tui.canvas import Canvas

ARROW_NAMES = ("up,k", "right,l", "down,j", "left,h")
SEE_HELP = "That key does nothing here. Press ? for the keys."
TASKS = HERE, PLAY, WATCH, LOOK, CHANGE, ELSEWHERE, ANYWHERE = (
    "On this screen",
    "Play it yourself",
    "Watch it learn",
    "Look closer",
    "Change something",
    "Other screens, and files",
    "At any time",
)
FOOTER_GAP = 2


class Key(NamedTuple):
    shown: str
    word: str
    help: str
    actions: dict[str, str]  # Textual's names for the keys, and what they call
    rank: int = 0  # in a narrow footer, the highest is left out first
    task: str = HERE  # its group in the help

    @property
    def first_name(self) -> str:
        """The key that a click on it presses."""
        names = next(iter(self.actions), "escape" if self.shown == "esc" else self.shown)
        return names.split(",")[0]


def arrows(action: str) -> dict[str, str]:
    return {keys: f"{action}({direction})" for direction, keys in enumerate(ARROW_NAMES)}


def action_of(name: str, keys: Sequence[Key]) -> str | None:
    actions = (action for key in keys for action in key.actions.items())
    return next((action for names, action in actions if name in names.split(",")), None)


def bindings_of(keys: Sequence[Key]) -> Iterator[Binding]:
    """They come before a widget's own, but a text field still gets its letters."""
    for key in keys:
        for names, action in key.actions.items():
            yield Binding(names, action, priority=True)


def key_named(word: str, keys: Sequence[Key]) -> str | None:
    """Textual's name for a key as the screen writes it, if it does something here."""
    arrow = dict(zip("↑→↓←", ("up", "right", "down", "left"), strict=True)).get(word)
    return arrow or next((key.first_name for key in keys if word and key.shown == word), None)


def fitting_keys(bar: Canvas, keys: Sequence[Key]) -> list[Key]:
    shown = [key for key in keys if key.word]
    while (
        sum(bar.measure(f"{key.shown} {key.word}") + FOOTER_GAP for key in shown)
        > bar.width + FOOTER_GAP
    ):
        shown.remove(max(reversed(shown), key=lambda key: key.rank))
    return shown


def _grouped(tasks: dict[str, str], *keys: Key) -> tuple[Key, ...]:
    task_of = {shown: task for task, names in tasks.items() for shown in names.split()}
    return tuple(key._replace(task=task_of.get(key.shown, ELSEWHERE)) for key in keys)


QUIT = Key("q", "quit", "Quit. So does ctrl+c.", {"q": "app.leave"}, task=ANYWHERE)
HELP = Key("?", "help", "This help, and the manual.", {"question_mark,f1": "help"}, task=ANYWHERE)
FIND = Key(
    "ctrl+p", "find", "Find any world, learner, lesson or key.", {"ctrl+p": "app.find"}, 5, ANYWHERE
)
THEME = Key(
    "ctrl+t",
    "",
    "Switch between dark and light colours. Light suits a projector.",
    {"ctrl+t": "app.switch_theme"},
    task=ANYWHERE,
)
MOVE = Key(
    "←↓↑→",
    "move",
    "Move, at any time; the learner learns from you. So do h j k l.",
    arrows("arrow"),
)
DIAGONAL = Key(
    "↖↗↙↘",
    "",
    "With king's moves: home, page up, end and page down, as on a number pad.",
    {
        "pageup": "diagonal(4)",
        "pagedown": "diagonal(5)",
        "end": "diagonal(6)",
        "home": "diagonal(7)",
    },
)
TAKE = Key("enter", "", "Take the exit, or the action marked ▶.", {"enter": "take"})
SELECT = Key(
    "tab",
    "",
    "Mark the next action that has no arrow key.",
    {"tab": "select(1)", "shift+tab": "select(-1)"},
)
NEXT_MEASURE = Key(
    "y", "curve", "What the curve shows: return, steps per episode, or error.", {"y": "measure"}, 7
)
RUN_CONTROLS = _grouped(
    {
        PLAY: "←↓↑→ ↖↗↙↘ enter tab T r",
        WATCH: "space . , e +- A []",
        LOOK: "v y b i z 1-6 t esc",
        CHANGE: "o f R",
    },
    MOVE,
    DIAGONAL,
    TAKE,
    SELECT,
    Key("T", "", "In a world that moves: real time, or one step a key.", {"T": "real_time"}, 1),
    Key(
        "[]",
        "",
        "Shove the cart's pole to the left or right.",
        {"left_square_bracket": "push(-1)", "right_square_bracket": "push(1)"},
    ),
    Key("space", "run", "Let the learner run, or pause it.", {"space": "toggle"}),
    Key(
        ".", "step", "One step by the learner, or one sweep of a planner.", {"full_stop": "step"}, 1
    ),
    Key(",", "back", "One step back, whoever took it.", {"comma": "back"}, 2),
    Key("e", "", "Finish the episode, or sweep until the values settle.", {"e": "finish"}),
    Key(
        "+-",
        "speed",
        "Faster or slower, from 1 step a second to max.",
        {"plus,equals_sign": "speed(1)", "minus,underscore": "speed(-1)"},
        8,
    ),
    Key(
        "A",
        "",
        "The automatic speed: slow at first, and slow again when something new is learned.",
        {"A": "speed_auto"},
        4,
    ),
    Key(
        "v",
        "view",
        "The next view of the world; V for the one before.",
        {"v": "view(1)", "V": "view(-1)"},
        3,
    ),
    NEXT_MEASURE,
    Key("b", "about", "Show or hide the description of this world.", {"b": "about"}, 8),
    Key("i", "inspect", "Inspect any state with the arrows, or click on it.", {"i": "inspect"}, 7),
    Key("z", "zoom", "Let the world fill the screen.", {"z": "zoom('world')"}, 8),
    Key(
        "1-6",
        "",
        "Let the panel with that number fill the screen.",
        {str(number): f"zoom_panel({number})" for number in range(1, 7)},
    ),
    Key("t", "", "Show or hide a bandit's true means.", {"t": "reveal"}),
    Key("o", "options", "Change options, keeping what was learned.", {"o": "options"}, 6),
    Key("f", "", "Switch features on and off, for a learner that has them.", {"f": "features"}),
    Key("r", "", "Restart the episode.", {"r": "restart"}),
    Key("R", "", "Start again from nothing. It asks first.", {"R": "forget"}),
    Key("esc", "", "Stop inspecting or zooming, or close what is open.", {"escape": "escape"}),
)
MENU_KEYS = _grouped(
    {CHANGE: "E w a"},
    Key(
        "L",
        "lessons",
        "Take the course: short lessons, with predictions to test.",
        {"L": "lessons"},
        5,
    ),
    Key(
        "C",
        "challenge",
        "Can you beat the learner, knowing only what it knows?",
        {"C": "challenges"},
        5,
    ),
    Key("P", "practise", "Answer pencil-and-paper questions on the updates.", {"P": "quiz"}, 9),
    Key("E", "edit", "Edit this grid. The learner keeps what it has learned.", {"E": "edit"}, 9),
    Key("w", "world", "Choose another world.", {"w": "pick_world"}, 4),
    Key("a", "agent", "Choose another learner, or a planner.", {"a": "pick_agent"}, 4),
    Key("c", "race", "Race this learner against another.", {"c": "race"}, 10),
    Key("d", "fit", "Fit a curve to data: least squares and overfitting.", {"d": "fitting"}, 11),
    Key("s", "save", "Save the run in a new file, for rlplay open.", {"s": "save"}, 10),
    Key(
        "F",
        "figure",
        "Save this view as a figure for a report, in a new file.",
        {"F": "figure"},
        12,
    ),
    Key("O", "recent", "Continue one of your recent runs.", {"O": "recent"}, 12),
    Key("x", "export", "Export your own moves as a log, for rlplay learn.", {"x": "export"}, 11),
)
RUN_KEYS = (*RUN_CONTROLS, HELP, QUIT)
PLAYGROUND: tuple[Key, ...] = (
    *RUN_CONTROLS,
    *MENU_KEYS,
    Key(
        "u", "", "Load your own agent's file afresh, and start again.", {"u": "reload"}, task=CHANGE
    ),
    Key("m", "more", "A menu of the other screens.", {"m": "menu"}, task=ELSEWHERE),
    FIND._replace(actions={}),
    HELP,
    QUIT,
)
