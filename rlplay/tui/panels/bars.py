"""The lines above and below the panels."""

import math
from collections.abc import Iterator

from rlplay.agents.options import STRATEGY_OF
from rlplay.core.numbers import fit
from rlplay.core.options import Rate
from rlplay.lab.plan import Plan
from rlplay.lab.run_stats import AGE, LAST_LENGTH
from rlplay.tui.canvas import Canvas, Line, Span
from rlplay.tui.pacer import Pacer
from rlplay.tui.scene import Scene
from rlplay.tui.theme import Theme

ALWAYS_SHOWN = ("alpha", "explore", "lambda", "planning_steps", "samples", *STRATEGY_OF)
OPTION_WORDS = {  # in full, and where room is short
    "alpha": ("learning rate α", "rate α"),
    "epsilon": ("random moves ε", "random ε"),
    "k": ("bonus size k", "bonus k"),
    "c": ("bonus size c", "bonus c"),
    "temperature": ("temperature τ", "temperature τ"),
    "lambda": ("trace decay λ", "trace λ"),
    "gamma": ("discount γ", "discount γ"),
    "noise": ("chance of a slip", "slips"),
    "exits": ("exits pay on", "exits pay on"),
}
MOST_ARROWS, SPEED_WIDTH = 4, 20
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
    if scene.world.has_one_state and session.agent == "q-learning":  # named by its strategy
        return STRATEGY_TITLES.get(session.options.get("explore", ""), "Q-learning")
    return session.learner.title


def paint_clock(bar: Canvas, counts: list[tuple[str, int]], running: bool) -> int:
    """At the right of the top line. Returns the room that is left."""
    theme, right = bar.theme, list[Span]()
    for word, count in counts:
        right += [(word + " ", theme.dim), f"{count}  "]
    badge = (
        (" RUNNING ", theme.badge._replace(bg=theme.good.fg))
        if running
        else (" PAUSED ", theme.badge)
    )
    bar.right(0, [*right, badge])
    return bar.width - bar.measure([*right, badge]) - 2


def speed_words(theme: Theme, pacer: Pacer, unit: str) -> Line:
    keys, number = ("+- ", theme.accent), pacer.present_speed
    measured = fit(pacer.measured, 5, 0, sign=False)
    if pacer.is_auto and not pacer.running:
        return [keys, "auto speed"]
    if pacer.is_auto:
        number = pacer.measured if number > 2 * pacer.measured > 1000 else min(number, 1e9)
        arrows = "▶" * min(MOST_ARROWS, 1 + int(math.log10(max(1, number)) / 1.3))
        count = fit(number, 4, 0, sign=False)
        return [keys, (arrows, theme.good), f" {count} {unit}{'s' * (count != '1')}/s"]
    speed = f"{number:,g} {unit}{'' if number == 1 else 's'}/s"
    if pacer.unlimited:
        speed = f"max: {measured} {unit}s/s" if pacer.running and pacer.measured else "speed max"
    return [("compiling… " if pacer.compiling else "", theme.dim), keys, speed]


def paint_status(bar: Canvas, scene: Scene, pacer: Pacer) -> bool:
    """Returns whether the seed found room."""
    theme, session, run = bar.theme, scene.session, scene.run
    counts = [("sweep", session.steps)]
    if run:
        counted = scene.game or run
        word, number = (
            "your game" if scene.game else "episode",
            counted.episodes + (not scene.ended),
        )
        counts = [] if scene.world.has_one_state else [(word, number)]
        age = counted.run_state.stats.clock[LAST_LENGTH if scene.ended else AGE]
        counts.append(("step", int(age) if scene.game else run.steps))
    room = paint_clock(bar, counts, pacer.running or scene.clock_runs)
    who = _who(scene)
    brand, seed = ("rlplay  ", theme.accent), _seed(scene)
    named = f"{bar.shorten(session.level.title, max(12, room - len(who) - 3))} · {who}"
    seeded: list[Span] = [named, (f" · {seed}" if seed else "", theme.dim)]
    left = bar.first_fit([[brand, *seeded], seeded, [named], [bar.shorten(named, room)]], room)
    bar.write(0, 0, left)
    return seeded[-1] in left


def _settings(scene: Scene, bar: Canvas, brief: bool) -> Iterator[Line]:
    """The options that matter, each with words: the learner's, γ, and whatever is not as usual."""
    options = scene.session.options
    for option in scene.session.in_use:
        name, value = option.name, options[option.name]
        if name == "explore" and value in STRATEGY_OF.values():
            continue  # the strategy's own option says so
        matters = name in ALWAYS_SHOWN or (name == "gamma" and not scene.world.has_one_state)
        if not (matters or (name == "policy" and value) or value != option.default):
            continue
        shown = bar.shorten(option.show(value), 24)
        if isinstance(option, Rate) and isinstance(value, str):
            shown = "falls as 1/n" if value == "1/n" else "falling"  # o shows the formula
        label = OPTION_WORDS[name][brief] if name in OPTION_WORDS else option.label
        yield [(label + " ", bar.theme.dim), shown + "  "]


def paint_options(bar: Canvas, scene: Scene, pacer: Pacer, with_seed: bool) -> None:
    theme = bar.theme
    speed = speed_words(theme, pacer, "step" if scene.run else "sweep")
    right: Line = [(f"{_seed(scene)}   " if with_seed else "", theme.dim), *speed]
    bar.right(0, right)
    x, room = bar.write(0, 0, [("o ", theme.accent)]), bar.width - bar.measure(right)
    if not any(_settings(scene, bar, brief=False)):
        x = bar.write(x, 0, [("options", theme.dim)])
    brief = x + sum(map(bar.measure, _settings(scene, bar, brief=False))) > bar.width - SPEED_WIDTH
    for setting in _settings(scene, bar, brief):
        if x + bar.measure(setting) <= room:
            x = bar.write(x, 0, setting)
    bar.part(0, 0, x, 1).button(scene.clicks.options)
