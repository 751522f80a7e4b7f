"""The lines above and below the panels."""

from collections.abc import Iterator

from rlplay.agents.options import STRATEGY_OF
from rlplay.core.numbers import fit
from rlplay.lab.plan import Plan
from rlplay.tui.canvas import Canvas, Line, Span
from rlplay.tui.look import Look
from rlplay.tui.pacer import Pacer
from rlplay.tui.scene import Scene

ALWAYS_SHOWN = ("alpha", "explore", "lambda", "planning_steps", "samples", *STRATEGY_OF)
STRATEGY_TITLES = {
    "greedy": "Greedy",
    "epsilon-greedy": "ε-greedy",
    "softmax": "Softmax",
    "ucb": "UCB",
}


def _seed(scene: Scene) -> str:
    session = scene.session
    unused = (
        isinstance(session, Plan) and not session.random and not session.level.blueprint.generated
    )
    return "" if unused else f"seed {session.seed}"


def _who(scene: Scene) -> str:
    session = scene.session
    if isinstance(session, Plan):
        return session.planner.title
    if scene.is_bandit and session.agent == "q-learning":  # there it is known by its strategy
        return STRATEGY_TITLES.get(session.options.get("explore", ""), "Q-learning")
    return session.settings.learner.title


def paint_clock(bar: Canvas, counts: list[tuple[str, int]], running: bool) -> int:
    """At the right of the top line. Returns the room that is left."""
    look, right = bar.look, list[Span]()
    for word, count in counts:
        right += [(word + " ", look.dim), f"{count}  "]
    badge = (
        (" RUNNING ", look.badge._replace(bg=look.good.fg)) if running else (" PAUSED ", look.badge)
    )
    bar.right(0, [*right, badge])
    return bar.width - bar.measure([*right, badge]) - 2


def speed_words(look: Look, pacer: Pacer, unit: str) -> Line:
    speed = f"{pacer.speed:,g} {unit}{'' if pacer.speed == 1 else 's'}/s"
    if pacer.unlimited:
        measured = fit(pacer.measured, 5, 0, sign=False)
        speed = f"max: {measured} {unit}s/s" if pacer.running and pacer.measured else "speed max"
    return [("compiling… " if pacer.compiling else "", look.dim), ("+- ", look.accent), speed]


def paint_status(bar: Canvas, scene: Scene, pacer: Pacer) -> bool:
    """Returns whether the seed found room."""
    look, session, run = bar.look, scene.session, scene.run
    counts = [("sweep", session.steps)]
    if run:
        counts = [] if scene.is_bandit else [("episode", run.episodes + 1)]
        counts.append(("step", run.steps))
    room = paint_clock(bar, counts, pacer.running)
    who = _who(scene)
    brand, seed = ("rlplay  ", look.accent), _seed(scene)
    named = f"{bar.shorten(session.level.title, max(12, room - len(who) - 3))} · {who}"
    seeded: list[Span] = [named, (f" · {seed}" if seed else "", look.dim)]
    left = bar.first_fit([[brand, *seeded], seeded, [named], [bar.shorten(named, room)]], room)
    bar.write(0, 0, left)
    return seeded[-1] in left


def _settings(scene: Scene, bar: Canvas) -> Iterator[Line]:
    """The options that matter: the learner's, γ, and whatever is not as usual."""
    options = scene.session.options
    for option in scene.session.in_use:
        value = options[option.name]
        always = option.name in ALWAYS_SHOWN
        if option.name == "explore" and value == "epsilon-greedy":
            continue  # ε says so
        if (
            always
            or (option.name == "gamma" and not scene.is_bandit)
            or (option.name == "policy" and value)
            or value != option.default
        ):
            name = "" if option.name == "explore" else option.label + " "
            yield [(name, bar.look.dim), bar.shorten(option.show(value), 24) + "  "]


def paint_options(bar: Canvas, scene: Scene, pacer: Pacer, with_seed: bool) -> None:
    look = bar.look
    speed = speed_words(look, pacer, "step" if scene.run else "sweep")
    right: Line = [(f"{_seed(scene)}   " if with_seed else "", look.dim), *speed]
    bar.right(0, right)
    x = bar.write(0, 0, [("o ", look.accent)])
    for setting in _settings(scene, bar):
        if x + bar.measure(setting) <= bar.width - bar.measure(right):
            x = bar.write(x, 0, setting)
    bar.part(0, 0, x, 1).on_click(scene.clicker("options"))
